#include "project/recording.h"

#include <algorithm>
#include <fstream>
#include <nlohmann/json.hpp>
#include <optional>

#include "os/environment.h"
#include "os/files.h"
#include "os/text.h"

namespace cuweld::project {

namespace fs = std::filesystem;

namespace {

// A script, since CMake warns of each -D that it does not read. A trace turns on each policy's
// optional warning, which -Werror=dev makes an error, and CMake's manual does not list them all.
constexpr std::string_view initial_cache = R"cmake(
set(CMAKE_EXPORT_COMPILE_COMMANDS ON CACHE BOOL "Write compile_commands.json" FORCE)
foreach(_cuweld_number RANGE 10000 19999)
  string(SUBSTRING ${_cuweld_number} 1 4 _cuweld_digits)
  if(NOT POLICY CMP${_cuweld_digits})
    break()
  elseif(NOT DEFINED CMAKE_POLICY_WARNING_CMP${_cuweld_digits})
    set(CMAKE_POLICY_WARNING_CMP${_cuweld_digits} OFF CACHE INTERNAL "")
  endif()
endforeach()
)cmake";

// A line of CMake's without its notices of the trace and of cuweld's scripts, if anything is left.
std::optional<std::string_view> without_notices(std::string_view line) {
  if (line.starts_with("loading initial cache file") && os::contains(line, "/.cuweld/")) {
    return std::nullopt;
  }
  // A notice may follow an error on its line.
  const std::size_t notice =
      std::min({line.find("Running with expanded trace"), line.find("Put cmake in trace mode"),
                line.find("Trace will be written")});
  if (notice == 0) return std::nullopt;
  return line.substr(0, notice);
}

os::Command recorded(os::Command configure, const fs::path& build) {
  const fs::path queries = build / ".cmake/api/v1/query/client-cuweld";
  fs::create_directories(queries);
  os::write_file(queries / "codemodel-v2", "");
  os::write_file(queries / "cmakeFiles-v1", "");
  const fs::path trace = fs::absolute(trace_file(build));
  const fs::path script = trace.parent_path() / "recording.cmake";
  fs::create_directories(trace.parent_path());
  os::write_file(script, initial_cache);

  configure.arguments.insert(configure.arguments.end(),
                             {"--trace-expand", "--trace-format=json-v1",
                              "--trace-redirect=" + trace.string(), "-C" + script.string()});
  if (!os::environment("cuweld_DIR")) {
    configure.environment.try_emplace("cuweld_DIR", package_folder().string());
  }
  return configure;
}

// The File API's answer to one of our queries. Empty if there is none, or it is damaged.
nlohmann::json reply_to(const std::string& query, const fs::path& build) {
  const auto read = [](const fs::path& file) {
    const auto content = nlohmann::json::parse(std::ifstream(file), nullptr, false);
    return content.is_object() ? content : nlohmann::json::object();
  };
  const fs::path index = newest_reply(build);
  const nlohmann::json::json_pointer place("/reply/client-cuweld/" + query + "/jsonFile");
  const std::string name = read(index).value(place, "");
  return name.empty() ? nlohmann::json::object() : read(index.parent_path() / name);
}

}  // namespace

os::Outcome run_recorded(os::Command configure, const fs::path& build,
                         const os::LineHandler& on_line) {
  fs::remove(trace_file(build));
  std::string output;
  const os::Outcome outcome =
      os::run(recorded(std::move(configure), build), [&](std::string_view line) {
        const auto news = without_notices(line);
        if (!news) return;
        output.append(*news).push_back('\n');
        if (on_line) on_line(*news);
      });
  return {outcome.status, std::move(output)};
}

bool reached_project(const fs::path& build) {
  std::ifstream lines(trace_file(build));
  for (std::string line; std::getline(lines, line);) {
    if (os::contains(line, "CMakeLists.txt")) return true;
  }
  return false;
}

std::vector<fs::path> configure_inputs(const fs::path& build) {
  nlohmann::json reply = reply_to("cmakeFiles-v1", build);
  std::vector<fs::path> files;
  for (const nlohmann::json& input : reply["inputs"]) {
    files.push_back(fs::path(reply["paths"].value("source", "")) / input.value("path", ""));
  }
  return files;
}

std::vector<std::string> generated_configurations(const fs::path& build) {
  nlohmann::json reply = reply_to("codemodel-v2", build);
  std::vector<std::string> names;
  for (const nlohmann::json& each : reply["configurations"])
    names.push_back(each.value("name", ""));
  return names;
}

fs::path package_folder() {
  return os::this_program().parent_path().parent_path() / "share/cuweld/cmake";
}

fs::path trace_file(const fs::path& build) { return build / ".cuweld/trace.json"; }

fs::path newest_reply(const fs::path& build) {
  fs::path newest;
  std::error_code missing;
  for (const auto& entry : fs::directory_iterator(build / ".cmake/api/v1/reply", missing)) {
    if (entry.path().filename().string().starts_with("index-")) {
      newest = std::max(newest, entry.path());
    }
  }
  return newest;
}

}  // namespace cuweld::project
