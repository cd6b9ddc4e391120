// Demangles symbols safely. The names come from untrusted files.

#include <algorithm>
#include <charconv>
#include <map>

#include "binary/limits.h"
#include "binary/symbols.h"
#include "os/demangle.h"

namespace cuweld::binary {
namespace {

// Removes a decimal length, `gap` separators and a name of that length, and returns the name.
std::optional<std::string_view> take_length_prefixed(std::string_view& text, std::size_t gap = 0) {
  std::size_t length = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), length);
  const std::size_t start = end - text.data() + gap;
  if (error != std::errc() || start > text.size() || length > text.size() - start) {
    return std::nullopt;
  }
  const std::string_view name = text.substr(start, length);
  text.remove_prefix(start + length);
  return name;
}

// __nv_static_<length>_<module id>_<name>
std::string_view without_static_prefix(std::string_view name) {
  constexpr std::string_view prefix = "__nv_static_";
  if (!name.starts_with(prefix)) return name;
  std::string_view rest = name.substr(prefix.size());
  return take_length_prefixed(rest, 1) && rest.size() > 1 ? rest.substr(1) : name;
}

// Decodes only the scopes and the name: "cutlass::Kernel<...>(...)".
std::optional<std::string> abbreviate(std::string_view name) {
  name.remove_prefix(name.starts_with("_ZN") ? 3 : 2);
  std::string text;
  while (const std::optional<std::string_view> part = take_length_prefixed(name)) {
    text.append(text.empty() ? "" : "::").append(*part);
  }
  if (text.empty()) return std::nullopt;
  return text + (name.starts_with('I') ? "<...>(...)" : "(...)");
}

// Substitutions let a mangled name of 200 characters expand to gigabytes, and the demangler cannot
// be interrupted. This overestimates the length without parsing the name: it assumes that each
// substitution stands for the largest bracketed part that precedes its first use.
bool expands_too_far(std::string_view name) {
  std::vector<uint64_t> open_parts = {0};
  std::map<std::string_view, uint64_t> references;
  uint64_t largest = 1;
  uint64_t total = 0;
  while (!name.empty() && total <= limits::demangled_name) {
    const char first = name.front();
    const std::size_t end = name.find_first_not_of("0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ", 1);
    uint64_t size = 1;
    if ((first == 'S' || first == 'T') && end < name.size() && name[end] == '_') {
      size = references.try_emplace(name.substr(0, end), largest).first->second;
      name.remove_prefix(end + 1);
    } else if (const std::optional<std::string_view> word = take_length_prefixed(name)) {
      size = word->size();
      largest = std::max(largest, size);
    } else if (first == 'L' && name.size() > 1 && name[1] >= 'a' && name[1] <= 'z') {
      name.remove_prefix(std::min(name.find('E'), name.size() - 1) + 1);  // A literal: Li64E.
    } else {
      name.remove_prefix(1);
      if (std::string_view("FIJLNX").find(first) != std::string_view::npos) open_parts.push_back(0);
      if (first == 'E' && open_parts.size() > 1) {
        const uint64_t part = open_parts.back();
        open_parts.pop_back();
        open_parts.back() += part;
        largest = std::max(largest, part);
      }
    }
    open_parts.back() += size;
    total += size;
  }
  return total > limits::demangled_name;
}

}  // namespace

std::string demangle(std::string_view name) {
  std::string bare(without_static_prefix(name));
  if (!bare.starts_with("_Z")) return bare;
  // GCC's demangler declines longer names, which CUTLASS kernels often have.
  constexpr std::size_t longest_accepted = 1024;
  const std::optional<std::string> text = bare.size() > longest_accepted || expands_too_far(bare)
                                              ? abbreviate(bare)
                                              : os::demangle(bare);
  if (!text) return bare;
  // A template's name includes its return type, which for a kernel is always void.
  return text->starts_with("void ") ? text->substr(5) : *text;
}

}  // namespace cuweld::binary
