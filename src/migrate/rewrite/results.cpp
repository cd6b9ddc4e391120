// A variable that FindCUDA set gives way to its twin wherever that is sure to mean the same.
// Otherwise the project sets it, once, and its uses stay as they are.
#include <fmt/format.h>

#include "migrate/rewrite/passes.h"
#include "os/text.h"

namespace cuweld::migrate {
namespace {

// Whether the statement runs only if the toolkit was found, as an imported target needs.
bool has_toolkit(const Job& job, const Statement& statement) {
  const Visits loads = job.flow.visits(job.survey.loads());
  const Visits sites = job.flow.visits(job.site_statements());
  const auto tests_for_it = [](const Visit* condition) {
    return condition->statement->arguments().size() == 1 &&
           condition->statement->text(0) == "CUDA_FOUND" &&
           condition->statement->name().ends_with("if");
  };
  const auto has_it = [&](const Visit* visit) {
    const bool is_found =
        std::ranges::any_of(visit->conditions, tests_for_it) ||
        std::ranges::any_of(sites, [&](const Visit* site) { return site->runs_with(*visit); });
    return std::ranges::any_of(loads, [&](const Visit* load) {
      return visit->is_below(load->directory) &&
             (is_found || (load->statement->has("REQUIRED") && load->runs_with(*visit)));
    });
  };
  return job.flow.knows({&statement}) && std::ranges::all_of(job.flow.visits(statement), has_it);
}

// Whether a target may stand where a library's path did.
bool is_link_item(const Job& job, const Use& use) {
  const Statement& statement = *use.statement;
  const bool fills_list =
      statement.name() == "list" || (statement.name() == "set" && !statement.has("CACHE"));
  const bool links = os::is_one_of(statement.name(), {"target_link_libraries", "link_libraries"});
  const bool always_had_a_value = std::ranges::all_of(statement.runs, [&](const auto* run) {
    return project::Value{run->arguments[statement.index_of(*use.argument)]}.is_true();
  });
  return use.is_whole_list() && (links || fills_list) && always_had_a_value &&
         has_toolkit(job, statement);
}

bool is_incidental(const Use& use) {
  return use.statement->name() == "mark_as_advanced" ||
         (use.kind == Use::Kind::other &&
          os::is_one_of(use.statement->name(), {"message", "option", "set"}));
}

class Results {
 public:
  explicit Results(Job& job) : job_(job) {}

  template <typename Predicate>
  bool all_uses(std::string_view variable, Predicate is_safe) const {
    return !job_.survey.is_in_a_template(variable) &&
           std::ranges::all_of(job_.survey.uses(variable),
                               [&](const Use& use) { return is_incidental(use) || is_safe(use); });
  }

  template <typename Predicate>
  void rename(const std::string& variable, const std::string& twin, Predicate is_safe,
              const std::string& definition) {
    if (!all_uses(variable,
                  [&](const Use& use) { return use.kind != Use::Kind::other && is_safe(use); })) {
      return job_.after_finding.push_back(definition);
    }
    for (const Use& use : job_.survey.uses(variable)) {
      if (use.kind != Use::Kind::other) job_.editor.rename_variable(use, twin);
    }
  }

  void rename(const std::string& variable, const std::string& twin) {
    rename(
        variable, twin, [](const Use&) { return true; }, assignment(variable, "${" + twin + "}"));
  }

  // `paths` is what the variable is set to if it has to stay. Empty: FindCUDAToolkit sets it too.
  void library(const std::string& variable, const std::string& targets, const std::string& paths) {
    const auto is_safe = [&](const Use& use) { return is_link_item(job_, use); };
    if (!all_uses(variable, is_safe)) {
      if (!paths.empty()) job_.after_finding.push_back(assignment(variable, paths));
      return;
    }
    for (const Use& use : job_.survey.uses(variable)) {
      if (use.is_whole_list()) job_.editor.replace(*use.statement, use.argument->span, targets);
    }
  }

  void define_if_read(std::string_view variable, const std::string& definition) {
    if (!all_uses(variable, [](const Use& use) { return use.kind == Use::Kind::assignment; })) {
      job_.after_finding.push_back(definition);
    }
  }

  // What FindCUDA kept in the cache was seen from every directory.
  std::string assignment(const std::string& variable, const std::string& value) const {
    const bool was_cached = job_.project.cache().contains(variable);
    const bool is_local = std::ranges::any_of(job_.survey.loads(), [](const Statement* load) {
      return load->ran() && load->runs.front()->scope->parent;
    });
    return fmt::format("set({} {}{})", variable, value,
                       was_cached && is_local ? " CACHE INTERNAL \"\"" : "");
  }

