// What takes the place of find_package(CUDA).
#include <fmt/format.h>

#include "migrate/proof/host_command.h"
#include "migrate/rewrite/passes.h"
#include "migrate/rewrite/variation.h"
#include "os/environment.h"
#include "os/text.h"

namespace cuweld::migrate {
namespace {

using project::Call;

// FindCUDA also looks in /usr/local/cuda, and where the project tells it to.
bool language_would_miss_toolkit(const Job& job) {
  if (job.toolkit_is_given) return false;
  const Statements given = job.survey.assignments("CUDA_TOOLKIT_ROOT_DIR");
  return std::ranges::any_of(given, &Statement::ran) ||
         may_precede(job.flow.visits(given), job.flow.visits(job.survey.loads())) ||
         (!os::find_program("nvcc") && !os::environment("CUDACXX") &&
          !os::environment("CUDA_PATH"));
}

// Some releases of FindCUDAToolkit prefer a runtime in these folders to the compiler's own.
std::vector<std::filesystem::path> searched_library_folders(const Job& job) {
  std::vector<std::filesystem::path> folders{"/usr/lib/x86_64-linux-gnu"};
  std::vector<std::string> prefixes{"/usr/local", "/usr"};
  append(prefixes, os::split(os::environment("CMAKE_PREFIX_PATH").value_or(""), ":"));
  for (const Statement* load : job.survey.loads()) {
    for (const Call* run : load->runs) {
      append(prefixes, project::split_list(job.value(*run, "CMAKE_PREFIX_PATH")));
    }
  }
  for (const std::string& prefix : prefixes) {
    folders.insert(folders.end(), {prefix + "/lib", prefix + "/lib64"});
  }
  return folders;
}

bool system_has_another_runtime(const Job& job) {
  const auto own = job.project.cache().find("CUDA_CUDART_LIBRARY");
  if (own == job.project.cache().end()) return false;
  return std::ranges::any_of(searched_library_folders(job), [&](const auto& folder) {
    std::error_code ignored;
    return std::filesystem::exists(folder / "libcudart.so", ignored) &&
           !std::filesystem::equivalent(folder / "libcudart.so", own->second.value, ignored);
  });
}

// FindCUDA has nvcc use the C compiler, and CMake leaves the choice to nvcc.
void keep_host_compiler(Job& job) {
  const Statements choices = job.survey.assignments("CUDA_HOST_COMPILER");
  const bool is_chosen = job.host_compiler_is_given || os::environment("CUDAHOSTCXX") ||
                         std::ranges::any_of(choices, &Statement::ran);
  const std::string own = compiler_identity(job.project.tools().cxx_compiler);
  if (is_chosen || own == compiler_identity("gcc")) return;
  for (const Site& site : job.sites) {
    for (const project::Compile* compile : site.compiles) {
      if (job.setting(*compile, {Aspect::compiler, "host"}) != own) continue;
      const Code choice{"set(CMAKE_CUDA_HOST_COMPILER ${CMAKE_CXX_COMPILER})"};
      append(
          job.before_enabling,
          choices.empty() ? choice : block("if(NOT CMAKE_CUDA_HOST_COMPILER)", choice, "endif()"));
      return;
    }
  }
}

// FindCUDA's commands showed the toolkit's headers to every C++ file of the directory.
bool needs_toolkit_headers(const Job& job) {
  const auto is_given = [&](const Use& use) {
    return use.statement->name() == "include_directories" && use.statement->ran() &&
           reaches_every_site(job, *use.statement) &&
           use.statement->runs.front()->directory->parent == nullptr;
  };
  if (std::ranges::none_of(job.sites, &Site::makes_target) ||
      std::ranges::any_of(job.survey.uses("CUDA_INCLUDE_DIRS"), is_given)) {
    return false;
  }
  const auto may_add_cxx_files = [](const Statement* statement) {
    return !statement->ran() &&
           std::any_of(statement->arguments().begin() + (statement->arguments().empty() ? 0 : 1),
                       statement->arguments().end(),
                       [](const auto& each) { return !each.text.ends_with(".cu"); });
  };
  if (std::ranges::any_of(job.survey.named({"add_executable", "add_library", "cuda_add_executable",
                                            "target_sources"}),
                          may_add_cxx_files)) {
    return true;
  }
  const auto gets_them_by_linking = [&](const project::Target* target) {
    return std::ranges::any_of(job.sites, [&](const Site& site) {
      return site.kind == Site::Kind::library && os::has(site.targets, target);
    });
  };
  return std::ranges::any_of(job.project.compiles(), [&](const project::Compile& compile) {
    if (compile.is_cuda() || gets_them_by_linking(compile.target)) return false;
    return job.link_keyword == "PRIVATE " ||
           std::ranges::none_of(job.project.used_by(*compile.target), gets_them_by_linking);
  });
}

// The code before and after the find_package() that it belongs with.
struct Surroundings {
  Code before;
  Code after;
  bool indents = false;  // The find_package() lies in a block that `before` opens.
};

Surroundings surroundings(const Job& job, bool enables, bool is_optional,
                          const Code& after_finding) {
  Code enabling{"enable_language(CUDA)"};
  append(enabling, job.after_enabling);
  Surroundings code{.before = enables ? job.before_enabling : Code{}};
  if (!enables || language_would_miss_toolkit(job)) {
    if (enables) code.after = {"set(CMAKE_CUDA_COMPILER ${CUDAToolkit_NVCC_EXECUTABLE})"};
    if (enables) append(code.after, enabling);
    append(code.after, after_finding);
    if (is_optional && !code.after.empty()) {
      code.after = block("if(CUDAToolkit_FOUND)", code.after, "endif()");
    }
  } else if (is_optional) {
    append(code.before, {"include(CheckLanguage)", "check_language(CUDA)"});
    append(code.before, block("if(CMAKE_CUDA_COMPILER)", enabling, ""));
    code.before.pop_back();
    for (const std::string& line : after_finding) code.after.push_back("\t" + line);
    append(code.after, job.without_compiler.empty()
                           ? Code{"endif()"}
                           : block("else()", job.without_compiler, "endif()"));
    code.indents = true;
  } else {
    append(code.before, enabling);
    code.after = after_finding;
  }
  const bool has_compiler = job.compiles_objects() || job.has_native_compiles();
  if (has_compiler && !language_would_miss_toolkit(job) && system_has_another_runtime(job)) {
    code.before.push_back(fmt::format(
        "{}set(CUDAToolkit_ROOT ${{CMAKE_CUDA_COMPILER_TOOLKIT_ROOT}})", code.indents ? "\t" : ""));
  }
  return code;
}

Code around(const Surroundings& surroundings, const std::string& find) {
  Code code = surroundings.before;
  if (!find.empty()) code.push_back((surroundings.indents ? "\t" : "") + find);
  append(code, surroundings.after);
  return code;
}

void translate_load(Job& job, const Statement& load, bool enables, const Code& after_finding) {
  const bool is_optional = load.name() == "find_package" && !load.has("REQUIRED");
  if (!job.survey.assignments("CUDA_TOOLKIT_ROOT_DIR").empty() &&
      language_would_miss_toolkit(job)) {
    job.editor.insert_before(load, {"set(CUDAToolkit_ROOT \"${CUDA_TOOLKIT_ROOT_DIR}\")"});
  }
  std::string find = "find_package(CUDAToolkit REQUIRED)";
  if (load.name() == "find_package") {
    job.editor.replace(load, load.arguments()[0].inside, "CUDAToolkit");
    const std::string whole = job.editor.written(load, load.command->span);
    find = "find_package" + whole.substr(whole.find('('));
  }
  const Code code = around(surroundings(job, enables, is_optional, after_finding), find);
  if (code.size() > 1 || load.name() != "find_package") job.editor.replace(load, code);
}

}  // namespace

void enable_language(Job& job) {
  const Enabling& enabling = job.enabling;
  const bool enables = needs_language(job);
  if (enables) keep_host_compiler(job);
  Code after_finding = job.after_finding;
  if (needs_toolkit_headers(job)) {
    after_finding.emplace_back("include_directories(${CUDAToolkit_INCLUDE_DIRS})");
  }

  if (enabling.moved_before) {
    const bool finds = enabling.finds_toolkit || language_would_miss_toolkit(job);
    const char* find =
        enabling.is_optional ? "find_package(CUDAToolkit)" : "find_package(CUDAToolkit REQUIRED)";
    const Code code =
        around(surroundings(job, true, enabling.is_optional, finds ? after_finding : Code{}),
               finds ? find : "");
    job.editor.insert_first(*enabling.moved_before,
                            enabling.condition.empty()
                                ? code
                                : block("if(" + enabling.condition + ")", code, "endif()"));
  }

  for (const Statement* load : job.survey.loads()) {
    if (is_repeated_load(job, *load)) {
      translate_load(job, *load, false, {});
      continue;
    }
    Code after = after_finding;
    if (!enables) append(after, job.after_enabling);
    translate_load(job, *load, enables && !enabling.moved_before, after);
  }
}

}  // namespace cuweld::migrate
