#include <gmock/gmock.h>

#include "os/files.h"
#include "report/write.h"

namespace cuweld::report {
namespace {

using testing::HasSubstr;
using testing::Not;

class Text : public testing::Test {
 protected:
  std::string print(const std::string& text, Finding finding, bool colour = false) {
    os::write_file(folder_.path() / "f", text);
    finding.place.file = folder_.path() / "f";
    for (Related& related : finding.related) related.place.file = finding.place.file;
    return as_text({finding}, folder_.path(), colour);
  }

 private:
  os::ScratchFolder folder_;
};

TEST_F(Text, ShowsTheLineTheRelatedPlacesAndTheHelp) {
  EXPECT_EQ(print("one(a)\n\n\n\n\n\n\n\n\ntwo(flag)\r\n", {"a-rule",
                                                            Severity::warning,
                                                            {{}, 10, 5, 4},
                                                            "it is wrong",
                                                            "do this\nor that",
                                                            {{{{}, 1, 5}, "because"}},
                                                            {{"mend it"}}}),
            R"(warning[a-rule]: it is wrong
  --> f:10:5
   |
10 | two(flag)
   |     ^^^^
  ::: f:1:5
   |
 1 | one(a)
   |     - because
   = help: do this
           or that
   = fix: `cuweld fix` will mend it

)");
}

TEST_F(Text, TheCaretSurvivesTabsAccentsAndAByteOrderMark) {
  EXPECT_THAT(print("\xEF\xBB\xBF\té x", {.place = {{}, 1, 4, 1}}),
              HasSubstr("1 |     é x\n  |       ^\n"));
}

TEST_F(Text, AVeryLongLineIsCutAroundTheCaret) {
  const std::string text = print(std::string(5000, 'a') + " here " + std::string(5000, 'b'),
                                 {.place = {{}, 1, 5002, 4}});
  EXPECT_THAT(text, HasSubstr("a here b"));
  EXPECT_LT(text.size(), 400);
}

TEST_F(Text, AFileCannotDriveTheTerminal) {
  EXPECT_THAT(print("a\x1b[2J", {.place = {{}, 1, 1}, .message = "\x1b[2J"}),
              Not(HasSubstr("\x1b")));
  EXPECT_THAT(print("a", {.place = {{}, 1, 1}}, true), HasSubstr("\x1b[1;31merror"));
}

TEST_F(Text, APlacePastTheEndIsStillNamed) {
  EXPECT_THAT(print("a\n", {.place = {{}, 9, 9}}), HasSubstr("--> f:9:9\n"));
}

TEST(Tally, CountsEachSeverity) {
  EXPECT_EQ(tally({}), "no findings");
  EXPECT_EQ(tally({{}, {}, {.severity = Severity::note}}), "2 errors, 1 note");
}

}  // namespace
}  // namespace cuweld::report
