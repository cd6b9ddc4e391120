#include "launcher/compile/late_fatbin.h"

#include <fmt/core.h>

#include "nvcc/unsupported_command.h"
#include "os/text.h"

namespace cuweld::launcher {
namespace {

constexpr std::string_view placeholder = ".error cuweld_has_not_attached_the_fatbin";

}  // namespace

FatbinSource split_fatbin_source(std::string_view text) {
  constexpr std::string_view declaration = "extern const unsigned long long fatbinData[";
  constexpr std::string_view line_end = "\\n\"";
  FatbinSource source;
  while (!text.empty()) {
    const std::string_view line = os::take_line(text);
    if (line.starts_with("\".quad ") && line.ends_with(line_end)) {
      if (source.data.empty())
        source.without_data += fmt::format("\"{}{}\n", placeholder, line_end);
      source.data.append(line.substr(1, line.size() - 1 - line_end.size())) += '\n';
    } else if (line.starts_with(declaration)) {
      source.without_data += fmt::format("{}];\n", declaration);
    } else {
      source.without_data.append(line) += '\n';
    }
  }
  return source;
}

std::string attach_fatbin(std::string assembly, std::string_view data) {
  const std::size_t at = os::find(assembly, placeholder);
  if (at == std::string::npos || os::find(assembly, placeholder, at + 1) != std::string::npos) {
    throw nvcc::UnsupportedCommand("assembly with no place for the fatbin");
  }
  return assembly.replace(at, placeholder.size(), data);
}

}  // namespace cuweld::launcher
