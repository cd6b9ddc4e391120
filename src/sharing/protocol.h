// The messages between a launcher and its daemons: cuweld-remote for the shared cache, and
// python/cuweld_ray for the cluster.
//
// The launcher sends a request and awaits its reply, any number of times, and hangs up to cancel
// one. Each is one of the structs below in the encoding of cache/encoding.h, as one message of an
// os::Socket. Both ends are always of one build of cuweld, so there is no version. Settings, and
// with them passwords, reach a daemon only through its environment.
#pragma once

#include <cstdint>
#include <string>
#include <tuple>
#include <vector>

#include "cache/store.h"

namespace cuweld::sharing {

struct ServiceError {
  std::string cause;  // Empty if there is none. It follows the service's name: "is full".
  std::string next_step;

  explicit operator bool() const { return !cause.empty(); }
  static auto fields(auto& self) { return std::tie(self.cause, self.next_step); }
};

struct CacheRequest {
  enum class Kind {
    read,    // That range of each key's value. A read from the start renews its expiry.
    upload,  // The entries. The reply does not wait for the server.
    flush,   // The reply waits until every upload has ended.
  };

  Kind kind = Kind::read;
  std::vector<cache::Key> keys;
  std::uint64_t offset = 0;
  std::uint64_t length = 0;
  std::vector<cache::Packed> entries;

  static auto fields(auto& self) {
    return std::tie(self.kind, self.keys, self.offset, self.length, self.entries);
  }
};

struct Chunk {
  std::uint64_t total_size = 0;  // 0 if there is no such entry.
  std::string bytes;

  static auto fields(auto& self) { return std::tie(self.total_size, self.bytes); }
};

struct CacheReply {
  ServiceError fault;
  ServiceError upload_fault;  // Of any upload that has failed since the last reply to anyone.
  std::vector<Chunk> chunks;

  static auto fields(auto& self) { return std::tie(self.fault, self.upload_fault, self.chunks); }
};

struct ClusterRequest {
  enum class Kind {
    status,  // The rest is empty.
    run,     // The rest is a command and its plan::RemoteStep. The bridge reads its files.
    run_on_every_worker,  // Likewise. The reply is the same as to `status`.
  };

  Kind kind = Kind::status;
  std::vector<std::string> arguments;
  std::vector<std::string> environment;  // NAME=value
  std::string scratch;
  std::string toolkit;
  std::string recorded_directory;
  std::vector<std::string> toolkit_files;
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;

  static auto fields(auto& self) {
    return std::tie(self.kind, self.arguments, self.environment, self.scratch, self.toolkit,
                    self.recorded_directory, self.toolkit_files, self.inputs, self.outputs);
  }
};

struct ClusterReply {
  ServiceError fault;
  bool is_down = false;     // The fault is not that of one worker.
  bool is_stalled = false;  // Ray did not finish a connection, which another bridge may well get.
  int workers = 0;
  int cpus = 0;

  int status = 0;
  std::string out;
  std::string err;
  std::vector<std::string> outputs;  // Their bytes, if the status is 0.

  static auto fields(auto& self) {
    return std::tie(self.fault, self.is_down, self.is_stalled, self.workers, self.cpus, self.status,
                    self.out, self.err, self.outputs);
  }
};

}  // namespace cuweld::sharing
