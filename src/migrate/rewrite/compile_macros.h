// Parses the calls of cuda_add_library() and the other macros of FindCUDA that compile sources.
#pragma once

#include <string>
#include <vector>

#include "migrate/listfiles/index.h"
#include "project/project.h"

namespace cuweld::migrate {

struct CompileMacro {
  enum class Kind {
    add_library,
    add_executable,
    compile,       // cuda_compile()
    wrap_srcs,     // cuda_wrap_srcs() with the format OBJ
    device_files,  // Any call that makes PTX, cubin or fatbin files.
  };

  // The arguments after OPTIONS, or after the name of a build type that follows it.
  struct Options {
    std::string build_type;  // "Release", or an empty string for all.
    Arguments arguments;
  };

  Kind kind = Kind::add_library;
  const Statement* statement = nullptr;
  const listfile::Argument* target = nullptr;  // Null for cuda_compile() and its variants.
  const listfile::Argument* result = nullptr;  // The variable that receives the generated files.
  std::string format;                          // For device files: "ptx", "cubin" or "fatbin".
  Arguments sources;
  Arguments keywords;  // STATIC, WIN32 and the like, which FindCUDA accepts in any position.
  std::vector<Options> options;
  Arguments option_arguments;  // Those of `options`, and the keywords that introduce them.
  bool has_options_in_variable = false;  // A variable among the sources may contain OPTIONS.

  std::vector<const project::Compile*> compiles;
  std::vector<const project::Target*> targets;  // Those that it created or that use its objects.

  bool creates_target() const { return kind == Kind::add_library || kind == Kind::add_executable; }
  bool makes_objects() const { return kind != Kind::device_files; }
};

std::vector<CompileMacro> find_compile_macros(const ListfileIndex& index,
                                              const project::Project& project);

inline bool is_cu_file(const listfile::Argument* source) { return source->text.ends_with(".cu"); }

// Whether a file is compiled by CMake's CUDA language, and not by FindCUDA or a custom command.
inline bool is_native_cuda(const project::Compile& compile) {
  return compile.is_cuda() && !compile.custom;
}

// The build types that FindCUDA always knows.
const std::vector<std::string>& standard_build_types();

// The standard build types, the traced one, and those that the project sets flags for.
std::vector<std::string> find_build_types(const ListfileIndex& index,
                                          const project::Project& project);

// Returns "_RELEASE" for "Release", and an empty string for an empty one.
std::string variable_suffix(const std::string& build_type);

}  // namespace cuweld::migrate
