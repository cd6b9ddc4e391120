// cuda_select_nvcc_arch_flags() of a list of numbers becomes the flags that it gave. What a name
// such as Auto or Common comes to depends on the machine and the toolkit, and a variable may hold
// one. For those the function stays: CMake has it in a file that works without FindCUDA.
#include <fmt/format.h>

#include "migrate/rewrite/passes.h"
#include "os/text.h"

namespace cuweld::migrate {
namespace {

// For "7.5" and "8.6+PTX". Nothing if there is any other kind of entry.
Code flags_for_numbers(const Statement& statement) {
  Code machine_code;
  Code ptx;
  for (std::size_t i = 1; i < statement.arguments().size(); ++i) {
    for (const std::string& entry : os::split(statement.text(i), "; ")) {
      const std::string number = entry.substr(0, entry.rfind("+PTX"));
      if (number.size() < 3 || number[number.size() - 2] != '.' ||
          number.find_first_not_of("0123456789.") != std::string::npos) {
        return {};
      }
      const std::string digits = os::replace_all(number, ".", "");
      machine_code.push_back(fmt::format("-gencode=arch=compute_{0},code=sm_{0}", digits));
      if (number == entry) continue;
      ptx.push_back(fmt::format("-gencode=arch=compute_{0},code=compute_{0}", digits));
    }
  }
  append(machine_code, ptx);
  return machine_code;
}

}  // namespace

void translate_architecture_choice(Job& job) {
  for (const Statement* statement : job.survey.named({"cuda_select_nvcc_arch_flags"})) {
    const std::string result(statement->text(0));
    const Code flags = flags_for_numbers(*statement);
    if (flags.empty() || !job.survey.uses(result + "_readable").empty()) {
      job.editor.insert_before(
          *statement,
          {"set(CUDA_VERSION ${CUDAToolkit_VERSION_MAJOR}.${CUDAToolkit_VERSION_MINOR})",
           "include(FindCUDA/select_compute_arch)"});
      job.editor.note(*statement,
                      "this stays, from a file of CMake's that works without FindCUDA; "
                      "CMAKE_CUDA_ARCHITECTURES can take its place");
    } else if (flags.size() > 1) {
      job.editor.replace(*statement, block("set(" + result, flags, ")"));
    } else {
      job.editor.replace(*statement, {fmt::format("set({} {})", result, flags.front())});
    }
  }
}

}  // namespace cuweld::migrate
