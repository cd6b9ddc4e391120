#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "diagnose/calls.h"
#include "diagnose/failures.h"
#include "diagnose/flags.h"
#include "diagnose/linking.h"
#include "diagnose/rule.h"
#include "diagnose/standards.h"
#include "diagnose/user_values.h"
#include "diagnose/versions.h"
#include "os/text.h"

namespace cuweld::diagnose::rules::cuda_standard_mismatch {
namespace {

constexpr std::string_view explanation = R"(
CUDA sources have a language standard of their own. `CMAKE_CUDA_STANDARD`, a `-std` among nvcc's
flags or nvcc's default can leave them behind the C++ sources whose headers they share, and the other
way round. The toolkit has demands too: since CUDA 13, Thrust, CUB and libcu++ need C++17.

Different standards are no fault in themselves. This is reported when a file fails to compile, and
compiling it again under a newer standard gets past the error.

## Cure

Give both languages the standard that the code needs:

```cmake
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CUDA_STANDARD 17)
```
)";

using project::Compile;
using project::Target;

bool demands_standard(const buildlog::Message& message) {
  const std::string text = os::lower_case(message.text);
  return (os::contains(text, "c++1") || os::contains(text, "c++2") || os::contains(text, "c++ 1") ||
          os::contains(text, "c++ 2")) &&
         (os::contains(text, "require") || os::contains(text, "only available") ||
          os::contains(text, "feature"));
}

bool hints_at_standard(const buildlog::Message& message) {
  return demands_standard(message) || message.detail == "std" ||
         os::is_one_of(message.subject, {"concept", "requires", "consteval"}) ||
         os::is_one_of(message.text,
                       {"qualified name is not allowed", "namespace name must be an identifier"});
}

// Current releases of nvcc and GCC default to C++17.
int effective_standard(const Compile& compile) { return standard_of(compile).value_or(17); }

// A compile of the other language under a newer standard, from the same target if it has one.
const Compile* newer_peer(const project::Project& project, const Compile& compile) {
  const Compile* best = nullptr;
  for (const Compile& other : project.compiles()) {
    if (os::is_one_of(other.language, {"CXX", "CUDA"}) && other.language != compile.language &&
        effective_standard(other) > effective_standard(compile) &&
        (!best || other.target == compile.target)) {
      best = &other;
    }
  }
  return best;
}

// Where a compile's standard was chosen: the last flag wins, and CMake puts its own after the
// variables'.
project::Trail choice_of(const project::Project& project, const Compile& compile) {
  const std::string year = fmt::format("{:02}", effective_standard(compile));
  for (const Flag& flag : flags_of(compile.arguments)) {
    if (!os::contains(flag.option, "-std") || !flag.text().ends_with(year)) continue;
    const std::string token = flag.text().substr(flag.text().find_last_of("= ") + 1);
    for (const project::Trail& trail : project.origins(compile, token)) {
      if (trail.front().argument) return trail;
    }
  }
  if (!compile.target || compile.by_findcuda) return {};
  const project::Value* value =
      compile.is_cuda() ? cuda_standard(*compile.target) : compile.target->property("CXX_STANDARD");
  if (value && value->text == year && !value->words.empty())
    return project::origin(project.variables(), value->words.front());
  const project::Value* features = compile.target->property("COMPILE_FEATURES");
  const auto trails = project::origins(project.variables(),
                                       features ? features->words : std::vector<project::Word>{},
                                       os::lower_case(compile.language) + "_std_" + year);
  return trails.empty() ? project::Trail{} : trails.front();
}

// Whether it is the toolkit's own header that needs the standard, as those of CUDA 13 do.
bool is_toolkits_demand(const project::Project& project, const buildlog::Message& error) {
  const std::filesystem::path file = project.file_of(error);
  return !project.owns(file) && os::contains(file.generic_string(), "/include/cccl/");
}

// CUDA sources take CMAKE_CXX_STANDARD where they have no standard, so a user may pass either.
Edits unless_user_chooses(const project::Project& project, const Compile& compile, Edits edits) {
  const project::Call* declaration = compile.target->declaration();
  if (!compile.is_cuda() || compile.by_findcuda || compile.target->property("CUDA_STANDARD"))
    return edits;
  return as_default(project, declaration, "CMAKE_CXX_STANDARD", std::move(edits));
}

Diagnosis report_mismatch(const project::Project& project, const Compile& compile, int needed,
                          const buildlog::Message& error) {
  const Target& target = *compile.target;
  const std::string language = compile.is_cuda() ? "CUDA" : "C++";
  Diagnosis diagnosis;
  diagnosis.message =
      fmt::format("{} sources are compiled as C++{:02}, and `{}` needs C++{}", language,
                  effective_standard(compile), compile.source.filename().string(), needed);
  diagnosis.help = compile.by_findcuda
                       ? fmt::format("put -std=c++{} in CUDA_NVCC_FLAGS", needed)
                       : fmt::format("set CMAKE_{}_STANDARD to {}", compile.language, needed);
  const std::string summary = fmt::format("compile {} sources as C++{}", language, needed);
  const auto offer_at = [&](const project::Call* call, Edits edits) {
    if (is_toolkits_demand(project, error))
      edits = from_toolkit(project, call, {13, 0}, std::move(edits));
    offer(diagnosis, summary, {edits});
  };
  const project::Trail choice = choice_of(project, compile);
  if (choice.empty()) {
    diagnosis.place = place_of(target);
  } else {
    diagnosis.blame(choice);
    const std::string_view written = choice.front().file().text(choice.front().span);
    if (compile.is_cuda() &&
        project::Variables::assigned_by(*choice.back().call) == "CMAKE_CXX_STANDARD") {
      const project::Call* call = choice.back().call;
      const Edits line = after(call, fmt::format("set(CMAKE_CUDA_STANDARD {})", needed));
      offer_at(call, unless_user_chooses(project, compile,
                                         as_default(project, call, "CMAKE_CUDA_STANDARD", line)));
    } else if (choice.front().literal) {
      offer_at(choice.front().call,
               replace(choice.front(),
                       fmt::format("{}{}", written.substr(0, written.size() - 2), needed)));
    }
  }
  diagnosis.relate(target);
  for (const project::Call* call :
       own_assignments(project, "CMAKE_" + compile.language + "_STANDARD")) {
    if (os::has(call->arguments, std::to_string(needed)))
      diagnosis.relate(place_of(*call), "this does not reach the target");
  }
  if (!compile.by_findcuda) {
    offer_at(
        target.declaration(),
        unless_user_chooses(project, compile,
                            set_default_property(project, target, compile.language + "_STANDARD",
                                                 std::to_string(needed))));
  }
  if (compile.is_cuda()) {
    Edits flag = add_cuda_flag(target, fmt::format("-std=c++{}", needed));
    if (!compile.by_findcuda)
      flag = as_default(project, target.declaration(), "CMAKE_CUDA_STANDARD", std::move(flag));
    offer_at(target.declaration(), unless_user_chooses(project, compile, std::move(flag)));
  }
  return diagnosis;
}

std::vector<Diagnosis> check(const Context& context) {
  const project::Project& project = context.project;
  const Failures failures(project);
  std::vector<Diagnosis> diagnoses;
  // Each trial costs a compile, so one stands for all that stop at the same line.
  constexpr std::size_t most_trials = 4;
  std::map<std::tuple<std::string, std::string, int>, int> needed_by_error;
  for (const Compile& compile : project.compiles()) {
    const Messages& errors = failures.of(compile);
    if (errors.empty() || errors[0]->line == 0 ||
        errors[0]->problem == buildlog::Problem::missing_header || !compile.target ||
        !os::is_one_of(compile.language, {"CXX", "CUDA"})) {
      continue;
    }
    const Compile* peer = newer_peer(project, compile);
    if (!peer && !hints_at_standard(*errors[0])) continue;
    const auto [known, is_new] =
        needed_by_error.try_emplace({compile.language, errors[0]->file, errors[0]->line});
    for (const int standard : {17, 20}) {
      if (is_new && needed_by_error.size() <= most_trials && known->second == 0 &&
          standard > effective_standard(compile) && is_cured_by(standard, compile, *errors[0])) {
        known->second = standard;
      }
    }
    if (known->second <= effective_standard(compile)) continue;
    Diagnosis& diagnosis =
        diagnoses.emplace_back(report_mismatch(project, compile, known->second, *errors[0]));
    diagnosis.explains = errors;
    diagnosis.relate(place_of(project, *errors[0]), errors[0]->text);
    if (peer) {
      diagnosis.relate(choice_of(project, *peer),
                       fmt::format("{} sources get C++{}", peer->is_cuda() ? "CUDA" : "C++",
                                   effective_standard(*peer)));
    }
  }
  return diagnoses;
}

Likelihood recognise(const buildlog::Message& message, const std::vector<buildlog::Message>&) {
  if (message.tool == buildlog::Tool::cmake || !hints_at_standard(message)) return Likelihood::none;
  if (demands_standard(message))
    return message.is_error ? Likelihood::certain : Likelihood::possible;
  return message.tool == buildlog::Tool::nvcc ? Likelihood::likely : Likelihood::possible;
}

}  // namespace

const Rule& definition() {
  static const Rule rule{
      .name = "cuda-standard-mismatch",
      .summary = "A file is compiled under an older C++ standard than its code needs",
      .explanation = explanation,
      .check = check,
      .recognise = recognise,
  };
  return rule;
}

}  // namespace cuweld::diagnose::rules::cuda_standard_mismatch
