#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "binary/archive.h"
#include "binary/bytes.h"
#include "binary/contents.h"
#include "binary/fatbin.h"
#include "binary/fuzz.h"
#include "binary/line_table.h"
#include "binary/ptx.h"
#include "binary/writers.h"

namespace cuweld::binary {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

constexpr std::string_view kernel = ".visible .entry k() { ret; }";

Compression any_compression() {
  return *rc::gen::element(Compression::none, Compression::lz4, Compression::zstd);
}

auto is_refused_for(const char* cause) { return ThrowsMessage<os::Error>(HasSubstr(cause)); }

auto reading(const std::string& bytes) {
  return [bytes] { read_everything(bytes); };
}

RC_GTEST_PROP(Fatbin, GivesBackEveryImage, ()) {
  std::vector<std::pair<int, Compression>> written;
  std::string bytes;
  const std::size_t modules = *rc::gen::inRange(1, 5);
  for (std::size_t module = 0; module < modules; ++module) {
    std::string entries;
    for (int count = *rc::gen::inRange(0, 4); count > 0; --count) {
      written.emplace_back(*rc::gen::inRange(50, 122), any_compression());
      entries += entry(kernel, {written.back().first}, written.back().second);
    }
    bytes += fatbin(entries) + std::string(*rc::gen::inRange(0, 20), '\0');
  }

  const Binary file(bytes, "input");
  std::vector<std::pair<int, Compression>> read;
  for (const Module& module : file.modules()) {
    for (const Image& image : module.images) {
      read.emplace_back(image.architecture.number, image.compression);
      RC_ASSERT(&file.modules().at(image.module) == &module);
      RC_ASSERT(read_ptx(Decompressor().decompress(image)).kernels.at(0).name == "k");
    }
  }
  RC_ASSERT(file.modules().size() == modules);
  RC_ASSERT(read == written);
}

RC_GTEST_PROP(Fatbin, IsRefusedWhereverItIsCut, ()) {
  std::string bytes = fatbin(entry(kernel, {80}, any_compression()) + entry(kernel, {90}));
  bytes.resize(*rc::gen::inRange<std::size_t>(0, bytes.size()));
  RC_ASSERT_THROWS_AS(read_everything(bytes), os::Error);
}

TEST(Fatbin, SizesAreCheckedBeforeAnythingIsAllocated) {
  for (const Compression compression : {Compression::lz4, Compression::zstd}) {
    std::string packed_entry = entry(kernel, {80}, compression);
    store(packed_entry, 56, std::uint64_t{1} << 40);
    EXPECT_THAT(reading(fatbin(packed_entry)), is_refused_for("the limit is 1 GiB"));

    store(packed_entry, 56, std::uint64_t{1} << 30);
    EXPECT_THAT(reading(fatbin(packed_entry)), is_refused_for("compute_80 does not unpack"));

    std::string entries;
    for (int count = 0; count < 65; ++count) entries += packed_entry;
    EXPECT_THAT(reading(fatbin(entries)), is_refused_for("the limit is 64 GiB"));
  }
}

TEST(Fatbin, HoldsOnlySoManyImages) {
  std::string entries;
  for (int count = 0; count < 1025; ++count) entries += entry(kernel, {80});
  EXPECT_THAT(reading(fatbin(entries)), is_refused_for("more than 1024 images"));
}

TEST(Fatbin, AnEntryOfNoSizeDoesNotHang) {
  EXPECT_THAT(reading(fatbin(std::string(64, '\0'))), is_refused_for("header is too short"));
}

TEST(Fatbin, ManyImagesAreEachReadOnce) {
  const std::string large = std::string(kernel) + std::string(1 << 20, ' ');
  std::string entries;
  for (int count = 0; count < 12; ++count) entries += entry(large, {80}, Compression::zstd);
  const std::string bytes = fatbin(entries);
  const Binary file(bytes, "input");

  std::vector<std::size_t> taken;
  read_contents(file, images_with_symbols(file.modules().at(0)),
                [&](std::size_t index, const ImageContents&) { taken.push_back(index); });
  EXPECT_THAT(taken, testing::UnorderedElementsAre(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11));
}

RC_GTEST_PROP(Archive, GivesBackEveryMemberInEachDialect, ()) {
  using Member = std::pair<std::string, std::string>;
  const auto name =
      rc::gen::nonEmpty(rc::gen::container<std::string>(rc::gen::elementOf(std::string("ab. _"))));
  const auto written = *rc::gen::container<std::vector<Member>>(
      rc::gen::pair(name, rc::gen::arbitrary<std::string>()));
  std::string long_names;
  std::string members;
  for (const auto& [file, contents] : written) {
    const int dialect = *rc::gen::inRange(0, file.size() < 16 ? 4 : 3);
    if (dialect == 3) {
      members += archive_member(file + "/", contents);
    } else if (dialect == 2) {
      members += archive_member(fmt::format("#1/{}", file.size()), file + contents);
    } else {
      members += archive_member(fmt::format("/{}", long_names.size()), contents);
      long_names += file + (dialect == 1 ? "/\n" : std::string(1, '\0'));
    }
  }

  const std::string bytes = "!<arch>\n" + archive_member("//", long_names) + members;
  std::vector<Member> read;
  for (const ArchiveMember& member : archive_members(bytes)) {
    read.emplace_back(member.name, member.bytes);
  }
  RC_ASSERT(read == written);
}

TEST(Archive, ADamagedMemberIsNamed) {
  const std::string cut = fatbin(entry(kernel, {80})).substr(0, 40);
  EXPECT_THAT(reading("!<arch>\n" + archive_member("a.fatbin/", cut)),
              is_refused_for("input(a.fatbin) is truncated or damaged"));
}

TEST(Names, CannotAddUpToTheSquareOfTheFile) {
  const std::string table = std::string(1000, 'a') + '\0';
  StringTableReader names(table);
  for (int count = 0; count < 16; ++count) EXPECT_EQ(names.read(table, 0).size(), 1000U);
  EXPECT_THROW(names.read(table, 0), UnsupportedError);
}

RC_GTEST_PROP(RecordArray, VisitsOnlyWholeRecords, (const std::string& bytes)) {
  const std::size_t size = *rc::gen::inRange(1, 9);
  std::string visited;
  for (const std::string_view record : RecordArray(bytes, size)) visited += record;
  RC_ASSERT(visited == bytes.substr(0, bytes.size() / size * size));
  RC_ASSERT_THROWS_AS(RecordArray(bytes, size)[bytes.size() / size], MalformedError);
}

RC_GTEST_PROP(AnyContainer, IsReadOrRefusedWhateverChanges, ()) {
  std::string bytes = fatbin(entry(kernel, {80}, any_compression()));
  if (*rc::gen::arbitrary<bool>()) bytes = "!<arch>\n" + archive_member("a/", bytes);
  for (int count = *rc::gen::inRange(1, 4); count > 0; --count) {
    bytes[*rc::gen::resize(100, rc::gen::inRange<std::size_t>(0, bytes.size()))] =
        *rc::gen::arbitrary<char>();
  }
  try {
    read_everything(bytes);
  } catch (const os::Error& error) {
    RC_ASSERT(std::string(error.what()).find("input") != std::string::npos);
  }
}

RC_GTEST_PROP(LineTable, ListsEachUnitsFilesOrRefusesACutOne, ()) {
  using namespace std::string_literals;
  const auto name = *rc::gen::resize(
      9, rc::gen::nonEmpty(rc::gen::container<std::string>(rc::gen::inRange('a', 'z'))));
  // The version, the fields before the opcodes, two opcodes, one folder and two files.
  const std::string header =
      "\2\0"s + std::string(8, '\1') + "\3\0\1/src\0\0"s + name + "\0\1\x85\x7f\5b.h\0\0\0\0\0"s;
  const auto unit = [](const std::string& bytes) {
    return static_cast<char>(bytes.size()) + "\0\0\0"s + bytes;
  };
  const std::vector<std::string> twice = {"/src/" + name, "b.h", "/src/" + name, "b.h"};
  RC_ASSERT(files_in_line_table(unit(header + "code") + unit(header)) == twice);
  const std::size_t kept = *rc::gen::inRange<std::size_t>(0, header.size());
  RC_ASSERT_THROWS_AS(files_in_line_table(unit(header.substr(0, kept))), MalformedError);
}

}  // namespace
}  // namespace cuweld::binary
