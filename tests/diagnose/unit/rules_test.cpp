// Each recording holds several faults. Rules that read binaries or run a compiler are tested end to
// end, on the projects in ../fixtures.
#include <gmock/gmock.h>

#include "diagnose/unit/checked_project.h"

namespace cuweld::diagnose {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::IsSupersetOf;
using testing::UnorderedElementsAre;

TEST(Rules, FindMisroutedAndMalformedFlagsWithoutABuild) {
  const CheckedProject checked("flags");
  EXPECT_THAT(checked.headlines(),
              UnorderedElementsAre("error nvcc-flag-reaches-host-compiler CMakeLists.txt:5",
                                   "error host-flag-reaches-nvcc CMakeLists.txt:10",
                                   "warning repeated-option-deduplicated CMakeLists.txt:13",
                                   "error flag-list-used-as-string CMakeLists.txt:16",
                                   "error host-lto-on-cuda-objects CMakeLists.txt:19",
                                   "error host-flag-reaches-nvcc CMakeLists.txt:27",
                                   "error flag-list-used-as-string listed/CMakeLists.txt:1"));
  EXPECT_EQ(checked.fix("nvcc-flag-reaches-host-compiler"),
            "-target_compile_options(mixed PRIVATE -Wall ${gpu_flags})\n"
            "+target_compile_options(mixed PRIVATE -Wall "
            "\"$<$<COMPILE_LANGUAGE:CUDA>:${gpu_flags}>\")\n");
  EXPECT_EQ(checked.fix("host-flag-reaches-nvcc"),
            "-target_compile_options(strict PRIVATE -Ofast)\n"
            "+target_compile_options(strict PRIVATE -Xcompiler=-Ofast)\n");
  EXPECT_EQ(checked.fix("repeated-option-deduplicated"),
            "-target_compile_options(repeated PRIVATE -Xptxas -v -Xptxas -O1)\n"
            "+target_compile_options(repeated PRIVATE -Xptxas=-v -Xptxas=-O1)\n");
  EXPECT_EQ(checked.fix("flag-list-used-as-string"),
            "-set(CMAKE_CUDA_FLAGS -O3 -lineinfo)\n"
            "+set(CMAKE_CUDA_FLAGS \"-O3 -lineinfo\")\n");
  EXPECT_EQ(checked.fix("host-lto-on-cuda-objects"),
            "-target_compile_options(merged PRIVATE -flto)\n"
            "+target_compile_options(merged PRIVATE $<$<NOT:$<COMPILE_LANGUAGE:CUDA>>:-flto>)\n");
}

TEST(Rules, FindSettingsThatHaveNoEffect) {
  const CheckedProject checked("settings");
  EXPECT_THAT(checked.headlines(),
              UnorderedElementsAre("warning architectures-set-too-late CMakeLists.txt:3",
                                   "warning setting-out-of-scope CMakeLists.txt:8",
                                   "warning legacy-variable-ignored CMakeLists.txt:12",
                                   "warning misspelt-name CMakeLists.txt:15",
                                   "warning setting-made-too-late CMakeLists.txt:16"));
  EXPECT_EQ(checked.finding("misspelt-name").help, "did you mean CUDA_SEPARABLE_COMPILATION?");
  EXPECT_EQ(checked.fix("setting-out-of-scope"),
            "+  set(CMAKE_CUDA_FLAGS \"${CMAKE_CUDA_FLAGS}\" PARENT_SCOPE)\n");
  EXPECT_EQ(checked.fix("legacy-variable-ignored"),
            "-list(APPEND CUDA_NVCC_FLAGS -DTILE=8)\n"
            "+string(APPEND CMAKE_CUDA_FLAGS \" -DTILE=8\")\n");
}

TEST(Rules, FindFaultsOfDeviceLinksFromTheCommands) {
  const CheckedProject checked("links");
  EXPECT_THAT(checked.headlines(),
              UnorderedElementsAre("error missing-device-link CMakeLists.txt:6",
                                   "note rdc-without-lto CMakeLists.txt:10",
                                   "error relocatable-library-linked-twice CMakeLists.txt:11",
                                   "note nothing-exported-on-windows CMakeLists.txt:11",
                                   "warning device-link-architecture-mismatch CMakeLists.txt:18"));
  EXPECT_EQ(checked.fix("missing-device-link"),
            "-target_compile_options(raw_flag PRIVATE -rdc=true)\n"
            "+set_target_properties(raw_flag PROPERTIES CUDA_SEPARABLE_COMPILATION ON)\n");
  EXPECT_EQ(checked.finding("device-link-architecture-mismatch").message,
            "`older` is device-linked for sm_80, but `newer` is built for sm_90");
}

TEST(Rules, ALibraryWithNoExportsIsAnErrorOnlyForWindows) {
  const CheckedProject checked("links", {.gpu = 90, .windows = true});
  EXPECT_THAT(checked.headlines(), Contains("error nothing-exported-on-windows CMakeLists.txt:11"));
  EXPECT_EQ(checked.fix("nothing-exported-on-windows"),
            "+set_target_properties(plugin PROPERTIES WINDOWS_EXPORT_ALL_SYMBOLS ON)\n");
}

TEST(Rules, FindFaultsByReadingTheSources) {
  const CheckedProject checked("sources");
  EXPECT_THAT(checked.headlines(),
              UnorderedElementsAre("error cuda-source-compiled-as-cxx CMakeLists.txt:4",
                                   "note kernel-output-not-synchronised hello.cu:4",
                                   "note cu-file-included-and-compiled all.cu:1",
                                   "warning openmp-not-enabled-for-cuda CMakeLists.txt:8"));
  EXPECT_THAT(checked.related("cuda-source-compiled-as-cxx"), ElementsAre("launch.cpp:2"));
  EXPECT_EQ(checked.fix("cuda-source-compiled-as-cxx"),
            "+set_source_files_properties(launch.cpp PROPERTIES LANGUAGE CUDA)\n");
}

TEST(Rules, ExplainTheErrorsOfABuild) {
  const CheckedProject checked("failed_build");
  EXPECT_THAT(checked.headlines(),
              IsSupersetOf({"error missing-separable-compilation CMakeLists.txt:5",
                            "error missing-compiler-flag CMakeLists.txt:8",
                            "error missing-pic CMakeLists.txt:10",
                            "error definition-not-linked CMakeLists.txt:14"}));
  EXPECT_THAT(checked.related("missing-separable-compilation"),
              IsSupersetOf({"caller.cu:2", "callee.cu:1"}));
  EXPECT_EQ(checked.fix("missing-separable-compilation"),
            "-set_target_properties(calls PROPERTIES CUDA_SEPERABLE_COMPILATION ON)\n"
            "+set_target_properties(calls PROPERTIES CUDA_SEPARABLE_COMPILATION ON)\n");
  EXPECT_EQ(checked.fix("missing-compiler-flag"),
            "+target_compile_options(lambda PRIVATE "
            "\"$<$<COMPILE_LANGUAGE:CUDA>:--extended-lambda>\")\n");
  EXPECT_EQ(checked.fix("missing-pic"),
            "+set_target_properties(table PROPERTIES POSITION_INDEPENDENT_CODE ON)\n");
  EXPECT_EQ(checked.fix("definition-not-linked"),
            "-add_executable(forgot forgot.cpp)\n+add_executable(forgot forgot.cpp blur.cu)\n");
}

TEST(Rules, PointAtTheStartOfAnUnclosedQuote) {
  EXPECT_THAT(CheckedProject("unclosed_quote").headlines(),
              ElementsAre("error syntax-error CMakeLists.txt:3"));
}

TEST(Rules, EnableCudaForAProjectThatListsACuFile) {
  const CheckedProject checked("cuda_not_enabled");
  EXPECT_THAT(checked.headlines(), ElementsAre("error cuda-language-not-enabled CMakeLists.txt:2"));
  EXPECT_EQ(checked.fix("cuda-language-not-enabled"),
            "-project(cuda_not_enabled CXX)\n+project(cuda_not_enabled CXX CUDA)\n");
}

}  // namespace
}  // namespace cuweld::diagnose
