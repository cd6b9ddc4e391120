// Follows a value back to the line where the user wrote it.
#pragma once

#include <cstddef>
#include <optional>
#include <string_view>
#include <vector>

#include "listfile/syntax.h"
#include "project/trace.h"
#include "project/variables.h"

namespace cuweld::project {

// A place in one of the project's own files that a value passed through.
struct Mention {
  const Call* call = nullptr;
  const listfile::Argument* argument = nullptr;  // Null if the call as a whole is meant.
  listfile::Span span;   // The text itself if `literal`; else the argument, or the command's name.
  bool literal = false;  // The text is written there literally, so it can be edited.

  const listfile::File& file() const { return call->script->syntax(); }
};

// The places that a value passed through, from where it was written (front) to where it was used
// (back). It is empty if the value never passed through the project's own files.
using OriginChain = std::vector<Mention>;

// Finds `token` as a whole token: "50" is found in "sm_50" but not in "150", and "-flto" is found
// in "$<$<CONFIG:Release>:-flto>" and "-flto=auto" but not in "-flto-partition".
std::optional<std::size_t> find_token(std::string_view text, std::string_view token,
                                      std::size_t from = 0);

// The call as a whole, or the project's own call that led to it. Its `call` is null if none did.
Mention mention(const Call& call);

// Follows `token`, a part of `word`, back through variables, lists, loops, functions, macros and
// included files. With no token it follows the whole word.
OriginChain origin(const Variables& variables, const Word& word, std::string_view token = {});

// One chain for each distinct place that wrote the token into one of the words.
std::vector<OriginChain> origins(const Variables& variables, const std::vector<Word>& words,
                                 std::string_view token);

}  // namespace cuweld::project
