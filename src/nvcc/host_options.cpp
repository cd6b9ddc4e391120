#include "nvcc/host_options.h"

#include "nvcc/option_table.h"
#include "os/text.h"

namespace cuweld::nvcc {
namespace {

constexpr std::string_view werror = "-Werror=";

// The first warning in the list of -Werror=a,b.
std::string_view warning_in(std::string_view word) {
  return word.substr(0, word.find(',')).substr(werror.size());
}

bool is_nvcc_only_warning(std::string_view warning) {
  return os::is_one_of(warning,
                       {"all-warnings", "cross-execution-space-call", "default-stream-launch",
                        "ext-lambda-captures-this", "missing-launch-bounds"});
}

}  // namespace

bool is_nvcc_only(std::string_view word) {
  if (word.starts_with(werror)) return is_nvcc_only_warning(warning_in(word));
  const auto [spec, spelling] = find_option(word, Tool::nvcc);
  return spec && !spec->is_known_to_host(spelling);
}

bool is_rejected_by_nvcc(std::string_view word, std::string_view value) {
  if (os::is_one_of(word, {"-Werror", "-O"})) return value.empty();
  if (word.starts_with(werror)) {
    return !is_nvcc_only_warning(warning_in(word)) &&
           !os::is_one_of(warning_in(word), {"deprecated-declarations", "reorder"});
  }
  // nvcc's output for the host compiler is full of line markers, which -pedantic-errors rejects.
  return os::is_one_of(word, {"-Os", "-Oz", "-Og", "-Ofast", "-pedantic-errors", "-Xclang",
                              "--param", "-std=c++0x", "-std=c++1y", "-std=c++1z", "-std=c++2a",
                              "-std=c99", "-std=c11", "-std=c17"}) ||
         word.starts_with("-std=gnu") ||
         os::is_one_of(word, {"/W3", "/W4", "/WX", "/EHsc", "/MP", "/O2", "/bigobj", "/utf-8"});
}

bool looks_like_host_option(std::string_view word) {
  if (is_nvcc_only(word) || word == "-m64") return false;
  return is_rejected_by_nvcc(word) ||
         os::starts_with_one_of(word, {"-W", "-f", "-m", "-pedantic", "-stdlib="}) ||
         os::is_one_of(word,
                       {"-pthread", "-pipe", "-ansi", "-ggdb", "-g3", "-rdynamic", "--coverage"});
}

}  // namespace cuweld::nvcc
