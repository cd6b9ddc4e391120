// What `cuweld cache why` knows: each file's last compile, and what had changed before it.
//
// The local cache has one small entry for each file, with its last compile to each of a few
// outputs. A compile's dependencies are an entry of their own, which equal compiles share. So a hit
// on what was compiled before writes little, and the same hit again writes nothing.
#pragma once

#include <string>
#include <vector>

#include "launcher/log/record.h"

namespace cuweld::launcher {

struct PastCompile {
  std::string output;
  Outcome outcome = Outcome::failed;
  std::string reason;
  std::string obstacle;
  std::string linked_as_one;
  cache::Key dependencies;

  bool operator==(const PastCompile&) const = default;
  static auto fields(auto& self) {
    return std::tie(self.output, self.outcome, self.reason, self.obstacle, self.linked_as_one,
                    self.dependencies);
  }
};

// A reason is a list of causes, joined by this.
constexpr std::string_view cause_separator = "; ";

// Gives a miss its reason, and adds the entries that remember this compile to `entries`.
void explain_and_remember(Record& record, const cache::Store& store,
                          std::vector<cache::Packed>& entries);

// Newest first.
std::vector<PastCompile> history_of(const std::string& file, const cache::Store& store);

}  // namespace cuweld::launcher
