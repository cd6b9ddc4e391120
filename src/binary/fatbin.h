// Fatbins, the containers that hold the images of one module, and their compression.
#pragma once

#include <functional>
#include <memory>
#include <string_view>
#include <vector>

#include "binary/module.h"

struct ZSTD_DCtx_s;

namespace cuweld::binary {

struct Fatbin {
  const char* start = nullptr;
  std::vector<Image> images;
};

bool is_fatbin(std::string_view bytes);

// Reads the headers of consecutive fatbins, which a linker may have padded with zeros.
std::vector<Fatbin> read_fatbins(std::string_view bytes);

// Finds fatbins anywhere in other data. Only the first image header of each is checked.
std::vector<std::string_view> search_for_fatbins(std::string_view bytes);

// Decompresses images into a buffer that it reuses.
class Decompressor {
 public:
  // The result is valid until the next call.
  std::string_view decompress(const Image& image);

 private:
  struct FreeContext {
    void operator()(ZSTD_DCtx_s* context) const;
  };

  char* reserve(std::size_t size);
  bool decompress_lz4(const Image& image);
  bool decompress_zstd(const Image& image);

  std::unique_ptr<char[]> buffer_;
  std::size_t capacity_ = 0;
  std::unique_ptr<ZSTD_DCtx_s, FreeContext> zstd_;
};

// Calls `work` with each index below `count`, on up to `threads` threads including the caller's.
// Each thread has its own Decompressor. An exception from `work` reaches the caller.
void decompress_in_parallel(std::size_t count, std::size_t threads,
                            const std::function<void(std::size_t, Decompressor&)>& work);

}  // namespace cuweld::binary
