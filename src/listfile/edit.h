// Changes to files. Those made here follow the style of the file: the case of its commands, its
// indentation and its line ends. Every byte outside an edit's span is kept.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "listfile/syntax.h"

namespace cuweld::listfile {

// Replaces a span, which may be empty, of any text file.
struct Edit {
  std::filesystem::path file;
  Span span;
  std::string text;

  bool operator==(const Edit&) const = default;
};

// Applies edits to the text of one file. Equal edits count once, and insertions at one place keep
// their order. Returns nothing if an edit is outside the text, or if two overlap and are not both
// deletions.
std::optional<std::string> apply(std::string_view text, std::vector<Edit> edits);

// The argument that CMake evaluates to exactly `value`, quoted only if it must be.
std::string literal(std::string_view value);

// In what follows, `code` is CMake code with lower-case commands, "\n" between lines and a tab for
// each level of indentation, and `arguments` are arguments as they are to be written.

// Puts code on lines of its own, at the command's indentation. insert_before() goes above the
// comment that introduces the command, and insert_after() below the one that trails it.
Edit insert_before(const File& file, const Command& command, std::string_view code);
Edit insert_after(const File& file, const Command& command, std::string_view code);
Edit append(const File& file, std::string_view code);

Edit replace(const File& file, const Command& command, std::string_view code);
Edit rename(const File& file, const Command& command, std::string_view name);

// Also removes the line if nothing else is on it.
Edit remove(const File& file, const Command& command);

// Adds arguments, each on a line of its own if the neighbour is on one.
Edit insert_before(const File& file, const Argument& argument,
                   const std::vector<std::string>& arguments);
Edit insert_after(const File& file, const Argument& argument,
                  const std::vector<std::string>& arguments);
Edit append(const File& file, const Command& command, const std::vector<std::string>& arguments);

// Replaces an argument together with its quotes.
Edit replace(const File& file, const Argument& argument, std::string_view written);

// Also removes the space that separated it from its neighbour.
Edit remove(const File& file, const Argument& argument);

}  // namespace cuweld::listfile
