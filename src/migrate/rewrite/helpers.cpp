#include <fmt/format.h>

#include "migrate/rewrite/passes.h"
#include "migrate/rewrite/target_code.h"
#include "os/text.h"

namespace cuweld::migrate {
namespace {

std::string argument_text(const Job& job, const Statement& statement, std::size_t index) {
  return index < statement.arguments().size()
             ? job.editor.written(statement, statement.arguments()[index])
             : "";
}

std::string find_in_toolkit(const std::string& variable, const std::string& names) {
  return fmt::format("find_library({} NAMES {} HINTS ${{CUDAToolkit_LIBRARY_DIR}})", variable,
                     names);
}

void translate_include_folders(Job& job) {
  const std::string list = include_list(job);
  for (const Statement* statement : job.survey.named({"cuda_include_directories"})) {
    job.editor.rename(*statement, list.empty() ? "include_directories" : "list");
    if (list.empty()) continue;
    std::string head = "APPEND " + list + " ";
    if (statement->arguments().empty()) job.editor.remove(*statement);
    for (const listfile::Argument& folder : statement->arguments()) {
      // A generator expression takes no relative path.
      const bool is_relative = !os::starts_with_one_of(folder.text, {"$", "/"});
      const std::string written = job.editor.written(*statement, folder);
      const std::string path = job.editor.written(*statement, folder.inside);
      job.editor.replace(
          *statement, folder.span,
          std::exchange(head, "") +
              (is_relative ? "\"${CMAKE_CURRENT_SOURCE_DIR}/" + path + '"' : written));
    }
  }
}

// The commands that only FindCUDA's own macros were meant to call.
void refuse_internals(Job& job) {
  for (const Statement* statement : job.survey.named(
           {"cuda_build_shared_library", "cuda_compile_base", "cuda_compute_build_path",
            "cuda_detect_installed_gpus", "cuda_find_helper_file", "cuda_find_host_program",
            "cuda_find_library_local_first_with_path_ext", "cuda_get_sources_and_options",
            "cuda_include_nvcc_dependencies", "cuda_parse_nvcc_options",
            "cuda_unset_include_and_libraries"})) {
    job.editor.cannot_translate(
        *statement, statement->name() + "() is one of FindCUDA's internals, and has no twin",
        "replace it with plain CMake code or FindCUDA's documented commands, and migrate again");
  }
}

}  // namespace

void translate_helpers(Job& job) {
  translate_include_folders(job);
  for (const Statement* statement :
       job.survey.named({"cuda_add_cublas_to_target", "cuda_add_cufft_to_target"})) {
    job.editor.replace(*statement, {fmt::format("target_link_libraries({} {}CUDA::{})",
                                                argument_text(job, *statement, 0), job.link_keyword,
                                                os::split(statement->name(), "_")[2])});
  }
  for (const Statement* statement : job.survey.named({"find_cuda_helper_libs"})) {
    const std::string name(statement->text(0));
    job.editor.replace(*statement, {find_in_toolkit("CUDA_" + name + "_LIBRARY", name)});
  }
  for (const Statement* statement :
       job.survey.named({"cuda_find_library_local_first", "find_library_local_first"})) {
    job.editor.replace(*statement, {find_in_toolkit(argument_text(job, *statement, 0),
                                                    std::string(statement->text(1)))});
  }
  for (const Statement* statement : job.survey.named({"cuda_add_cuda_include_once"})) {
    job.editor.replace(*statement, {"include_directories(${CUDAToolkit_INCLUDE_DIRS})"});
  }
  // CMake does the device link, and keeps no dependency files to clean.
  for (const Statement* statement :
       job.survey.named({"cuda_compute_separable_compilation_object_file_name"})) {
    job.editor.replace(*statement, {fmt::format("unset({})", argument_text(job, *statement, 0))});
  }
  for (const Statement* statement :
       job.survey.named({"cuda_link_separable_compilation_objects", "cuda_build_clean_target"})) {
    job.editor.remove(*statement);
  }
  for (const Statement* statement : job.survey.named({"include"})) {
    if (os::contains(statement->text(0), "FindCUDA/") &&
        !os::contains(statement->text(0), "select_compute_arch")) {
      job.editor.remove(*statement);
    }
  }
  refuse_internals(job);
}

}  // namespace cuweld::migrate
