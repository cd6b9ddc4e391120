#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "cache/encoding.h"
#include "launcher/declarations/reader.h"

namespace cuweld::launcher {

// Hashes tokens as they come, in little memory.
class TokenHash {
 public:
  explicit TokenHash(const Declarations& declarations) : declarations_(declarations) {}

  void add_text(std::string_view text) { add_number(os::hash(text).low); }

  // With it go the two things about its place that decide warnings.
  void add(Index token) {
    const Tokens& tokens = declarations_.tokens();
    if (token < region_begin_ || token >= region_end_) {
      const Region& region = tokens.region_of(token);
      region_begin_ = region.first_token;
      region_end_ = &region == &tokens.regions().back() ? no_index : (&region + 1)->first_token;
      const unsigned place = region.hides_warnings                  ? 1
                             : declarations_.is_in_main_file(token) ? 2
                                                                    : 3;
      if (std::exchange(place_, place) != place) add_number(place);
    }
    add_number(tokens.hash(token));
  }

  // Of all so far.
  const os::Digest& digest() {
    digest_ = cache::key_of(digest_, os::hash({reinterpret_cast<const char*>(buffer_.data()),
                                               buffer_.size() * sizeof buffer_[0]}));
    buffer_.clear();
    return digest_;
  }

 private:
  void add_number(std::uint64_t number) {
    buffer_.push_back(number);
    if (buffer_.size() == 8192) digest();
  }

  const Declarations& declarations_;
  std::vector<std::uint64_t> buffer_;
  os::Digest digest_;
  Index region_begin_ = 0;
  Index region_end_ = 0;
  unsigned place_ = 0;
};

}  // namespace cuweld::launcher
