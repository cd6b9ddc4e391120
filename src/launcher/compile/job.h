// What a compile is asked for, and what it makes.
#pragma once

#include <cstdint>
#include <string>
#include <tuple>
#include <vector>

#include "cache/record.h"
#include "launcher/compile/roots.h"
#include "nvcc/compile_command.h"
#include "os/process.h"

namespace cuweld::launcher {

// In every key. Raise it when a change would make an entry that is already stored mean something
// else.
constexpr int key_version = 4;

struct Job {
  // The first word is nvcc's path. Throws UnsupportedCommand unless it is a compile that is
  // understood.
  explicit Job(const std::vector<std::string>& words);

  std::vector<std::string> nvcc;
  nvcc::CompileCommand command;
  Roots roots = Roots::here();

  std::vector<std::string> settings;

  // The variables of the locale, which shows in diagnostics alone.
  std::vector<std::string> locale;

  // The command as nvcc itself is to run it, with its temporary files in that folder.
  os::Command plain_command(const std::string& temporary) const;

  // What an object depends on if it holds those folders' paths.
  cache::Key place(Anchors anchors = anchor::all) const;

  cache::Key key_of_source_path() const;
  cache::Key key_of_object_path() const;
};

// The environment variables that any of the tools reads, with portable paths in their lists.
std::vector<std::string> tool_settings(const Roots& roots);

cache::Key key_of_working_folder();

struct Diagnostics {
  std::string out;
  std::string err;

  bool empty() const { return out.empty() && err.empty(); }
  static auto fields(auto& self) { return std::tie(self.out, self.err); }
};

struct Header {
  std::string path;
  bool is_system = false;

  static auto fields(auto& self) { return std::tie(self.path, self.is_system); }
};

// The name that nvcc gives an object's private symbols, and what it takes to give it another.
struct ModuleId {
  std::string text;
  bool is_renamable = false;

  // If the device code holds the id: the entry with its images.
  cache::Key images;

  // If no linker sees the id: the path of the object, which may keep a random one when made again.
  cache::Key kept_by;

  static auto fields(auto& self) {
    return std::tie(self.text, self.is_renamable, self.images, self.kept_by);
  }
};

struct Product {
  int status = 0;
  std::string object;        // Its bytes.
  bool is_in_place = false;  // A wrapper wrote it, and may have done more to the file.
  Diagnostics said;
  std::vector<Header> headers;  // In the order of the dependency file.
  ModuleId module_id;
  std::int64_t cost = 0;  // The microseconds that its steps take, one after another.
};

}  // namespace cuweld::launcher
