// Which headers a compile includes, and which of the toolkit's headers it cannot find.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "diagnose/context.h"

namespace cuweld::diagnose {

// The #if lines around an offset, outermost first, apart from an include guard.
std::vector<std::string> conditions_at(const SourceText& source, std::size_t offset);

// A compile's source, and the project's files that it includes outside any #if.
std::vector<const SourceText*> always_read_by(const Context& context, const Compile& compile);

// A toolkit header that a C or C++ file includes, but that is not on its include path.
struct HeaderNotOnPath {
  const Compile* compile = nullptr;
  std::string name;
  fs::path file;  // Where the toolkit has it.
  Place included_at;
  Messages errors;
  // The system directory, if any, in which this machine happens to have a copy. The compile then
  // succeeds here, and fails on other machines.
  fs::path system_directory;
};

// Those that the build reported as missing, and those that reading the sources predicts.
std::vector<HeaderNotOnPath> headers_not_on_path(const Context& context);

// Whether a file is in include/cccl, to which CUDA 13 moved Thrust, CUB and libcu++.
bool is_in_cccl_directory(const fs::path& file);

}  // namespace cuweld::diagnose
