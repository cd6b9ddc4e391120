// What the passes of a rewrite share.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "migrate/proof/settings.h"
#include "migrate/rewrite/editor.h"
#include "migrate/rewrite/flow.h"
#include "migrate/rewrite/sites.h"
#include "migrate/rewrite/survey.h"

namespace cuweld::migrate {

// The project as it was.
struct Original {
  const project::Project& project;
  const Survey& survey;
  const ControlFlow& flow;
  const Snapshot& commands;
  bool toolkit_is_given = false;  // The command line says where it is.
  bool host_compiler_is_given = false;
};

// Plainer ways to write a migration, for when the one that reads best changes the build.
struct Choices {
  bool flags_for_each_target = false;     // And not in CMAKE_CUDA_FLAGS or for the directory.
  bool silence_dormant_settings = false;  // Those of native CUDA, which FindCUDA ignored.
  bool keep_policies = false;             // Those that CMake 4 still has.
  bool keep_oldest_policies = false;      // All of them.
};

// Where the language is enabled.
struct Enabling {
  Visits places;
  const Statement* moved_before = nullptr;  // Null if it is beside find_package(CUDA).
  std::string condition;                    // Of an if() around it, or empty.
  bool is_optional = false;
  bool finds_toolkit = false;
};

struct Job : Original {
  explicit Job(const Original& original) : Original(original) {}

  Choices choices;
  std::vector<Site> sites;
  std::vector<std::string> configurations;  // CMake's four, and the project's own.
  Editor editor;

  // What earlier passes have decided, for later ones.
  Enabling enabling;
  Code before_enabling;
  Code after_enabling;
  Code after_finding;
  Code without_compiler;
  std::string runtime = "CUDA::cudart_static";
  std::string link_keyword;               // With a space after it, or empty.
  std::string flag_list;                  // The list that targets take their flags from, if any.
  bool flags_name_standard = false;       // -std= has become CMAKE_CUDA_STANDARD.
  bool flags_keep_architectures = false;  // Some have not become CMAKE_CUDA_ARCHITECTURES.
  bool defines_nvcc_for_each_target = false;
  bool sites_set_language = false;  // Of the files that have CUDA_SOURCE_PROPERTY_FORMAT.
  Code properties;                  // "NAME value", for each site's target.

  // A variable's value as a call saw it. Empty if it had none.
  std::string value(const project::Call& call, std::string_view variable) const;
  bool is_on(const project::Call& call, std::string_view variable) const;

  // The runs of the sites that make objects, in order.
  std::vector<const project::Call*> object_runs() const;

  Statements site_statements() const;
  Visits object_visits() const;

  bool compiles_objects() const;
  bool has_native_compiles() const;
  bool may_compile_natively() const;  // In any configuration.

  // Whether CMAKE_CUDA_ARCHITECTURES has a meaning in the project already.
  bool needs_architectures_for_each_target() const;

  // A setting of one of FindCUDA's compiles. Empty if it has none.
  std::string setting(const project::Compile& compile, const Key& key) const;
};

}  // namespace cuweld::migrate
