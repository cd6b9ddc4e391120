#include <gmock/gmock.h>

#include "diagnose/edits/architectures.h"
#include "diagnose/edits/calls.h"
#include "diagnose/edits/conditions.h"
#include "diagnose/edits/defaults.h"
#include "diagnose/edits/drop_architectures.h"
#include "diagnose/edits/flags.h"
#include "diagnose/edits/targets.h"
#include "diagnose/queries/cmake_calls.h"
#include "diagnose/unit/checked_project.h"

namespace cuweld::diagnose {
namespace {

using testing::HasSubstr;

class Editing : public testing::Test, protected CheckedProject {
 protected:
  Editing() : CheckedProject("edits") {}

  // Where a token was written, among the arguments of the call on a line.
  OriginChain written(int line, std::string_view token) const {
    return origins_of(project, call_at(line).words(), token).at(0);
  }

  std::string without(int line, std::string_view flag) const {
    return diff(remove_flag(written(line, flag).front()));
  }

  const Target& plain = *project.target("plain");
  const Target& keywords = *project.target("keywords");
};

TEST_F(Editing, RemovesAFlagFromAListOrAString) {
  EXPECT_EQ(without(7, "-Wall"),
            "-set(host_flags -Xcompiler=-Wall,-Wextra)\n+set(host_flags -Xcompiler=-Wextra)\n");
  EXPECT_EQ(without(9, "-G"), "-set(text \"-O2 -G -lineinfo\")\n+set(text \"-O2 -lineinfo\")\n");
}

TEST_F(Editing, RemovesTheOptionOrTheCommandThatAFlagLeavesEmpty) {
  EXPECT_EQ(without(8, "-v"), "-set(pair -O3 -Xptxas -v)\n+set(pair -O3)\n");
  EXPECT_EQ(without(10, "-DCHECKED"), "-add_compile_options(\"$<$<CONFIG:Debug>:-DCHECKED>\")\n");
}

TEST_F(Editing, SetsAPropertyInAnExistingCallIfThereIsOne) {
  EXPECT_THAT(diff(set_property(keywords, "CUDA_STANDARD", "20")),
              HasSubstr("+set_target_properties(keywords PROPERTIES CUDA_STANDARD 20)"));
  EXPECT_THAT(diff(set_property(keywords, "A", "B")),
              HasSubstr("+set_target_properties(keywords PROPERTIES CUDA_STANDARD 17 A B)"));
  EXPECT_EQ(diff(set_property(plain, "A", "B")), "+set_target_properties(plain PROPERTIES A B)\n");
}

TEST_F(Editing, LinksALibraryAndFindsItsPackage) {
  EXPECT_THAT(diff(link(project, keywords, "m")),
              HasSubstr("+target_link_libraries(keywords PRIVATE plain m)"));
  const std::string lines = diff(with_package(project, "CUDAToolkit", plain.declaration(),
                                              link(project, plain, "CUDA::cufft")));
  EXPECT_THAT(lines, HasSubstr("+find_package(CUDAToolkit REQUIRED)\n+set(dotted"));
  EXPECT_THAT(lines, HasSubstr("+target_link_libraries(plain PRIVATE CUDA::cufft)"));
}

TEST_F(Editing, WritesArchitecturesInTheStyleOfTheirList) {
  const Mention list = written(5, "6.1").front();
  const Substitution update = [](Architecture each) -> std::optional<Architecture> {
    if (each.number == 61) return std::nullopt;
    return each.number == 86 ? Architecture{89} : each;
  };
  EXPECT_THAT(diff(substitute_architectures(list, update)), HasSubstr("+set(dotted \"7.5;8.9\")"));
  EXPECT_THAT(diff(add_architecture(list, {120})), HasSubstr("+set(dotted \"6.1;7.5;8.6;12.0\")"));
}

TEST_F(Editing, KeepsADroppedArchitectureForTheToolkitsThatSupportIt) {
  const DropRequest request{Age::too_old, {13, 0}, {{61}}, {written(6, "61")}, true};
  EXPECT_EQ(diff(combine(drop_architectures(project, request))),
            "-set(after_project 61 75)\n"
            "+if(CMAKE_CUDA_COMPILER_VERSION VERSION_LESS 13.0 OR CMAKE_CUDA_COMPILER_ID STREQUAL "
            "\"Clang\")\n"
            "+  set(after_project 61 75)\n+else()\n+  set(after_project 75)\n+endif()\n");
}

TEST_F(Editing, RestoresAnArchitectureThatWasNamedBeforeTheVersionIsKnown) {
  const DropRequest request{Age::too_new, {11, 4}, {{90}}, {written(2, "90")}, true};
  EXPECT_THAT(diff(combine(drop_architectures(project, request))),
              HasSubstr("+set(CMAKE_CUDA_ARCHITECTURES 75)\n+project(edits CXX CUDA)\n"
                        "+if(CMAKE_CUDA_COMPILER_VERSION VERSION_GREATER_EQUAL 11.8)\n"
                        "+  set(CMAKE_CUDA_ARCHITECTURES 75 90)\n+endif()\n"));
}

TEST_F(Editing, TestsTheToolkitsVersionOnlyWhereItIsKnown) {
  const auto guarded = [&](int line) {
    return diff(
        if_toolkit_at_least(project, &call_at(line), {13, 0}, insert_after(&call_at(line), "f()")));
  };
  EXPECT_EQ(guarded(2), "no edits");
  EXPECT_EQ(guarded(5),
            "+if(CMAKE_CUDA_COMPILER_VERSION VERSION_GREATER_EQUAL 13.0)\n+  f()\n+endif()\n");
}

TEST_F(Editing, ADefaultYieldsToTheUsersValue) {
  EXPECT_EQ(diff(set_default_property(project, plain, "CUDA_STANDARD", "17")),
            "+if(NOT DEFINED CMAKE_CUDA_STANDARD)\n+  set_target_properties(plain PROPERTIES "
            "CUDA_STANDARD 17)\n+endif()\n");
}

// cmake-gui changes the value of a cache entry and leaves its help string.
TEST(DefaultArchitectures, AreRecognisedByTheirValueAsWellAsTheirHelpString) {
  const CheckedProject checked("settings");
  const NoUserValueTest guard(checked.project, checked.call_at(14), "CMAKE_CUDA_ARCHITECTURES");
  EXPECT_THAT(guard.test, HasSubstr("architectures_help STREQUAL \"CUDA architectures\""));
  EXPECT_THAT(guard.test, HasSubstr("AND CMAKE_CUDA_ARCHITECTURES STREQUAL default_architecture"));
  EXPECT_THAT(checked.diff(guard.preparation), HasSubstr("set(default_architecture 75)"));
}

}  // namespace
}  // namespace cuweld::diagnose
