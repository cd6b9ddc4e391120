#include "listfile/branch.h"

#include <gtest/gtest.h>

namespace cuweld::listfile {
namespace {

std::string only_if_x(const File& file, const Edit& edit) {
  return listfile::apply(file.text(), as_branches(file, {{"X", {edit}}, {}}, "v")).value();
}

TEST(Branch, AChangedCommandIsRepeatedInTheStyleOfTheFile) {
  const File file({}, "IF (A)\r\n\tSET (b 1 \"two\r\nlines\") # why\r\nENDIF ()\r\n");
  EXPECT_EQ(only_if_x(file, remove(file, file.commands()[1].arguments[1])),
            "IF (A)\r\n\tIF (X)\r\n\t\tSET (b \"two\r\nlines\") # why\r\n\tELSE ()\r\n"
            "\t\tSET (b 1 \"two\r\nlines\") # why\r\n\tENDIF ()\r\nENDIF ()\r\n");
}

TEST(Branch, NewAndRemovedCommandsNeedNoElse) {
  const File file({}, "a()\nb()");
  const Command& last = file.commands()[1];
  EXPECT_EQ(only_if_x(file, insert_before(file, last, "c()")), "a()\nif(X)\n  c()\nendif()\nb()");
  EXPECT_EQ(only_if_x(file, insert_after(file, last, "c()")), "a()\nb()\nif(X)\n  c()\nendif()");
  EXPECT_EQ(only_if_x(file, remove(file, last)), "a()\nif(NOT X)\n  b()\nendif()");
}

TEST(Branch, ALoopTakesItsItemsFromAVariable) {
  const File file({}, "foreach(n 1 2 3)\nendforeach()\n");
  EXPECT_EQ(
      only_if_x(file, remove(file, file.commands()[0].arguments[2])),
      "if(X)\n  set(v \"\")\nelse()\n  set(v 2)\nendif()\nforeach(n 1 ${v} 3)\nendforeach()\n");
}

TEST(Branch, HalfOfABlockCannotBeRepeated) {
  const File file({}, "if(a)\nendif()\n");
  EXPECT_TRUE(as_branches(file, {{"X", {append(file, file.commands()[0], {"OR b"})}}, {}}).empty());
}

}  // namespace
}  // namespace cuweld::listfile
