#include <fmt/format.h>

#include "os/text.h"
#include "usage/usage.h"

namespace cuweld::usage {
namespace {

// It has no date, so that two builds give the same page.
constexpr std::string_view page = R"roff(.TH CUWELD 1 "" "cuweld {}"
.SH NAME
cuweld \- build mixed C++ and CUDA projects with CMake
.SH SYNOPSIS
{}.SH DESCRIPTION
cuweld builds any CUDA project, names the line at fault in a broken one, and fixes it.
It comes with a CMake package, which \fBfind_package(cuweld)\fR loads.
.SH OPTIONS
.TP
\fB\-\-help\fR
Print the help of cuweld, or of the command that it follows
{}.SH COMMANDS
{}.SH EXIT STATUS
.TP
0
Success.
.TP
1
The project has a fault: a failed build, an error finding, a binary that does not run on the GPU.
.TP
2
cuweld could not do the job: a wrong argument, or input that it cannot read.
.PP
\fBcuweld nvcc\fR and \fBcuweld launch\fR return what their command would.
.SH FILES
.TP
\fIshare/doc/cuweld/README.md\fR, under the prefix of the installation
The start of the manual, which has the CMake commands and the environment variables.
.SH SEE ALSO
\fBcmake\fR(1), \fBnvcc\fR(1)
)roff";

std::string roff(const std::string& text) {
  const std::string escaped = os::replace_all(text, "\\", "\\e");
  return "\\&" + os::replace_all(os::replace_all(escaped, "-", "\\-"), "`", "\\(ga");
}

std::string bold(const std::string& text) { return "\\fB" + roff(text) + "\\fR"; }

std::string italic(const std::string& text) { return "\\fI" + roff(text) + "\\fR"; }

std::string synopsis(const Command& command) {
  std::string line = bold("cuweld " + command.name);
  if (!command.options.empty()) line += " [" + italic("OPTIONS") + "]";
  for (const Operand& operand : command.operands) {
    std::string word = italic(operand.value.placeholder) + (operand.repeats ? "..." : "");
    if (operand.description.ends_with("after --")) word.insert(0, bold("--") + " ");
    line += operand.is_required ? " " + word : " [" + word + "]";
  }
  return line;
}

std::string entries(const Command& command) {
  std::string text;
  for (const Operand& operand : command.operands) {
    text +=
        fmt::format(".TP\n{}\n{}\n", italic(operand.value.placeholder), roff(operand.description));
  }
  for (const Option& option : command.options) {
    if (option.name == "--help") continue;
    const std::string& value = option.value.placeholder;
    text += fmt::format(".TP\n{}{}\n{}\n", bold(option.name),
                        value.empty() ? "" : " " + italic(value), roff(option.description));
  }
  return text;
}

}  // namespace

std::string man_page(const Program& program) {
  std::vector<std::string> synopses;
  std::string commands;
  for (const Command& command : program.commands) {
    synopses.push_back(synopsis(command) + "\n");
    commands += fmt::format(".SS cuweld {}\n{}.\n{}", command.name, roff(command.summary),
                            entries(command));
  }
  return fmt::format(page, program.version, fmt::join(synopses, ".br\n"), entries(program.top),
                     commands);
}

}  // namespace cuweld::usage
