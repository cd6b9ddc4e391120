#include "nvcc/flags.h"

#include "nvcc/unsupported_command.h"
#include "os/environment.h"
#include "os/shared_files.h"
#include "os/text.h"

namespace cuweld::nvcc {

std::vector<std::string> words_of_flags(std::string_view text) {
  if (text.find_first_of("\\'") != std::string_view::npos) {
    throw UnsupportedCommand("an escape in an option file or variable");
  }
  std::vector<std::string> words;
  bool in_word = false;
  bool in_quotes = false;
  for (const char c : text) {
    if (!in_quotes && std::isspace(static_cast<unsigned char>(c)) != 0) {
      in_word = false;
      continue;
    }
    if (!std::exchange(in_word, true)) words.emplace_back();
    if (c == '"') in_quotes = !in_quotes;
    if (c != '"') words.back() += c;
  }
  return words;
}

std::vector<std::string> words_of_option_file(const std::string& file, int depth) {
  constexpr int deepest = 8;
  const std::optional<std::string> text = os::try_read(file);
  if (!text || depth == deepest) throw UnsupportedCommand("an option file that cannot be read");
  return words_of_flags(*text);
}

std::vector<std::string> with_flags_of_environment(const std::vector<std::string>& arguments) {
  std::vector<std::string> words =
      words_of_flags(os::environment("NVCC_PREPEND_FLAGS").value_or(""));
  words.insert(words.end(), arguments.begin(), arguments.end());
  std::ranges::move(words_of_flags(os::environment("NVCC_APPEND_FLAGS").value_or("")),
                    std::back_inserter(words));
  return words;
}

// From tracing the calls of getenv() in nvcc and its tools, with each name's likely siblings.
bool is_read_by_toolkit(std::string_view variable) {
  return variable.ends_with("_FLAGS") || variable.ends_with("INCLUDES") ||
         os::starts_with_one_of(variable, {"CICC_", "EDG_", "LIBNVVM_", "LLVM_", "NVCC_", "NVVM",
                                           "NV_NVVM_", "_NVVM_"}) ||
         os::is_one_of(variable, {"NOCOLOR", "USR_INCLUDE", "compiler-bindir"});
}

}  // namespace cuweld::nvcc
