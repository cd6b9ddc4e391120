// Device code as the driver sees it: modules, each with an image for every architecture.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "arch/architecture.h"
#include "arch/version.h"

namespace cuweld::binary {

enum class Code {
  sass,  // Machine code: a cubin.
  ptx,   // Assembly, which the driver or a device link compiles.
  lto,   // NVVM IR, which only a device link compiles.
};

enum class Compression { none, lz4, zstd };

// A module's code for one architecture. Its views point into the Binary that it came from.
struct Image {
  Code code = Code::sass;
  arch::Architecture architecture;
  arch::Version version;  // The format's version. For PTX, the ISA that a driver must support.
  Compression compression = Compression::none;
  bool obfuscated = false;
  std::uint64_t size = 0;    // After decompression.
  std::string_view stored;   // The bytes in the file, which may be compressed.
  std::string_view source;   // The source file's name, which only debug builds record.
  std::string_view options;  // The compile flags for PTX or LTO code: "-ftz=0 -fmad=1".
  std::size_t module = 0;    // The index of its module in Binary::modules().

  // Whether its symbols can be read. Those of LTO code cannot.
  bool readable() const { return code != Code::lto && !obfuscated; }

  // Returns "sm_90", "compute_90" or "lto_90".
  std::string target() const {
    if (code == Code::lto) return "lto_" + architecture.text();
    return code == Code::sass ? architecture.real_name() : architecture.virtual_name();
  }
};

enum class Linkage {
  whole_program,  // One source file compiled without -rdc.
  relocatable,    // One source file compiled with -rdc, which needs a device link.
  linked,         // The output of a device link.
};

// One fatbin: the same device code for several architectures, of which the driver loads one.
struct Module {
  Linkage linkage = Linkage::whole_program;
  std::vector<Image> images;
  std::string member;  // The archive member that holds it, if any.

  // For a relocatable module, the <id> of __cudaRegisterLinkedBinary<id>, where it is recorded.
  std::string_view id;

  // For a relocatable module, the device links in the same file that it was an input of, as indices
  // into Binary::modules(). If there are none, it still needs a device link.
  std::vector<std::size_t> links;
};

}  // namespace cuweld::binary
