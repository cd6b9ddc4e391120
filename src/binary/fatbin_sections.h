// Finds the device code that nvcc or Clang has put into the sections of a host file.
#pragma once

#include <string_view>
#include <vector>

#include "binary/host_file.h"
#include "binary/module.h"

namespace cuweld::binary {

// Device links in one host file, and the module ids of their inputs.
struct DeviceLinkIds {
  std::vector<std::size_t> links;  // Module indices. There is one, unless the ids are ambiguous.
  std::vector<std::string_view> ids;
};

struct FatbinSections {
  std::vector<Module> modules;  // Their `links` are not set, as those may be in other members.
  std::vector<DeviceLinkIds> device_links;
  std::vector<std::string_view> sections;  // The sections that hold the modules, in file order.
  bool registers_modules = false;  // Whether it registers any with the runtime at load time.
  bool hidden_by_host_lto = false;
};

FatbinSections read_fatbin_sections(const HostFile& file);

// Whether the bytes are a CUDA file that Clang compiled with -flto.
bool is_cuda_bitcode(std::string_view bytes);

}  // namespace cuweld::binary
