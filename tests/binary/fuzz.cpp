// The readers' libFuzzer target. The unit tests feed it too, which keeps it building.

#include "binary/fuzz.h"

#include "binary/archive.h"
#include "binary/bytes.h"
#include "binary/gpu_support.h"
#include "binary/symbols.h"

namespace cuweld::binary {

void read_everything(std::string_view bytes) {
  // A thin archive would send the reader to whatever files it names.
  if (is_thin_archive(bytes)) {
    with_file_name("input", [&] { archive_members(bytes); });
    return;
  }
  const Binary file(bytes, "input");
  file.device_linked();
  file.runtime();
  file.host_symbols();
  file.data_fatbins();
  std::vector<const Image*> images;
  for (const Module& module : file.modules()) {
    for (const Image& image : module.images) {
      if (image.readable()) images.push_back(&image);
    }
  }
  read_contents(file, images, [](std::size_t, const ImageContents& contents) {
    for (const DeviceSymbol& symbol : contents.symbols) demangle(symbol.name);
  });
  missing_device_symbols(file, device_symbols(file));
  supported_gpus(file).text();
  const arch::Gpu gpu = {{90}, "", arch::Version{8, 0}, arch::Version{12, 0}};
  describe_failure(file, gpu, runs_on(file, gpu));
}

}  // namespace cuweld::binary

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    cuweld::binary::read_everything({reinterpret_cast<const char*>(data), size});
  } catch (const cuweld::os::Error&) {  // NOLINT(bugprone-empty-catch): bad input is expected.
  }
  return 0;
}
