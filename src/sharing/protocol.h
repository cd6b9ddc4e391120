// What a launcher and its helpers say to each other: cuweld-remote for the shared cache, and
// python/cuweld_ray for the cluster.
//
// The launcher sends a request and awaits its reply, any number of times, and hangs up to cancel
// one. Each is one of the structs below in the encoding of cache/record.h, as one message of an
// os::Socket. Both ends are always of one build of cuweld, so there is no version. Settings, and
// with them passwords, reach a helper only through its environment.
#pragma once

#include <cstdint>
#include <string>
#include <tuple>
#include <vector>

#include "cache/store.h"

namespace cuweld::sharing {

struct Fault {
  std::string cause;  // Empty if there is none. It follows the service's name: "is full".
  std::string cure;

  explicit operator bool() const { return !cause.empty(); }
  static auto fields(auto& self) { return std::tie(self.cause, self.cure); }
};

struct CacheRequest {
  enum class Verb {
    read,    // That range of each key's value. A read from the start renews its expiry.
    upload,  // The entries. The reply does not wait for the server.
    flush,   // The reply waits until every upload has ended.
  };

  Verb verb = Verb::read;
  std::vector<cache::Key> keys;
  std::uint64_t offset = 0;
  std::uint64_t length = 0;
  std::vector<cache::Packed> entries;

  static auto fields(auto& self) {
    return std::tie(self.verb, self.keys, self.offset, self.length, self.entries);
  }
};

struct Piece {
  std::uint64_t whole_size = 0;  // 0 if there is no such entry.
  std::string bytes;

  static auto fields(auto& self) { return std::tie(self.whole_size, self.bytes); }
};

struct CacheReply {
  Fault fault;
  Fault upload_fault;  // Of any upload that has failed since the last reply to anyone.
  std::vector<Piece> pieces;

  static auto fields(auto& self) { return std::tie(self.fault, self.upload_fault, self.pieces); }
};

struct ClusterRequest {
  enum class Verb {
    status,  // The rest is empty.
    run,     // The rest is a plan::RemoteStep. The bridge reads its files.
    survey,  // Likewise, on every worker. The reply is that to `status`.
  };

  Verb verb = Verb::status;
  std::vector<std::string> arguments;
  std::vector<std::string> environment;  // NAME=value
  std::string scratch;
  std::string toolkit;
  std::string recorded_directory;
  std::vector<std::string> toolkit_files;
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;

  static auto fields(auto& self) {
    return std::tie(self.verb, self.arguments, self.environment, self.scratch, self.toolkit,
                    self.recorded_directory, self.toolkit_files, self.inputs, self.outputs);
  }
};

struct ClusterReply {
  Fault fault;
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
