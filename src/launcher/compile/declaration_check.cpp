#include "launcher/compile/declaration_check.h"

#include "launcher/compile/host_side.h"
#include "launcher/steps/files.h"
#include "nvcc/unsupported_command.h"
#include "os/mapped_file.h"
#include "os/text.h"

namespace cuweld::launcher {
namespace {

struct CheckedPass {
  const PlannedStep& step;
  Prefix prefix;
};

// It leaves out the names of the source and of its temporary files, so that other sources share it.
cache::Key key_of_any_source(const PlannedStep& step, const CompileInputs& inputs,
                             const CompileCache& cache) {
  Words words = cache.portable_command(step);
  for (std::size_t i = 1; i < words.size(); ++i) {
    if (os::contains(words[i], "tmpxft_") || words[i - 1].starts_with("--orig_src_"))
      words[i].clear();
  }
  return cache::key_of(inputs.tools(step), words);
}

bool run_check(CompileContext& context, const std::vector<CheckedPass>& passes) {
  const auto is_silent = [&](Stage stage, Words words) {
    const std::optional<StepResult> result =
        context.runner.run({.name = "declaration check",
                            .detail = std::string(name_of(stage)),
                            .command = {std::move(words)}});
    if (!result) throw nvcc::UnsupportedCommand("a check that was cancelled");
    return result->status == 0 && result->is_silent();
  };
  const CompilePlan& plan = context.plan;
  const bool checks_host = passes[0].step.stage == Stage::cudafe;
  if (checks_host) write_temporary(plan.steps[plan.stub_writer].outputs[1], "");
  for (const auto& [step, prefix] : passes) {
    const std::string input = step.input + ".prefix.ii";
    write_temporary(input, std::string(os::MappedFile(step.input).bytes().substr(0, prefix.size)) +
                               '\n' + std::string(prefix.open_braces, '}') + '\n');
    Words words = checks_host ? step.words : plan.with_own_module_id(step, input + ".module_id");
    std::ranges::replace(words, step.input, input);
    if (!is_silent(step.stage, std::move(words))) return false;
  }
  if (!checks_host) return true;
  write_empty_fatbin(context);
  const PlannedStep& host = plan.first(Stage::host);
  return is_silent(Stage::host, host_command(host, "-S", host.input, host.input + ".prefix.s"));
}

}  // namespace

std::vector<Outline> outlines_of(const FrontEnds& steps, const CompileInputs& inputs) {
  std::vector<Outline> outlines;
  for (const PlannedStep* step : steps)
    outlines.push_back(inputs.read_by(*step).declarations.value().outline());
  return outlines;
}

bool unused_declarations_are_silent(CompileContext& context, const CompileInputs& inputs,
                                    const CompileCache& cache, const FrontEnds& steps,
                                    const std::vector<Outline>& earlier) {
  std::vector<CheckedPass> passes;
  std::string parts = cache::encode(key_version, context.job.variables);
  for (std::size_t i = 0; i < steps.size(); ++i) {
    const PlannedStep& step = *steps[i];
    const std::optional<Prefix> prefix =
        inputs.read_by(step).declarations.value().prefix_to_check(earlier.at(i));
    if (!prefix) return false;
    if (prefix->size == 0) continue;
    passes.push_back({step, *prefix});
    parts += cache::encode(key_of_any_source(step, inputs, cache), prefix->tokens);
    if (step.stage == Stage::cudafe)
      parts += cache::encode(key_of_any_source(context.plan.first(Stage::host), inputs, cache));
  }
  if (passes.empty()) return true;
  const cache::Key key = cache::key_of("declaration check", parts);
  if (const std::optional<bool> known = context.runner.cache().find<bool>(key)) return *known;
  const bool is_silent = run_check(context, passes);
  context.runner.cache().store(key, is_silent);
  return is_silent;
}

}  // namespace cuweld::launcher
