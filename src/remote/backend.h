// Where the shared cache keeps its entries. docs/sharing.md gives both formats.
#pragma once

#include <memory>
#include <vector>

#include "sharing/protocol.h"
#include "sharing/settings.h"

namespace cuweld::remote {

// Any number of threads may call a backend at once. It throws sharing::ServiceError. It needs no
// timeout of its own, as the launcher stops waiting in time.
class Backend {
 public:
  virtual ~Backend() = default;

  // For each key, that range of the entry's bytes.
  virtual std::vector<sharing::Chunk> read(const std::vector<cache::Key>& keys,
                                           std::uint64_t offset, std::uint64_t length) = 0;
  virtual void write(const cache::Packed& entry) = 0;
};

std::unique_ptr<Backend> open_valkey(const sharing::CacheSettings& settings);
std::unique_ptr<Backend> open_folder(const sharing::CacheSettings& settings);

}  // namespace cuweld::remote
