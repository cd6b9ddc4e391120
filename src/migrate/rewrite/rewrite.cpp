#include "migrate/rewrite/rewrite.h"

#include "migrate/rewrite/host_flags.h"
#include "migrate/rewrite/passes.h"

namespace cuweld::migrate {

Rewrite rewrite(const Original& original, const Choices& choices) {
  Job job(original);
  job.choices = choices;
  job.sites = find_sites(original.survey, original.project);
  job.configurations = find_configurations(original.survey, original.project);
  raise_versions(job);
  plan_enabling(job);
  translate_switches(job);
  translate_results(job);
  // With no site, FindCUDA only served to find the toolkit.
  if (!job.sites.empty()) {
    keep_dormant(job);
    translate_flags(job);
    keep_standard(job);
    guard_host_options(job);
  }
  translate_architecture_choice(job);
  for (const Site& site : job.sites) {
    if (site.makes_target()) {
      translate_target(job, site);
    } else if (site.kind == Site::Kind::modules) {
      translate_modules(job, site);
    } else {
      translate_objects(job, site);
    }
  }
  translate_helpers(job);
  mend_package_files(job);
  enable_language(job);

  Rewrite result = std::move(job.editor).finish(job.survey);
  result.flags_variable = job.sites.empty()       ? "CUDA_NVCC_FLAGS"
                          : job.flag_list.empty() ? "CMAKE_CUDA_FLAGS"
                                                  : job.flag_list;
  result.build_types = configurations_with_flags(job);
  return result;
}

}  // namespace cuweld::migrate
