// nvcc's plan for one compile, as steps with their inputs and outputs.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "launcher/compile/job.h"
#include "nvcc/dry_run.h"

namespace cuweld::launcher {

enum class Stage { preprocess, cudafe, cicc, ptxas, fatbinary, host };

std::string_view name_of(Stage stage);

struct Step {
  std::size_t index = 0;  // In nvcc's order, which is that of the diagnostics.
  Stage stage = Stage::preprocess;
  std::vector<std::string> words;
  std::vector<std::string> outputs;  // Those that later steps need.
  std::vector<std::size_t> after;    // The steps whose outputs it reads.
  std::string input;                 // The file that it compiles, if that is an earlier step's.

  // The word that follows an option, or nothing.
  std::string value_of(std::string_view option) const;
};

// Those of a host compiler's command, less the ones that name its job, its input and its output.
std::vector<std::string> options_of_host_compile(const std::vector<std::string>& words,
                                                 const std::string& input);

// Every temporary file of a compile is named <folder>/<stem>-<number>_<name>.
struct TemporaryNames {
  std::string folder;

  // nvcc's has its process id in it, which ends up in the object.
  std::string stem = "tmpxft_00000000_00000000";
};

//   preprocess ── cudafe++ ───────────────────────────┐
//                    │ module id                      ├── host compile
//   preprocess ──── cicc ─┬─ stub ────────────────────┤
//   (one for each         └─ ptxas ── fatbinary ──────┘
//   architecture)
struct Recipe {
  // Throws UnsupportedCommand unless the plan has the shape above, and writes where the command
  // says.
  Recipe(const nvcc::DryRun& plan, const nvcc::CompileCommand& command,
         const TemporaryNames& names);

  std::vector<Step> steps;
  std::map<std::string, std::string> environment;
  std::string messages;

  std::string module_id_file;
  std::size_t stub_writer = 0;  // The cicc whose stub the host compile includes.

  std::vector<std::string> host_options;
  bool asks_the_cpu = false;  // -march=native
  bool device_records_places = false;
  bool device_records_times = false;   // ptxas looks up when each source was written.
  bool device_records_folder = false;  // The working directory, even where every path is absolute.

  // The first of that stage. There is exactly one of cudafe, fatbinary and host.
  const Step& only(Stage stage) const;
};

}  // namespace cuweld::launcher
