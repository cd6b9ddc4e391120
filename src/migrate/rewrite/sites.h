// The statements that have FindCUDA compile something.
#pragma once

#include <string>
#include <vector>

#include "migrate/rewrite/survey.h"
#include "project/project.h"

namespace cuweld::migrate {

using Arguments = std::vector<const listfile::Argument*>;

struct Site {
  enum class Kind {
    library,     // cuda_add_library()
    executable,  // cuda_add_executable()
    objects,     // cuda_compile()
    wrapped,     // cuda_wrap_srcs() for objects
    modules,     // PTX, cubins or fatbins
  };

  // What follows OPTIONS, or a configuration's name after it.
  struct Options {
    std::string configuration;  // "Release", or empty for all.
    Arguments arguments;
  };

  Kind kind = Kind::library;
  const Statement* statement = nullptr;
  const listfile::Argument* target = nullptr;  // Null for cuda_compile() and its kin.
  const listfile::Argument* result = nullptr;  // The variable that gets the generated files.
  std::string format;                          // For modules: "ptx", "cubin" or "fatbin".
  Arguments sources;
  Arguments keywords;  // STATIC, WIN32 and the like, which FindCUDA takes anywhere.
  std::vector<Options> options;
  Arguments option_keywords;
  bool has_hidden_options = false;  // OPTIONS came out of a variable, or may.

  std::vector<const project::Compile*> compiles;
  std::vector<const project::Target*> targets;  // Those that it made, or that hold its objects.

  bool makes_target() const { return kind == Kind::library || kind == Kind::executable; }
};

std::vector<Site> find_sites(const Survey& survey, const project::Project& project);

// The configurations that FindCUDA always knows, as CMake spells them.
const std::vector<std::string>& standard_configurations();

// Those, and the ones that the project has flags for.
std::vector<std::string> find_configurations(const Survey& survey, const project::Project& project);

// "_RELEASE" for "Release", and nothing for nothing.
std::string suffix_of(const std::string& configuration);

}  // namespace cuweld::migrate
