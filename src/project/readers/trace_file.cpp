// The trace is a flat list of commands, each with its call depth. The reader keeps a stack of the
// calls that have not returned, and from it rebuilds callers, variable scopes and directories.
#include "project/readers/read_project.h"

#include <fstream>
#include <nlohmann/json.hpp>

#include "os/text.h"
#include "project/paths.h"
#include "project/run_cmake.h"
#include "project/variables.h"

namespace cuweld::project {
namespace {

namespace fs = std::filesystem;

struct TraceLine {
  std::string command;
  std::vector<std::string> arguments;
  std::string file;
  int line = 0;
  int frame = 0;         // Starts again at 1 in each directory.
  int global_frame = 0;  // Missing before CMake 3.23.
  bool deferred = false;
};

// Fills a TraceLine without building a tree: a large project's trace has millions of lines.
class TraceLineParser : public nlohmann::json_sax<nlohmann::json> {
 public:
  explicit TraceLineParser(TraceLine& line) : line_(line) {}

  bool key(std::string& name) override {
    key_ = name;
    return true;
  }
  bool string(std::string& text) override {
    if (key_ == "args") line_.arguments.push_back(text);
    if (key_ == "cmd") line_.command = os::lower_case(text);
    if (key_ == "file") line_.file = text;
    if (key_ == "defer") line_.deferred = true;
    return true;
  }
  bool number_unsigned(number_unsigned_t number) override {
    if (key_ == "line") line_.line = static_cast<int>(number);
    if (key_ == "frame") line_.frame = static_cast<int>(number);
    if (key_ == "global_frame") line_.global_frame = static_cast<int>(number);
    return true;
  }
  bool null() override { return true; }
  bool boolean(bool /*value*/) override { return true; }
  bool number_integer(number_integer_t /*value*/) override { return true; }
  bool number_float(number_float_t /*value*/, const std::string& /*text*/) override { return true; }
  bool binary(binary_t& /*value*/) override { return true; }
  bool start_object(std::size_t /*size*/) override { return true; }
  bool end_object() override { return true; }
  bool start_array(std::size_t /*size*/) override { return true; }
  bool end_array() override { return true; }
  bool parse_error(std::size_t /*position*/, const std::string& /*token*/,
                   const nlohmann::json::exception& /*error*/) override {
    return false;
  }

 private:
  TraceLine& line_;
  std::string key_;
};

// Whether a call inside one of CMake's modules is worth keeping.
bool affects_model(const Call& call) {
  if (call.command.starts_with("target_") || call.command.starts_with("add_") ||
      os::is_one_of(call.command,
                    {"set_target_properties", "set_property", "set_source_files_properties",
                     "include_directories", "link_libraries", "link_directories", "project",
                     "enable_language", "find_package", "function", "macro"})) {
    return true;
  }
  const std::string variable = Variables::assigned_by(call);
  if (!variable.empty() && call.arguments.back() == "PARENT_SCOPE") return true;
  return os::starts_with_one_of(
      variable, {"CUDA", "CMAKE_CUDA", "CMAKE_CXX_COMPILER", "CMAKE_C_COMPILER",
                 "CMAKE_CXX_STANDARD", "CMAKE_CXX_FLAGS", "CMAKE_BUILD_TYPE", "OpenMP_C"});
}

// Projects carry copies of FindCUDA and of cuweld. No finding should point into those.
bool is_vendored(const fs::path& file, const fs::path& source) {
  if (file.filename() == "FindCUDA.cmake" || file.parent_path().filename() == "FindCUDA") {
    return true;
  }
  for (auto folder = file.parent_path(); folder != source; folder = folder.parent_path()) {
    if (fs::exists(folder / "cuweld-config.cmake")) return true;
  }
  return false;
}

class TraceReader {
 public:
  TraceReader(Trace& trace, fs::path source, fs::path build)
      : trace_(trace), source_(std::move(source)), build_(std::move(build)) {
    top_ = &trace_.add(Directory{
        .script = script((source_ / "CMakeLists.txt").string()),
        .scope = &trace_.add(Scope{}),
    });
  }