 private:
  Job& job_;
};

// CUDAToolkit_VERSION has a third part, which only some comparisons are blind to.
bool ignores_patch_level(const Use& use) {
  const Statement& statement = *use.statement;
  const std::size_t index = statement.index_of(*use.argument);
  return statement.name() == "message" || statement.name().starts_with("end") ||
         os::is_one_of(statement.text(index + 1), {"VERSION_LESS", "VERSION_GREATER_EQUAL"});
}

void translate_libraries(Job& job, Results& results) {
  if (job.runtime.starts_with("CUDA::"))
    results.library("CUDA_LIBRARIES", job.runtime, job.runtime);
  results.library("CUDA_CUDART_LIBRARY", "CUDA::cudart", "${CUDA_cudart_LIBRARY}");
  results.library("CUDA_CUDA_LIBRARY", "CUDA::cuda_driver", "${CUDA_cuda_driver_LIBRARY}");
  results.library("CUDA_CUBLAS_LIBRARIES", "CUDA::cublas", "${CUDA_cublas_LIBRARY}");
  results.library("CUDA_CUFFT_LIBRARIES", "CUDA::cufft", "${CUDA_cufft_LIBRARY}");

  std::string npp;
  for (const std::string name : {"cudart_static", "cublas", "cufft", "cupti", "curand", "cusolver",
                                 "cusparse", "nvToolsExt", "nppc", "nppial", "nppicc", "nppidei",
                                 "nppif", "nppig", "nppim", "nppist", "nppisu", "nppitc", "npps"}) {
    results.library("CUDA_" + name + "_LIBRARY", "CUDA::" + name, "");
    if (name.starts_with("npp")) npp += (npp.empty() ? "CUDA::" : " CUDA::") + name;
  }
  results.library("CUDA_npp_LIBRARY", npp, npp);
  results.define_if_read(
      "CUDA_cudadevrt_LIBRARY",
      "find_library(CUDA_cudadevrt_LIBRARY cudadevrt HINTS ${CUDAToolkit_LIBRARY_DIR})");
  results.define_if_read("CUDA_rt_LIBRARY", "find_library(CUDA_rt_LIBRARY rt)");
}

}  // namespace

void translate_results(Job& job) {
  Results results(job);
  results.rename("CUDA_FOUND", "CUDAToolkit_FOUND");
  // To if(NOT ${CUDA_FOUND}), a variable that is not set is not false.
  if (std::ranges::any_of(job.survey.uses("CUDA_FOUND"), [](const Use& use) {
        return use.kind == Use::Kind::reference &&
               !os::is_one_of(use.statement->name(), {"message", "option"});
      })) {
    const bool is_kept =
        os::has(job.after_finding, results.assignment("CUDA_FOUND", "${CUDAToolkit_FOUND}"));
    job.without_compiler = {is_kept ? "set(CUDA_FOUND FALSE)" : "set(CUDAToolkit_FOUND FALSE)"};
  }
  results.rename("CUDA_NVCC_EXECUTABLE", "CUDAToolkit_NVCC_EXECUTABLE");
  results.rename("CUDA_VERSION_MAJOR", "CUDAToolkit_VERSION_MAJOR");
  results.rename("CUDA_VERSION_MINOR", "CUDAToolkit_VERSION_MINOR");
  for (const std::string variable : {"CUDA_VERSION", "CUDA_VERSION_STRING"}) {
    constexpr std::size_t most_renamed = 4;  // Beyond that, one new line is the smaller change.
    const bool are_few = job.survey.uses(variable).size() <= most_renamed;
    results.rename(
        variable, "CUDAToolkit_VERSION",
        [&](const Use& use) { return are_few && ignores_patch_level(use); },
        results.assignment(variable, "${CUDAToolkit_VERSION_MAJOR}.${CUDAToolkit_VERSION_MINOR}"));
  }
  // The twin is a list, which may not be pasted into a path or a flag.
  for (const std::string variable : {"CUDA_INCLUDE_DIRS", "CUDA_TOOLKIT_INCLUDE"}) {
    results.rename(
        variable, "CUDAToolkit_INCLUDE_DIRS",
        [](const Use& use) {
          const std::string& command = use.statement->name();
          const bool runs_a_command = os::starts_with_one_of(
              command, {"add_custom_", "add_test", "execute_process", "externalproject_add"});
          return use.kind == Use::Kind::name || command == "message" ||
                 (use.kind == Use::Kind::reference && !runs_a_command &&
                  use.argument->text.size() == use.span.size() + 3);
        },
        "list(GET CUDAToolkit_INCLUDE_DIRS 0 " + variable + ")");
  }
  for (const std::string variable : {"CUDA_TOOLKIT_ROOT_DIR", "CUDA_TOOLKIT_TARGET_DIR"}) {
    const bool is_cached = results.assignment(variable, "").ends_with("\"\")");
    results.define_if_read(
        variable, fmt::format("get_filename_component({} \"${{CUDAToolkit_BIN_DIR}}\" DIRECTORY{})",
                              variable, is_cached ? " CACHE" : ""));
  }
  for (const std::string variable : {"CUDA_HAS_FP16", "CUDA_64_BIT_DEVICE_CODE"}) {
    if (job.survey.assignments(variable).empty()) {
      results.define_if_read(variable, results.assignment(variable, "ON"));
    }
  }
  if (job.survey.assignments("CUDA_HOST_COMPILER").empty()) {
    results.define_if_read("CUDA_HOST_COMPILER",
                           results.assignment("CUDA_HOST_COMPILER", "${CMAKE_C_COMPILER}"));
  }
  translate_libraries(job, results);
}

}  // namespace cuweld::migrate
