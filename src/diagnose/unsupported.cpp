#include "diagnose/unsupported.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "arch/compatibility.h"
#include "diagnose/architectures.h"
#include "diagnose/drop_architectures.h"
#include "diagnose/failures.h"
#include "nvcc/releases.h"
#include "os/text.h"

namespace cuweld::diagnose {
namespace {

using arch::Architecture;
using Architectures = std::vector<Architecture>;

// One compile, or CMake's trial of the compiler.
struct Demand {
  Architectures architectures;  // Sorted.
  std::vector<project::Word> words;
  std::vector<const buildlog::Message*> errors;
  const project::Target* target = nullptr;
  bool keeps_ptx = true;
};

class Judge {
 public:
  Judge(const Context& context, nvcc::Toolkit toolkit, Age age)
      : project_(context.project),
        toolkit_(std::move(toolkit)),
        age_(age),
        gpu_(wanted_gpu(context)) {}

  bool rejects(Architecture architecture) const {
    if (toolkit_.supports(architecture)) return false;
    const nvcc::Release* last = nvcc::last_release_for(architecture);
    const bool is_old =
        last ? last->version < toolkit_.version : architecture < toolkit_.architectures.front();
    return is_old == (age_ == Age::too_old);
  }

  Diagnosis diagnose(const Demand& demand) const {
    Architectures rejected = demand.architectures;
    std::erase_if(rejected, [&](Architecture each) { return !rejects(each); });
    std::vector<std::string> names;
    for (const Architecture each : rejected) names.push_back(each.real_name());
    Diagnosis diagnosis{{}, demand.errors};
    diagnosis.message = fmt::format(
        "CUDA {} {} for {}", toolkit_.version.text(),
        age_ == Age::too_old ? "no longer compiles" : "does not compile", fmt::join(names, ", "));

    std::vector<project::Trail> trails;
    for (const Architecture each : rejected) {
      for (project::Trail& trail : architecture_trails(project_, demand.words, each)) {
        if (trails.empty()) diagnosis.blame(trail);
        diagnosis.relate(trail, fmt::format("{} is asked for here", each.real_name()));
        trails.push_back(std::move(trail));
      }
    }
    if (trails.empty() && demand.target) diagnosis.relate(*demand.target);

    if (gpu_ && !toolkit_.supports(*gpu_)) {
      diagnosis.help = advise_toolkit(toolkit_, *gpu_);
    } else if (trails.empty()) {
      diagnosis.help =
          "it is not in the project's files: look at CUDAARCHS and at the arguments of CMake";
    } else {
      prescribe(diagnosis, demand, rejected, trails);
    }
    return diagnosis;
  }

 private:
  Architecture nearest(const Demand& demand, Architecture rejected) const {
    Architecture found = toolkit_.architectures.front();
    for (const Architecture each : toolkit_.architectures) {
      if (age_ == Age::too_new && each.features == arch::Features::baseline && each < rejected)
        found = each;
    }
    const bool serves_gpu = !gpu_ || arch::sass_runs_on(found, *gpu_) ||
                            (demand.keeps_ptx && arch::ptx_runs_on(found, *gpu_));
    return serves_gpu ? found : *gpu_;
  }

  void prescribe(Diagnosis& diagnosis, const Demand& demand, const Architectures& rejected,
                 const std::vector<project::Trail>& trails) const {
    const bool others_remain = rejected.size() < demand.architectures.size();
    const Architecture replacement = nearest(demand, rejected.back());
    const std::string summary =
        others_remain
            ? fmt::format("drop the architectures that CUDA {} lacks", toolkit_.version.text())
            : fmt::format("build for {} instead with CUDA {}", replacement.real_name(),
                          toolkit_.version.text());
    diagnosis.help = summary;
    const nvcc::Release* release = age_ == Age::too_old ? nvcc::last_release_for(rejected.back())
                                                        : nvcc::first_release_for(rejected.back());
    if (release) {
      diagnosis.help +=
          fmt::format("; {} itself needs CUDA {} or {}", rejected.back().real_name(),
                      release->version.text(), age_ == Age::too_old ? "older" : "newer");
    }
    offer(diagnosis, summary,
          drop_architectures(
              project_, {age_, toolkit_.version, rejected, trails, others_remain, replacement}));
  }

  const project::Project& project_;
  nvcc::Toolkit toolkit_;
  Age age_;
  std::optional<Architecture> gpu_;
};

// Without compile commands, what was asked for has to be read from the variables.
Demand demand_of_configure(const Context& context) {
  Demand demand{.words = architecture_words(context.project),
                .errors = context.messages(buildlog::Problem::unsupported_architecture)};
  std::set<Architecture> named;
  for (const project::Word& word : demand.words) {
    if (const auto request = arch::Request::parse(word.text)) named.insert(request->architecture);
    for (const Architecture each : nvcc::Arguments(os::split(word.text, " ")).architectures())
      named.insert(each);
  }
  for (const buildlog::Message* error : demand.errors) {
    if (const auto each = Architecture::parse(error->subject)) named.insert(*each);
  }
  demand.architectures.assign(named.begin(), named.end());
  return demand;
}

}  // namespace

std::vector<Diagnosis> unsupported_architectures(const Context& context, Age age) {
  const project::Project& project = context.project;
  const std::optional<nvcc::Toolkit> toolkit = toolkit_of(project);
  if (!toolkit || toolkit->architectures.empty()) return {};
  const Judge judge(context, *toolkit, age);
  const auto is_rejected = [&](const Architectures& architectures) {
    return std::ranges::any_of(architectures,
                               [&](Architecture each) { return judge.rejects(each); });
  };

  std::vector<Diagnosis> found;
  if (!project.configured()) {
    const Demand demand = demand_of_configure(context);
    if (is_rejected(demand.architectures)) found.push_back(judge.diagnose(demand));
  }
  const Failures failures(project);
  for (const project::Compile& compile : project.compiles()) {
    if (!compile.is_cuda() || compile.made) continue;
    const nvcc::Arguments arguments(compile.arguments);
    if (!is_rejected(arguments.architectures())) continue;
    found.push_back(judge.diagnose({
        .architectures = arguments.architectures(),
        .words = architecture_words(project, compile),
        .errors = failures.of(compile),
        .target = compile.target,
        .keeps_ptx = std::ranges::count(arguments.outputs(), nvcc::Output::Kind::ptx,
                                        &nvcc::Output::kind) > 0,
    }));
  }
  return found;
}

}  // namespace cuweld::diagnose
