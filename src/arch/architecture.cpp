#include "arch/architecture.h"

#include <fmt/core.h>

#include <cctype>
#include <charconv>

namespace cuweld::arch {
namespace {

std::string lower_case(std::string_view text) {
  std::string lowered(text);
  for (char& letter : lowered) {
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  }
  return lowered;
}

bool strip_suffix(std::string& text, std::string_view suffix) {
  if (!text.ends_with(suffix)) return false;
  text.resize(text.size() - suffix.size());
  return true;
}

}  // namespace

std::optional<Architecture> Architecture::parse(std::string_view text) {
  std::string digits = lower_case(text);
  for (const std::string_view prefix : {"sm_", "sm", "compute_", "lto_"}) {
    if (digits.starts_with(prefix)) {
      digits.erase(0, prefix.size());
      break;
    }
  }
  Architecture result;
  if (strip_suffix(digits, "a")) {
    result.features = Features::specific;
  } else if (strip_suffix(digits, "f")) {
    result.features = Features::family;
  }
  if (digits.size() > 2 && digits[digits.size() - 2] == '.') digits.erase(digits.size() - 2, 1);

  const char* const end = digits.data() + digits.size();
  if (digits.size() > 3 || std::from_chars(digits.data(), end, result.number).ptr != end ||
      result.number < 10) {
    return std::nullopt;
  }
  return result;
}

std::string Architecture::text() const {
  const char* const suffix = features == Features::specific ? "a"
                             : features == Features::family ? "f"
                                                            : "";
  return fmt::format("{}{}", number, suffix);
}

std::string Architecture::real_name() const { return "sm_" + text(); }

std::string Architecture::virtual_name() const { return "compute_" + text(); }

std::string_view Architecture::generation() const {
  struct Generation {
    int first;
    int last;
    std::string_view name;
  };
  static constexpr Generation generations[] = {
      {20, 21, "Fermi"},  {30, 37, "Kepler"},  {50, 53, "Maxwell"},     {60, 62, "Pascal"},
      {70, 72, "Volta"},  {75, 75, "Turing"},  {80, 88, "Ampere"},      {89, 89, "Ada"},
      {90, 90, "Hopper"}, {107, 107, "Rubin"}, {100, 121, "Blackwell"},
  };
  for (const auto& [first, last, name] : generations) {
    if (first <= number && number <= last) return name;
  }
  return {};
}

std::optional<Request> Request::parse(std::string_view text) {
  std::string name = lower_case(text);
  Request request;
  if (strip_suffix(name, "-real")) {
    request.ptx = false;
  } else if (strip_suffix(name, "-virtual") || name.starts_with("compute_")) {
    request.sass = false;
  } else {
    strip_suffix(name, "+ptx");
  }
  const std::optional<Architecture> architecture = Architecture::parse(name);
  if (!architecture) return std::nullopt;
  request.architecture = *architecture;
  return request;
}

std::string Request::text() const {
  return architecture.text() + (!ptx ? "-real" : !sass ? "-virtual" : "");
}

}  // namespace cuweld::arch
