#include "launcher/compile/assembler_includes.h"

#include "launcher/compile/dependency_file.h"
#include "launcher/steps/files.h"
#include "os/text.h"

namespace cuweld::launcher {

void AssemblerIncludes::ask_for_report(std::vector<std::string>& command) const {
  if (is_gcc_) command.insert(command.end(), {"-Xassembler", "--MD", "-Xassembler", report()});
}

bool AssemblerIncludes::are_possible_in(std::string_view code) const {
  if (is_gcc_) {
    // The report also lists the name that the .file directive gives.
    return std::ranges::any_of(
        read_prerequisites(read_temporary(report())), [&](const std::string& file) {
          return !file.starts_with(scratch_.native() + '/') && !file.ends_with(".cudafe1.cpp");
        });
  }
  for (std::size_t at = 0; (at = code.find('.', at + 1)) != std::string_view::npos;) {
    const bool follows_escape = at > 1 && code[at - 2] == '\\';
    if (os::is_name_character(code[at - 1]) && !follows_escape) continue;  // A member.
    const std::string word = os::lower_case(std::string(code.substr(at + 1, 7)));
    if (os::starts_with_one_of(word, {"incbin", "include", "irp", "macro"})) return true;
  }
  return false;
}

}  // namespace cuweld::launcher
