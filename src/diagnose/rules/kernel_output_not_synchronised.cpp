#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "diagnose/rule.h"

namespace cuweld::diagnose::rules::kernel_output_not_synchronised {
namespace {

constexpr std::string_view explanation = R"(
A launch returns at once, and what a kernel prints waits in a buffer until the host next
synchronises with the GPU. A program that exits without doing so prints nothing.

## How to fix

Wait for the kernel before `main` returns:

```cpp
hello<<<1, 1>>>();
cudaDeviceSynchronize();
```
)";

constexpr std::size_t npos = std::string::npos;

struct Function {
  std::string name;
  std::size_t begin = 0;  // Of the body.
  std::size_t end = 0;
};

std::string name_before(std::string_view code, std::size_t end) {
  end = code.find_last_not_of(" \t\r\n", end - 1) + 1;
  if (end > 0 && code[end - 1] == '>')
    end = code.rfind('<', end) == npos ? 0 : code.rfind('<', end - 1);
  std::size_t begin = end;
  while (begin > 0 && os::is_name_character(code[begin - 1])) --begin;
  return std::string(code.substr(begin, end - begin));
}

// The function definition whose signature contains an offset.
std::optional<Function> function_at(std::string_view code, std::size_t offset) {
  const std::size_t begin = code.find_first_of("{;", offset);
  const std::size_t parameters = code.rfind('(', begin);
  if (begin == npos || code[begin] == ';' || parameters == npos || parameters < offset)
    return std::nullopt;
  std::size_t end = begin + 1;
  for (int depth = 1; depth > 0 && end < code.size(); ++end)
    depth += (code[end] == '{' ? 1 : 0) - (code[end] == '}' ? 1 : 0);
  return Function{name_before(code, parameters), begin, end};
}

bool may_wait(std::string_view code) {
  return contains_one_of(code,
                         {"ynchronize", "cudaMemcpy", "cuMemcpy", "cudaDeviceReset", "cudaFree",
                          "cudaThreadExit", "cudaStreamQuery", "cudaEventQuery", "thrust::"});
}

// Whether main() returns after a launch without calling anything that could synchronise.
bool exits_after(const SourceText& source, std::size_t launch) {
  const std::string_view code = source.code;
  for (const std::size_t at : source.find("main")) {
    const auto main = function_at(code, at);
    if (!main || main->name != "main" || launch < main->begin || launch > main->end) continue;
    for (std::size_t call = code.find('(', code.find(';', launch)); call < main->end;
         call = code.find('(', call + 1)) {
      if (!os::is_one_of(name_before(code, call),
                         {"", "if", "printf", "puts", "fprintf", "exit", "return",
                          "cudaGetLastError", "cudaPeekAtLastError", "cudaGetErrorString"})) {
        return false;
      }
    }
    return true;
  }
  return false;
}

Diagnoses check_source(const Context& context, const Target& target, const SourceText& source) {
  const std::string_view code = source.code;
  const auto nothing_waits = [&] {
    return target.inputs.empty() &&
           std::ranges::all_of(target.compiles, [&](const Compile* compile) {
             return std::ranges::none_of(
                 context.sources.read_by(*compile),
                 [](const SourceText* text) { return may_wait(text->code); });
           });
  };
  for (const std::size_t at : source.find("__global__")) {
    const auto kernel = function_at(code, at);
    if (!kernel || !os::contains(code.substr(kernel->begin, kernel->end - kernel->begin), "printf"))
      continue;
    for (std::size_t launch = code.find("<<<"); launch != npos;
         launch = code.find("<<<", launch + 3)) {
      if (launch == 0 || name_before(code, launch) != kernel->name ||
          (!exits_after(source, launch) && !nothing_waits()))
        continue;
      Diagnosis diagnosis;
      diagnosis.severity = Severity::note;
      diagnosis.place = place_of(source, code.rfind(kernel->name, launch));
      diagnosis.message =
          fmt::format("the program may exit before `{}` has printed anything", kernel->name);
      diagnosis.help = "call cudaDeviceSynchronize() after the launch";
      diagnosis.relate(place_of(source, code.find("printf", kernel->begin)),
                       "this output stays in a buffer");
      return {diagnosis};
    }
  }
  return {};
}

Diagnoses check(const Context& context) {
  Diagnoses diagnoses;
  for (const Compile& compile : context.project.compiles()) {
    if (!compile.is_cuda() || !compile.target || compile.target->type != TargetType::executable ||
        !context.project.owns(compile.source)) {
      continue;
    }
    append(diagnoses, check_source(context, *compile.target, context.sources.of(compile.source)));
  }
  return diagnoses;
}

}  // namespace

extern constexpr Rule rule{
    .name = "kernel-output-not-synchronised",
    .summary = "A kernel prints, and the program exits without waiting for it",
    .explanation = explanation,
    .check = check,
};

}  // namespace cuweld::diagnose::rules::kernel_output_not_synchronised
