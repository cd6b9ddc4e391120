#include "cache/encoding.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "cache/settings.h"

namespace cuweld::cache {
namespace {

struct Sample {
  std::string name;
  std::vector<std::string> lines;
  std::int64_t number = 0;

  bool operator==(const Sample&) const = default;
  static auto fields(auto& self) { return std::tie(self.name, self.lines, self.number); }
};

RC_GTEST_PROP(Record, ComesBackWholeOrNotAtAll,
              (const std::string& name, const std::vector<std::string>& lines,
               std::int64_t number)) {
  const Sample sample{name, lines, number};
  const std::string bytes = encode(sample);
  RC_ASSERT(decode<Sample>(bytes) == sample);
  RC_ASSERT(!decode<Sample>(bytes + 'x'));
  RC_ASSERT(!decode<Sample>(bytes.substr(0, *rc::gen::inRange<std::size_t>(0, bytes.size()))));
}

TEST(Record, AHugeCountIsRefusedBeforeItIsAllocated) {
  EXPECT_FALSE(decode<std::vector<std::string>>(encode(std::uint64_t{1} << 60)));
}

TEST(Record, KeysKnowWhereOnePartEnds) { EXPECT_NE(key_of("ab", "c"), key_of("a", "bc")); }

TEST(Settings, Sizes) {
  EXPECT_EQ(parse_size("0"), 0U);
  EXPECT_EQ(parse_size("64KiB"), 64U << 10);
  EXPECT_EQ(parse_size(" 1.5 gb "), 3U << 29);
  for (const char* text : {"", "G", "-1G", "5 gigs", "5X", "nan", "1e30"}) {
    EXPECT_EQ(parse_size(text), std::nullopt) << text;
  }
}

}  // namespace
}  // namespace cuweld::cache
