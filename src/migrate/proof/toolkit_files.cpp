#include "migrate/proof/toolkit_files.h"

#include "os/text.h"

namespace cuweld::migrate {
namespace {

// include/cccl and lib/stubs count as parts of their parent directories.
std::filesystem::path main_directory(const std::filesystem::path& directory) {
  const bool is_part = os::is_one_of(directory.filename().string(), {"cccl", "stubs"});
  return is_part ? directory.parent_path() : directory;
}

}  // namespace

std::string library_name(std::string_view library) {
  if (library.starts_with("-l")) return std::string(library.substr(2));
  std::string name = std::filesystem::path(library).filename().string();
  name.resize(name.ends_with(".a") ? name.size() - 2 : std::min(name.rfind(".so"), name.size()));
  return name.starts_with("lib") ? name.substr(3) : name;
}

bool is_toolkit_library(std::string_view name) {
  return name == "cuda" ||
         os::starts_with_one_of(
             name, {"cublas", "cudadevrt", "cudart", "cufft", "culibos", "cupti", "curand",
                    "cusolver", "cusparse", "npp", "nvJitLink", "nvjpeg", "nvrtc", "nvToolsExt"});
}

bool is_runtime_dependency(std::string_view name) {
  return os::is_one_of(name, {"dl", "pthread", "rt"});
}

bool is_toolkit_directory(const std::filesystem::path& directory) {
  std::error_code ignored;
  return std::filesystem::exists(main_directory(directory) / "cuda_runtime.h", ignored) ||
         std::filesystem::exists(main_directory(directory) / "libcudart_static.a", ignored);
}

bool FoundToolkit::is_in(const std::filesystem::path& directory) const {
  return std::ranges::any_of(files, [&](const std::filesystem::path& file) {
    std::error_code missing;
    return std::filesystem::equivalent(main_directory(directory) / file.filename(), file, missing);
  });
}

FoundToolkit toolkit_found_by_findcuda(const project::Project& project) {
  FoundToolkit toolkit;
  for (const auto& [variable, entry] : project.cache()) {
    if (variable == "CUDA_TOOLKIT_INCLUDE")
      toolkit.files.emplace_back(entry.value + "/cuda_runtime.h");
    if (!variable.starts_with("CUDA_") || !variable.ends_with("_LIBRARY")) continue;
    // libcuda is the driver, which belongs to no toolkit.
    const std::string name = library_name(entry.value);
    if (is_toolkit_library(name) && name != "cuda") toolkit.files.emplace_back(entry.value);
  }
  return toolkit;
}

}  // namespace cuweld::migrate
