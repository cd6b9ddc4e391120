#pragma once

#include <numeric>
#include <vector>

#include "symbols/inputs.h"

namespace cuweld::symbols {

// Union-find over the numbers below `count`. The lowest number of a set represents it.
class DisjointSets {
 public:
  explicit DisjointSets(std::size_t count) : parents_(count) {
    std::iota(parents_.begin(), parents_.end(), 0);
  }

  Index find(Index number) {
    while (parents_[number] != number) number = parents_[number] = parents_[parents_[number]];
    return number;
  }

  // Returns whether the two were in different sets.
  bool join(Index one, Index other) {
    one = find(one);
    other = find(other);
    parents_[std::max(one, other)] = std::min(one, other);
    return one != other;
  }

  // Returns the sets in the order of their lowest numbers.
  std::vector<std::vector<Index>> list() {
    std::vector<std::vector<Index>> sets(parents_.size());
    for (Index number = 0; number < sets.size(); ++number) sets[find(number)].push_back(number);
    std::erase_if(sets, [](const auto& set) { return set.empty(); });
    return sets;
  }

 private:
  std::vector<Index> parents_;
};

}  // namespace cuweld::symbols
