#include "launcher/link/link.h"

#include <fmt/core.h>

#include <cstdio>

#include "launcher/link/one_link.h"
#include "launcher/link/split.h"
#include "launcher/link/verify.h"
#include "launcher/scratch.h"
#include "nvcc/dry_run.h"
#include "nvcc/unsupported_command.h"
#include "os/text.h"

namespace cuweld::launcher {
namespace {

void run_as_written(const std::vector<LinkPlan::Words>& steps, Crew& crew, Report& report) {
  for (const LinkPlan::Words& words : steps) {
    if (report.status != 0) return;
    report.add(crew.run(std::filesystem::path(words[0]).filename(), "", words).value());
  }
}

Report verification_failure(const std::string& difference) {
  return {.status = 2,
          .err = fmt::format(
              "cuweld: error: the islands and nvcc's one link differ in {}\n"
              "  help: this is a fault in cuweld; CUWELD_ISLANDS=0 builds without them\n",
              difference)};
}

// LTO then records the time and size of each source.
bool has_line_information(const symbols::Object& object) {
  return std::ranges::any_of(object.images, [](const binary::Image& image) {
    return os::contains(image.options, "-generate-line-info");
  });
}

LinkOutput link_by_islands_or_as_one(const Material& material, Crew& crew,
                                     const LinkSettings& settings) try {
  LinkOutput output = link_by_islands(material, crew, settings.splitting);
  if (!settings.verifies) return output;
  const auto difference = difference_between(link_as_one(material, crew), output, material.inputs);
  return difference ? LinkOutput{verification_failure(*difference)} : output;
} catch (const Unsplit& reason) {
  crew.ledger().count(counter::unsplit + std::string(reason.what()));
  return link_as_one(material, crew);
}

void link_device_code(Crew& crew, const LinkSettings& settings, Report& report) {
  const LinkPlan& plan = crew.plan();
  const Material material(crew);
  if (material.inputs.objects.empty() && material.inputs.oddity.empty() && plan.before.empty()) {
    throw nvcc::UnsupportedCommand("a link with no relocatable device code");
  }
  if (std::ranges::any_of(material.inputs.objects, has_line_information)) crew.keep_nvlink_here();
  const LinkOutput output = link_by_islands_or_as_one(material, crew, settings);
  if (!material.is_unchanged())
    throw nvcc::UnsupportedCommand("an object that changed during its link");
  if (!report.add(output.report)) return;
  for (std::size_t index = 0; index < plan.links.size(); ++index) {
    write_temporary(plan.links[index].output, output.cubins[index]);
  }
  const std::string& registrations = plan.links[0].registrations;
  if (!registrations.empty()) write_temporary(registrations, output.registrations);
}

const char* outcome_of(const Report& report, const Crew& crew) {
  if (report.status != 0) return counter::link_failed;
  if (!crew.has_run_nvlink()) return counter::link_reused;
  return crew.ledger().has_reused() ? counter::link_partly_reused : counter::linked;
}

}  // namespace

int link(const std::vector<std::string>& command, Ledger& ledger, const LinkSettings& settings) {
  const os::ProcessGroup group;
  const LinkPlan plan(command, group);
  const std::string output =
      plan.after.empty() ? plan.links[0].output : nvcc::value_in(plan.after.back(), "-o");
  require_ordinary_output(output);
  Crew crew(plan, group, ledger);

  Report report{.err = plan.messages};
  run_as_written(plan.before, crew, report);
  if (report.status == 0) link_device_code(crew, settings, report);
  run_as_written(plan.after, crew, report);
  if (os::interrupted()) throw os::Interrupted();
  if (report.status != 0 && plan.has_threads)
    throw nvcc::UnsupportedCommand("an error under --threads");
  // nvcc, whose temporary files have shorter paths, may not meet it.
  if (report.status != 0 && os::contains(report.err, "internal error")) {
    throw nvcc::UnsupportedCommand("an internal error of nvlink");
  }

  if (report.status == 0) group.spare_background_work();  // A wrapper's.
  std::fwrite(report.out.data(), 1, report.out.size(), stdout);
  std::fwrite(report.err.data(), 1, report.err.size(), stderr);
  ledger.close(output, outcome_of(report, crew), report.cost);
  return report.status;
}

}  // namespace cuweld::launcher
