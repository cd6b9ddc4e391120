#include "launcher/compile/context.h"

#include "launcher/compile/remote_step.h"

namespace cuweld::launcher {
namespace {

std::string architecture_of(const PlannedStep& step) {
  for (const std::string& word : step.words) {
    if (word.starts_with("-arch=")) return word.substr(6);
  }
  return step.value_of("-arch");
}

}  // namespace

CompileContext::CompileContext(const CompileJob& compile_job, StepRunner& step_runner,
                               const std::string& stem)
    : job(compile_job),
      runner(step_runner),
      plan(runner.ask_for_plan(job.nvcc), job.command, runner.scratch(), stem),
      results(plan.steps.size()) {}

std::optional<StepResult> CompileContext::try_run(const PlannedStep& step, Words words,
                                                  const os::StopCondition& cancel) {
  std::optional<plan::RemoteStep> remote = as_remote_step(plan, step, words);
  return runner.run({.name = std::string(name_of(step.stage)),
                     .detail = architecture_of(step),
                     .command = {std::move(words)},
                     .may_be_wrapper = step.stage == Stage::preprocess,
                     .remote = std::move(remote)},
                    cancel | results.when_cancelled(step.index));
}

bool CompileContext::run(const PlannedStep& step, Words words) {
  std::optional<StepResult> result = try_run(step, std::move(words));
  return result && results.set(step.index, std::move(*result));
}

void CompileContext::reuse(const PlannedStep& step, StepResult result) {
  results.set(step.index, std::move(result));
  runner.record_reuse(name_of(step.stage));
}

}  // namespace cuweld::launcher
