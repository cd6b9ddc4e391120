// Inline assembly can read files, by .incbin and .include, that the preprocessor never sees. An
// object that was made so is not cached.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace cuweld::launcher {

// GCC's options that make the GNU assembler list the files it reads, as a rule for Make.
std::vector<std::string> assembler_report_options(const std::string& report);

// Whether that rule names more than temporary files.
bool reports_includes(std::string_view rule, std::string_view scratch);

// Clang's own assembler makes no report. For cudafe++'s output, in which each block of assembly is
// one literal: whether it has one of those directives, or a macro that could spell one.
bool may_have_assembler_include(std::string_view code);

}  // namespace cuweld::launcher
