#include "launcher/compile/assembler_includes.h"

#include "launcher/compile/dependency_file.h"
#include "os/text.h"

namespace cuweld::launcher {

std::vector<std::string> assembler_report_options(const std::string& report) {
  return {"-Xassembler", "--MD", "-Xassembler", report};
}

bool reports_includes(std::string_view rule, std::string_view scratch) {
  // It also lists the name that the .file directive gives.
  return std::ranges::any_of(read_prerequisites(rule), [&](const std::string& file) {
    return !file.starts_with(scratch) && !file.ends_with(".cudafe1.cpp");
  });
}

bool may_have_assembler_include(std::string_view code) {
  for (std::size_t at = 0; (at = code.find('.', at + 1)) != std::string_view::npos;) {
    const bool follows_escape = at > 1 && code[at - 2] == '\\';
    if (os::is_name_character(code[at - 1]) && !follows_escape) continue;  // A member.
    const std::string word = os::lower_case(std::string(code.substr(at + 1, 7)));
    if (os::starts_with_one_of(word, {"incbin", "include", "irp", "macro"})) return true;
  }
  return false;
}

}  // namespace cuweld::launcher
