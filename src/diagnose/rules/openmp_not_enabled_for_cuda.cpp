#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "diagnose/edits/targets.h"
#include "diagnose/queries/cmake_calls.h"
#include "diagnose/queries/includes.h"
#include "diagnose/queries/link_errors.h"
#include "diagnose/queries/link_graph.h"
#include "diagnose/queries/toolkit.h"
#include "diagnose/rule.h"

namespace cuweld::diagnose::rules::openmp_not_enabled_for_cuda {
namespace {

constexpr std::string_view explanation = R"(
`OpenMP::OpenMP_CXX` and `CMAKE_CXX_FLAGS` turn OpenMP on for C++ sources only. In a `.cu` file the
host compiler then silently ignores every `#pragma omp`, and a parallel region runs on one thread.
Code that gives each thread a GPU or a share of the work does only one share. Besides the flag, the
link needs OpenMP's runtime too.

## How to fix

Send the flag through nvcc to the host compiler:

```cmake
find_package(OpenMP REQUIRED)
target_compile_options(app PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=${OpenMP_CXX_FLAGS}>")
target_link_libraries(app PRIVATE OpenMP::OpenMP_CXX)
```
)";

bool has_openmp(const Step& step) {
  return any_contains(step.arguments, {"-fopenmp", "-qopenmp"}) || step.has("-mp") ||
         std::ranges::any_of(step.arguments,
                             [](const auto& each) { return each.ends_with("/openmp"); });
}

bool links_openmp(const Target& target) {
  return target.link &&
         (has_openmp(*target.link) ||
          std::ranges::any_of(target.link->arguments, [](const std::string& argument) {
            return os::is_one_of(library_name(argument), {"gomp", "omp", "iomp5"});
          }));
}

// The first `#pragma omp parallel` that is not under an unrelated #if.
std::optional<std::size_t> parallel_region(const SourceText& source, bool is_header) {
  for (const std::size_t at : source.find("omp")) {
    const std::size_t start = source.code.rfind('\n', at) + 1;
    const auto words =
        os::split(source.code.substr(start, source.code.find('\n', at) - start), " \t\r#(");
    if (words.size() < 3 || words[0] != "pragma" || words[2] != "parallel") continue;
    // A header that tests _OPENMP is written to work without OpenMP.
    const auto makes_optional = [&](const std::string& condition) {
      return is_header || !os::contains(condition, "_OPENMP");
    };
    if (std::ranges::none_of(conditions_at(source, at), makes_optional)) return at;
  }
  return std::nullopt;
}

std::optional<Place> ignored_region(const Context& context, const Compile& compile) {
  for (const SourceText* source : always_read_by(context, compile)) {
    const bool is_header = source->path != compile.source;
    const auto at = parallel_region(*source, is_header);
    // In a header that C++ files include too, the parallel code may be meant for those.
    const bool shared =
        at && is_header &&
        std::ranges::any_of(context.project.compiles(), [&](const Compile& other) {
          return !other.is_cuda() && os::has(context.sources.read_by(other), source);
        });
    if (at && !shared) return place_of(*source, *at);
  }
  return std::nullopt;
}

// Where the project asks for OpenMP for this target's C++.
std::vector<Place> openmp_requests(const Project& project, const Target& target) {
  Words words = project.link_words(target);
  append(words, project.flag_words(target, "CXX"));
  std::vector<Place> places;
  for (const Word& word : words) {
    const bool asks = word.text.starts_with("OpenMP::") || os::contains(word.text, "-fopenmp") ||
                      library_name(word.text) == "gomp";
    if (asks && word.call && word.call->own()) places.push_back(place_of(word));
  }
  return places;
}

bool has_openmp_target(const Project& project, const Target& target) {
  return find_package_before(project, "OpenMP", *target.created_by) &&
         project.enabled_by(target.directory(), "CXX");
}

Edits link_openmp(const Project& project, const Target& target) {
  return link(project, target,
              has_openmp_target(project, target) ? "OpenMP::OpenMP_CXX" : "-fopenmp");
}

void add_fixes(const Project& project, const Target& target, bool asked, Diagnosis& diagnosis) {
  const std::string flag =
      has_openmp_target(project, target) ? "-Xcompiler=${OpenMP_CXX_FLAGS}" : "-Xcompiler=-fopenmp";
  diagnosis.help = fmt::format("give its CUDA sources {}", flag);
  if (diagnosis.severity == Severity::note) return;
  std::vector<Edits> parts{add_cuda_flag(target, flag)};
  if (!asked && !links_openmp(target)) parts.push_back(link_openmp(project, target));
  diagnosis.add_fix(fmt::format("turn OpenMP on for the CUDA sources of `{}`", target.name), parts);
}

// Finds targets whose CUDA sources are compiled with OpenMP, but whose link lacks its runtime.
Diagnoses missing_runtimes(const Context& context) {
  const Project& project = context.project;
  Diagnoses diagnoses;
  for (const Message* message : undefined_references(context)) {
    const Compile* user = os::starts_with_one_of(message->subject, {"GOMP_", "omp_"})
                              ? object_of(project, *message)
                              : nullptr;
    if (!user || !user->is_cuda() || !has_openmp(*user)) continue;
    const Target& target = *user->target;
    Diagnosis diagnosis{{.place = place_of(target)}, {message}};
    diagnosis.message =
        fmt::format("`{}` is compiled with OpenMP, but does not link its runtime", target.name);
    diagnosis.help = "link OpenMP::OpenMP_CXX, from find_package(OpenMP)";
    for (const OriginChain& origin : project.origins(*user, "-fopenmp"))
      diagnosis.relate(origin, "this does not reach the link");
    relate_link_calls(diagnosis, project, target);
    diagnosis.add_fix(fmt::format("link OpenMP to `{}`", target.name),
                      {link_openmp(project, target)});
    diagnoses.push_back(std::move(diagnosis));
  }
  return diagnoses;
}

Diagnoses check(const Context& context) {
  const Project& project = context.project;
  Diagnoses diagnoses = missing_runtimes(context);
  for (const Compile& compile : project.compiles()) {
    if (!compile.is_cuda() || !compile.target || has_openmp(compile)) continue;
    const auto region = ignored_region(context, compile);
    if (!region) continue;
    const Target& target = *compile.target;
    const std::vector<Place> asked = openmp_requests(project, target);
    const Call* search = find_package_before(project, "OpenMP", *target.created_by);
    Diagnosis& diagnosis = diagnoses.emplace_back();
    diagnosis.explains =
        filter(context.messages(Problem::undefined_symbol), [&](const Message* message) {
          return message->subject.starts_with("omp_") && affects(project, *message, target);
        });
    // With no sign that the project wants OpenMP, the pragmas may be left over or optional.
    if (diagnosis.explains.empty())
      diagnosis.severity = asked.empty() && !search ? Severity::note : Severity::warning;
    diagnosis.place = asked.empty() ? place_of(target) : asked.front();
    diagnosis.message =
        fmt::format("OpenMP is off for `{}`, so its parallel regions run on one thread",
                    compile.source.filename().string());
    diagnosis.relate(*region, "this pragma is ignored");
    diagnosis.relate(target);
    for (const Place& place : asked) diagnosis.relate(place, "this does not reach CUDA sources");
    diagnosis.relate(search, "OpenMP is found here");
    add_fixes(project, target, !asked.empty(), diagnosis);
  }
  return diagnoses;
}

Likelihood recognise(const Message& message) {
  const bool ignored =
      os::contains(message.text, "ignoring '#pragma omp") && message.file.ends_with(".cu");
  const bool undefined =
      message.problem == Problem::undefined_symbol && message.subject.starts_with("omp_");
  return likely_if(ignored || undefined);
}

}  // namespace

extern constexpr Rule rule{
    .name = "openmp-not-enabled-for-cuda",
    .summary = "A CUDA file has OpenMP pragmas and is compiled without OpenMP",
    .explanation = explanation,
    .check = check,
    .recognise = recognise,
};

}  // namespace cuweld::diagnose::rules::openmp_not_enabled_for_cuda
