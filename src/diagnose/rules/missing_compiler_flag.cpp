#include <fmt/format.h>

#include <map>

#include "diagnose/edits/targets.h"
#include "diagnose/queries/flags.h"
#include "diagnose/rule.h"
#include "nvcc/host_options.h"

namespace cuweld::diagnose::rules::missing_compiler_flag {
namespace {

constexpr std::string_view explanation = R"(
nvcc enables some features only with a flag. A lambda marked `__device__` needs `--extended-lambda`.
Calling a `constexpr` host function, such as `std::max` or `std::array::operator[]`, from device
code needs `--expt-relaxed-constexpr`. From a `__host__ __device__` function nvcc only warns about
that call, and the kernel then computes wrong results.

## How to fix

```cmake
target_compile_options(app PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:--extended-lambda>")
```

Write `PUBLIC` or `INTERFACE` for a library whose headers need the flag.
)";

// Relates the libraries that have the flag without passing it on, and the flags that the target
// does get.
void relate_elsewhere(const Project& project, const Target& target, const std::string& flag,
                      Diagnosis& diagnosis) {
  const std::string feature = flag.substr(flag.starts_with("--expt-") ? 7 : 2);
  for (const Target* library : project.used_by(target)) {
    for (const Word& word : words_of(library->property("COMPILE_OPTIONS"))) {
      if (os::contains(word.text, feature))
        diagnosis.relate(place_of(word),
                         fmt::format("`{}` has it as a private option", library->name));
    }
  }
  for (const Word& word : project.flag_words(target, "CUDA")) {
    if (word.call && word.call->own() &&
        (word.text.starts_with("$<") || word.text.starts_with('-'))) {
      diagnosis.relate(place_of(word), "these flags do not include it");
    }
  }
}

Diagnoses check(const Context& context) {
  const Project& project = context.project;
  Diagnoses diagnoses;
  std::map<const Target*, Messages> by_target;
  for (const Message* message : context.messages(Problem::needs_option)) {
    const Compile* compile = project.compile_of(*message);
    if (compile && compile->target && nvcc::is_nvcc_only(message->subject) &&
        (message->is_error || project.owns(project.file_of(*message)))) {
      by_target[compile->target].push_back(message);
    }
  }
  for (const Target* target : project.targets()) {
    if (!by_target.contains(target)) continue;
    Diagnosis& diagnosis = diagnoses.emplace_back();
    diagnosis.place = place_of(*target);
    diagnosis.severity = Severity::warning;
    diagnosis.explains = by_target[target];
    std::vector<Flag> flags;
    for (const Message* message : diagnosis.explains) {
      if (message->is_error) diagnosis.severity = Severity::error;
      if (os::has(flags, Flag{message->subject})) continue;
      flags.push_back({message->subject});
      diagnosis.relate(place_of(project, *message),
                       fmt::format("this needs `{}`", message->subject));
    }
    diagnosis.relate(*target);
    relate_elsewhere(project, *target, flags[0].option, diagnosis);
    const std::string all =
        flags.size() == 1 ? flags[0].option : flags[0].option + ";" + flags[1].option;
    diagnosis.message =
        fmt::format("the CUDA sources of `{}` need {}", target->name, quote_flags(flags));
    diagnosis.help =
        target->by_findcuda()
            ? "add to CUDA_NVCC_FLAGS, before the target"
            : fmt::format("give it the option \"$<$<COMPILE_LANGUAGE:CUDA>:{}>\"", all);
    diagnosis.add_fix(fmt::format("give {} to `{}`", quote_flags(flags), target->name),
                      {add_cuda_flag(*target, all)});
  }
  return diagnoses;
}

Likelihood recognise(const Message& message) {
  if (message.problem != Problem::needs_option) return Likelihood::none;
  return message.is_error ? Likelihood::certain : Likelihood::possible;
}

}  // namespace

extern constexpr Rule rule{
    .name = "missing-compiler-flag",
    .summary = "The source uses a feature that nvcc enables only with a flag",
    .explanation = explanation,
    .check = check,
    .recognise = recognise,
};

}  // namespace cuweld::diagnose::rules::missing_compiler_flag