  void read(TraceLine line) {
    const int depth = line.global_frame > 0 ? line.global_frame : guess_depth(line);
    while (!stack_.empty() && stack_.back().depth >= depth) stack_.pop_back();
    if (!stack_.empty() && os::is_one_of(stack_.back().call.command, {"try_compile", "try_run"})) {
      return;
    }

    Frame next{.call = {.command = std::move(line.command),
                        .arguments = std::move(line.arguments),
                        .script = script(line.file),
                        .line = line.line,
                        .scope = top_->scope},
               .depth = depth,
               .directory = top_};
    if (const auto known = definitions_.find(next.call.command); known != definitions_.end()) {
      next.call.definition = known->second;
    }
    if (!stack_.empty()) {
      Frame& caller = stack_.back();
      if (!caller.inner_scope) enter(caller, *next.call.script);
      next.call.scope = caller.inner_scope;
      next.directory = caller.inner_directory;
    }
    next.call.directory = next.directory;
    stack_.push_back(std::move(next));

    const Call& call = stack_.back().call;
    if (call.own() || !belongs_to_cmake(*call.script) || affects_model(call)) keep();
  }

 private:
  // A call that has not returned. It is added to the trace once it, or a call inside it, is kept.
  struct Frame {
    Call call;
    int depth = 0;
    Directory* directory = nullptr;
    const Call* kept = nullptr;
    const Scope* inner_scope = nullptr;
    Scope* opened_scope = nullptr;  // Null if it runs in its caller's scope.
    Directory* inner_directory = nullptr;
  };

  // CMake 3.22 restarts the frame count in each directory, so the file names must show where a
  // directory begins and ends.
  int guess_depth(const TraceLine& line) {
    const Script* file = script(line.file);
    if (!stack_.empty() && stack_.back().call.command == "add_subdirectory" && line.frame == 1 &&
        !line.deferred && file != stack_.back().directory->script &&
        file->path().filename() == "CMakeLists.txt") {
      return stack_.back().depth + 1;
    }
    int base = 0;
    for (const Frame& frame : stack_) {
      if (frame.depth == base + line.frame && frame.call.script == file) break;
      if (frame.inner_directory && frame.inner_directory != frame.directory) base = frame.depth;
    }
    return base + line.frame;
  }

  void enter(Frame& caller, const Script& inner) {
    caller.inner_directory = caller.directory;
    caller.inner_scope = caller.call.scope;
    const Call* definition = caller.call.definition;
    const bool is_function = definition && definition->command == "function";
    const bool is_directory = !definition && inner.path().filename() == "CMakeLists.txt" &&
                              caller.call.command != "include" && &inner != caller.call.script;
    if (!is_function && !is_directory) return;
    caller.inner_scope = caller.opened_scope = &trace_.add(Scope{caller.call.scope, caller.kept});
    if (!is_directory) return;
    keep();
    caller.inner_directory = &trace_.add(Directory{
        .script = &inner,
        .parent = caller.directory,
        .added_by = caller.kept,
        .scope = caller.inner_scope,
    });
  }

  void keep() {
    const Call* caller = nullptr;
    for (Frame& frame : stack_) {
      if (!frame.kept) {
        frame.call.caller = caller;
        const Call& call = trace_.add(frame.call);
        frame.kept = &call;
        frame.directory->last_call = &call;
        if (frame.opened_scope) frame.opened_scope->opened_by = &call;
        if (os::is_one_of(call.command, {"function", "macro"}) && !call.arguments.empty()) {
          definitions_[os::lower_case(call.arguments.front())] = &call;
        }
      }
      caller = frame.kept;
    }
  }

  // Whether it is one of CMake's modules, or a file in which CMake stores what it detected.
  static bool belongs_to_cmake(const Script& script) {
    const std::string path = script.path().generic_string();
    return os::contains(path, "/Modules/") || os::contains(path, "/CMakeFiles/");
  }

  const Script* script(const std::string& file) {
    const auto found = trace_.scripts().find(file);
    if (found != trace_.scripts().end()) return &found->second;
    const fs::path path = fs::path(file).lexically_normal();
    const bool own = is_project_file(path, source_, build_) && !file.ends_with(":EVAL") &&
                     !is_vendored(path, source_);
    return &trace_.add(file, Script(path, own));
  }

  Trace& trace_;
  fs::path source_;
  fs::path build_;
  Directory* top_ = nullptr;
  std::vector<Frame> stack_;
  std::map<std::string, const Call*> definitions_;
};

}  // namespace

Trace read_trace(const fs::path& source, const fs::path& build) {
  Trace trace;
  TraceReader reader(trace, source, build);
  std::ifstream lines(trace_file(build));
  for (std::string text; std::getline(lines, text);) {
    TraceLine line;
    TraceLineParser parser(line);
    if (nlohmann::json::sax_parse(text, &parser) && !line.command.empty()) {
      reader.read(std::move(line));
    }
  }
  return trace;
}

}  // namespace cuweld::project
