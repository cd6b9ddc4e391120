// Questions about how a project's own calls are written and where they stand.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "buildlog/log.h"
#include "diagnose/mend.h"
#include "project/project.h"

namespace cuweld::diagnose {

// The project's own call that a CMake message is about, or null.
const project::Call* call_of(const project::Project& project, const buildlog::Message& message);

// One argument of an own call, as a whole.
project::Mention argument_of(const project::Call& call, std::size_t index);

// What the argument of a mention came to.
std::string_view expansion_of(const project::Mention& mention);

// Every execution of the line that a call executes.
std::vector<const project::Call*> executions(const project::Project& project,
                                             const project::Call& call);

bool is_in_function(const project::Call& call);

// The calls of the project's own files that assign a variable.
std::vector<const project::Call*> own_assignments(const project::Project& project,
                                                  std::string_view variable);

// The words that a set(), list() or string() puts into its variable.
std::vector<project::Word> assigned_words(const project::Call& call);

// Whether any script uses a variable for more than to assign it, taken branches or not.
bool is_read(const project::Project& project, std::string_view variable, bool own_scripts_only);

// The find_package() of a package whose results a call can see, or null.
const project::Call* found_before(const project::Project& project, std::string_view package,
                                  const project::Call& call);

// Whether a call is a project() or enable_language() that names CUDA.
bool enables_cuda(const project::Call& call);

// Whether a call fails on a machine that has no toolkit.
bool requires_toolkit(const project::Call& call);

// One of the project's own CMake files that the configure read, or null.
const listfile::File* listfile_at(const project::Project& project,
                                  const std::filesystem::path& path);

// A name for a new variable: `wanted`, with a number if the project's files have that already.
std::string unused_name(const project::Project& project, const std::string& wanted);

// Whether the project has an enable_language(CUDA) in a branch that was not taken.
bool is_cuda_optional(const project::Project& project);

// The outermost block around a command, or else the command.
const listfile::Command& outermost(const listfile::File& file, const listfile::Command& command);

// Rewrites a set() or list(APPEND) of flags as code that builds one string in `variable`. With
// `adding`, what that holds is kept in any case.
Edits as_string(const project::Call& call, std::string_view variable, bool adding);

}  // namespace cuweld::diagnose
