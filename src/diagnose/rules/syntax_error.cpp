#include <filesystem>
#include <utility>

#include "diagnose/rule.h"
#include "os/files.h"

namespace cuweld::diagnose::rules::syntax_error {
namespace {

constexpr std::string_view explanation = R"(
CMake cannot parse one of the project's files. It names the line at which it gave up, which for a
missing quote, parenthesis or `endif` can be far below the mistake; this finding names the line
where the construct begins.

## How to fix

Close what is open at the marked place. Save the file as UTF-8, and take care that an editor or a
web page has not turned `"` into typographic quotes.
)";

Diagnoses check(const Context& context) {
  const Project& project = context.project;
  Diagnoses diagnoses;
  for (const Message* message : context.messages(Problem::syntax)) {
    if (!message->is_error) continue;
    Diagnosis& diagnosis = diagnoses.emplace_back();
    diagnosis.place = place_of(project, *message);
    diagnosis.message =
        message->text.substr(message->text.find_last_of('.', message->text.size() - 2) + 1);
    diagnosis.message = diagnosis.message.substr(diagnosis.message.find_first_not_of(' '));
    if (diagnosis.message.ends_with('.')) diagnosis.message.pop_back();
    diagnosis.explains = context.messages([&](const Message& other) {
      return &other == message || os::contains(other.text, "could not load requested file");
    });
    const fs::path path =
        message->file.empty() ? project.run().source / "CMakeLists.txt" : project.file_of(*message);
    if (!project.owns(path) || !fs::is_regular_file(path)) continue;
    const listfile::File file(path, os::read_file(path));
    if (!file.error()) continue;
    const Place given_up =
        std::exchange(diagnosis.place, report::place_of(file, file.error()->span));
    diagnosis.message = file.error()->message;
    if (given_up.line <= file.line_of(file.text().size() - 1))
      diagnosis.relate(given_up, "CMake gives up here");
  }
  return diagnoses;
}

Likelihood recognise(const Message& message) {
  return certain_if(message.problem == Problem::syntax && message.is_error);
}

}  // namespace

extern constexpr Rule rule{
    .name = "syntax-error",
    .summary = "CMake cannot parse a file",
    .explanation = explanation,
    .check = check,
    .recognise = recognise,
};

}  // namespace cuweld::diagnose::rules::syntax_error
