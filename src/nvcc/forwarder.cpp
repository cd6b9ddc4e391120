#include "nvcc/forwarder.h"

#include "os/file_status.h"
#include "os/shared_files.h"
#include "os/text.h"

namespace cuweld::nvcc {
namespace {

// Empty for a binary, or for a script too long to be a forwarding script.
std::string text_of_script(const std::string& file) {
  constexpr std::uint64_t largest = 4096;
  const std::optional<os::FileStatus> status = os::file_status(file);
  return status && status->size <= largest ? os::try_read(file).value_or("") : "";
}

// The word without its quotes, or empty if the shell might expand or split it.
std::optional<std::string_view> literal_word(std::string_view word) {
  const bool is_quoted = word.size() > 2 && word.front() == word.back() &&
                         (word.front() == '"' || word.front() == '\'');
  if (is_quoted) word = word.substr(1, word.size() - 2);
  const auto is_plain = [&](char c) {
    return os::is_name_character(c) || static_cast<unsigned char>(c) >= 0x80 ||
           os::contains(is_quoted ? "/.+- " : "/.+-", {&c, 1});
  };
  return std::ranges::all_of(word, is_plain) ? std::optional(word) : std::nullopt;
}

}  // namespace

// Bash scripts do not count, as Bash first runs the file that BASH_ENV names.
std::optional<std::string> forwarded_program(std::string_view script) {
  // The shell does not treat a carriage return as white space.
  if (os::contains(script, "\r")) return std::nullopt;
  if (!os::is_one_of(os::take_line(script), {"#!/bin/sh", "#! /bin/sh"})) return std::nullopt;
  std::string_view line;
  while (!script.empty() && (line.empty() || line.starts_with('#'))) {
    line = os::trim(os::take_line(script));
  }
  constexpr std::string_view before = "exec ";
  constexpr std::string_view after = " \"$@\"";
  if (!line.starts_with(before)) return std::nullopt;
  line.remove_prefix(before.size());
  if (!line.ends_with(after)) return std::nullopt;
  line.remove_suffix(after.size());
  const std::optional<std::string_view> path = literal_word(os::trim(line));
  if (!path || !path->starts_with('/')) return std::nullopt;
  return std::string(*path);
}

std::string resolve_forwarding_script(const std::string& file) {
  return forwarded_program(text_of_script(file)).value_or(file);
}

}  // namespace cuweld::nvcc
