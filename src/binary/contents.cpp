#include "binary/contents.h"

#include <algorithm>
#include <mutex>

#include "binary/bytes.h"
#include "binary/cubin.h"
#include "binary/fatbin.h"
#include "binary/ptx.h"
#include "os/capacity.h"

namespace cuweld::binary {
namespace {

// Uses every core, if there is enough work and the decompression buffers fit in the budget.
std::size_t worker_count(std::span<const Image* const> images) {
  constexpr std::uint64_t buffer_budget = 128 << 20;
  constexpr std::uint64_t work_per_thread = 4 << 20;
  std::uint64_t largest = 1;
  std::uint64_t total = 0;
  for (const Image* image : images) {
    total += image->size;
    if (image->compression != Compression::none) largest = std::max(largest, image->size);
  }
  const std::uint64_t useful = std::min(buffer_budget / largest, total / work_per_thread);
  return useful < 2 ? 1 : std::min<std::uint64_t>(useful, os::usable_cores());
}

}  // namespace

void read_contents(const Binary& binary, std::span<const Image* const> images,
                   const std::function<void(std::size_t, ImageContents)>& take) {
  std::mutex mutex;
  const auto read_one = [&](std::size_t index, Decompressor& decompressor) {
    const std::string_view bytes = decompressor.decompress(*images[index]);
    ImageContents contents =
        images[index]->code == Code::sass ? read_cubin(bytes) : read_ptx(bytes);
    const std::lock_guard lock(mutex);
    take(index, std::move(contents));
  };
  with_file_name(binary.path().string(),
                 [&] { decompress_in_parallel(images.size(), worker_count(images), read_one); });
}

std::vector<const Image*> images_with_symbols(const Module& module) {
  std::vector<const Image*> images;
  for (const Code code : {Code::sass, Code::ptx}) {
    for (const Image& image : module.images) {
      if (image.code == code && image.readable()) images.push_back(&image);
    }
    if (!images.empty()) break;
  }
  return images;
}

}  // namespace cuweld::binary
