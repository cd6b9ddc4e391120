// There are two ways to give nvcc the project's flags. CMAKE_CUDA_FLAGS reads best, and serves
// where every target of a directory had the same. Otherwise the list stays, under a name that is
// not FindCUDA's, and each target takes it as options, just when FindCUDA took it.
#include "migrate/rewrite/flag_variables.h"
#include "migrate/rewrite/flag_words.h"
#include "migrate/rewrite/host_flags.h"
#include "migrate/rewrite/passes.h"
#include "migrate/rewrite/variation.h"

namespace cuweld::migrate {
namespace {

void rename_flag_lists(Job& job) {
  job.flag_list = "NVCC_FLAGS";
  if (!job.survey.variables_starting_with(job.flag_list).empty())
    job.flag_list = "PROJECT_NVCC_FLAGS";
  for (const std::string& variable : job.survey.variables_starting_with(nvcc_flags)) {
    for (const Use& use : job.survey.uses(variable)) {
      job.editor.rename_variable(use, job.flag_list + variable.substr(nvcc_flags.size()));
    }
    for (const Statement* statement : job.survey.assignments(variable)) {
      const bool is_findcudas =
          variable == nvcc_flags ||
          std::ranges::count(standard_configurations(), variable, flags_variable) > 0;
      if (!is_findcudas || !is_option(statement) || !follows_a_load(job, *statement)) continue;
      job.editor.remove(*statement);
      job.editor.note(*statement,
                      "this default had no effect after FindCUDA's own, so it is taken out");
    }
  }
}

}  // namespace

void translate_flags(Job& job) {
  job.flags_keep_architectures = flag_lists_may_hold(job, names_architecture);
  const bool has_modules = std::ranges::count(job.sites, Site::Kind::modules, &Site::kind) > 0;
  if (!job.choices.flags_for_each_target && !has_modules && !job.has_native_compiles() &&
      flag_variables_can_be_converted(job) && hand_on_through_variables(job)) {
    convert_flag_variables(job);
  } else {
    rename_flag_lists(job);
  }
  if (!job.compiles_objects()) return;
  // The files that were native already need their defaults.
  if (!job.has_native_compiles()) drop_default_flags(job);
  if (!job.flag_list.empty()) define_host_flags_function(job);
  if (job.flags_keep_architectures && !job.needs_architectures_for_each_target()) {
    job.after_enabling.emplace_back("set(CMAKE_CUDA_ARCHITECTURES OFF) # The flags name them.");
  }
  // Any header may test for FindCUDA's macro, even one that no traced configuration reads.
  job.defines_nvcc_for_each_target = job.has_native_compiles();
  if (!job.defines_nvcc_for_each_target) {
    job.after_enabling.emplace_back("add_compile_options($<$<COMPILE_LANGUAGE:CUDA>:-DNVCC>)");
  }
}

}  // namespace cuweld::migrate
