// Reads a build directory, after a traced configure, into the model of project.h.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "project/project.h"

namespace cuweld::project {

// Runs every reader. It asks Ninja for the commands, and nvcc for what the configure did not learn
// about the toolkit. It builds nothing, and opens no binary.
Project read_project(CMakeRun run);

// Reads what is known even after a failed configure: the cache, the trace and the messages. It runs
// no program.
ProjectData read_configure(CMakeRun run);

// Reads CMakeCache.txt. The result is empty if the directory was never configured.
Cache read_cache(const std::filesystem::path& build);

// Reads the trace (--trace-format=json-v1) that a traced configure left in `build`. Of the calls in
// CMake's own modules it keeps those that define targets or set CUDA's variables. It drops all
// calls inside try_compile(), and skips damaged lines.
Trace read_trace(const std::filesystem::path& source, const std::filesystem::path& build);

// Creates the model's targets by replaying add_library(), target_*(), set_property() and similar
// commands from the trace. Unlike the File API, this needs no successful configure, and it knows
// which argument each value came from.
void replay_target_commands(ProjectData& data);

// The text of a JSON compilation database. Ninja is asked for one that has every command. For other
// generators it is compile_commands.json, which has only the compiles.
std::string compilation_database(const ProjectData& data);

// Adds to the model the File API's codemodel, and the commands from `database` and from the files
// beside the Makefiles. After a build it also marks the outputs that were made. It runs no program.
void read_build_commands(ProjectData& data, const std::string& database);

// FindCUDA compiles each file by running a script that it generates. If a step runs such a script,
// this returns the nvcc command that the script would run.
std::optional<Compile> read_findcuda_script(const Step& step);

}  // namespace cuweld::project
