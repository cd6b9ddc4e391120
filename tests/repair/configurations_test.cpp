#include "repair/configurations.h"

#include <gmock/gmock.h>

#include <map>

#include "os/files.h"
#include "os/text.h"
#include "project/workspace.h"
#include "repair/prediction.h"

namespace cuweld::repair {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::UnorderedElementsAre;
using Files = std::map<std::string, std::string>;

// A project that the real CMake has configured, and changes that turn each OLD into `replacement`.
struct Sample {
  explicit Sample(Files files, const std::string& replacement = "NEW") {
    files["CMakeLists.txt"].insert(0, "cmake_minimum_required(VERSION 3.22)\nproject(p NONE)\n");
    for (const auto& [name, text] : files) {
      std::filesystem::create_directories((folder.path() / name).parent_path());
      os::write_file(folder.path() / name, text);
      if (os::contains(text, "OLD"))
        changes.push_back({name, text, os::replace_all(text, "OLD", replacement)});
    }
    project =
        workspace.emplace(folder.path(), std::vector<std::string>{}).configure(/*afresh=*/true);
    EXPECT_TRUE(project->configured()) << project->run().configured.output;
  }

  os::ScratchFolder folder;
  std::optional<project::Workspace> workspace;
  std::optional<project::Project> project;
  std::vector<Change> changes;
};

Configurations configurations_of(Files files, std::size_t most = most_configurations) {
  const Sample sample(std::move(files));
  return other_configurations(*sample.project, sample.changes, most);
}

std::vector<std::string> labels_of(Files files) {
  std::vector<std::string> labels;
  for (const Configuration& each : configurations_of(std::move(files)).listed) {
    labels.push_back(each.label);
  }
  return labels;
}

TEST(Configurations, ChangeTheOptionsThatControlTheEditedLine) {
  EXPECT_THAT(labels_of({{"CMakeLists.txt", R"(
                option(GPU "" ON)
                option(SKIP "" OFF)
                option(TOOLS "" ON)
                option(DOCS "" OFF)
                if(GPU)
                  set(have_gpu TRUE)
                endif()
                if(DOCS)
                  add_custom_target(docs)
                endif()
                function(tune target)
                  if(WIN32)
                  elseif(have_gpu)
                    target_compile_options(${target} INTERFACE OLD)
                  endif()
                endfunction()
                if(TOOLS)
                  add_subdirectory(tools)
                endif())"},
                         {"tools/CMakeLists.txt", R"(
                if(SKIP)
                  return()
                endif()
                add_library(a INTERFACE)
                tune(a))"}}),
              UnorderedElementsAre("GPU=OFF", "SKIP=ON", "TOOLS=OFF"));
}

TEST(Configurations, ReachNestedOptionsInBranchesNotTaken) {
  EXPECT_THAT(labels_of({{"CMakeLists.txt", R"(
                option(TESTS "" OFF)
                add_library(a INTERFACE)
                target_compile_options(a INTERFACE OLD)
                if(TESTS)
                  add_subdirectory(tests)
                endif())"},
                         {"tests/CMakeLists.txt", R"(
                option(SLOW "" OFF)
                if(SLOW AND UNDECLARED)
                  target_compile_definitions(a INTERFACE SLOW)
                endif())"}}),
              UnorderedElementsAre("TESTS=ON", "SLOW=ON TESTS=ON", "TESTS=ON UNDECLARED=ON",
                                   "SLOW=ON TESTS=ON UNDECLARED=ON"));
}

TEST(Configurations, TryStringsPackagesAndOptionsReadByValue) {
  EXPECT_THAT(labels_of({{"CMakeLists.txt", R"(
                set(BACKEND cuda CACHE STRING "")
                set_property(CACHE BACKEND PROPERTY STRINGS cuda hip cpu)
                option(FAST "" OFF)
                find_package(Git)
                add_library(a INTERFACE)
                if("${BACKEND}" STREQUAL "cuda" AND GIT_FOUND)
                  target_compile_options(a INTERFACE OLD $<$<BOOL:${FAST}>:-O3>)
                endif())"}}),
              UnorderedElementsAre("BACKEND=hip", "BACKEND=cpu", "FAST=ON",
                                   "CMAKE_DISABLE_FIND_PACKAGE_Git=ON"));
}

TEST(Configurations, AnEditOfGlobalFlagsAffectsEveryTarget) {
  const std::string rest = "option(MORE \"\" OFF)\nif(MORE)\nadd_library(b INTERFACE)\nendif()\n";
  EXPECT_THAT(labels_of({{"CMakeLists.txt", "set(CUDA_NVCC_FLAGS OLD)\n" + rest}}),
              ElementsAre("MORE=ON"));
  EXPECT_THAT(labels_of({{"CMakeLists.txt", "set(unused OLD)\n" + rest}}), IsEmpty());
}

TEST(Configurations, TheLimitKeepsTheNearestAndNamesTheRest) {
  const Configurations result = configurations_of({{"CMakeLists.txt", R"(
                add_library(a INTERFACE)
                if(FAR)
                  target_compile_definitions(a INTERFACE FAR)
                endif()
                if(NOT NEAR)
                  target_compile_options(a INTERFACE OLD)
                endif())"}},
                                                  1);
  ASSERT_EQ(result.listed.size(), 1);
  EXPECT_THAT(result.listed[0].arguments, ElementsAre("-DNEAR=ON"));
  ASSERT_EQ(result.omitted.size(), 1);
  EXPECT_EQ(result.omitted[0].label, "FAR=ON");
}

constexpr const char* with_backends = R"(
    set(BACKEND cuda CACHE STRING "")
    option(MORE "" OFF)
    option(TOOLS "" ON)
    add_library(a INTERFACE)
    #OLD
    if(BACKEND STREQUAL "cuda")
      target_compile_definitions(a INTERFACE CUDA)
    endif()
    if(MORE)
      target_compile_definitions(a INTERFACE MORE)
    else()
      message(STATUS "less")
    endif()
    if(NOT TOOLS)
      return()
    endif()
    add_library(tools INTERFACE))";

TEST(Predictor, OnlyAConfigurationThatSkipsCommandsIsAtRisk) {
  const Sample sample({{"CMakeLists.txt", with_backends}}, "\nset(x 1)");
  Predictor predictor(*sample.project, sample.changes);
  EXPECT_TRUE(predictor.is_at_risk({{"BACKEND", "hip"}}));
  EXPECT_TRUE(predictor.is_at_risk({{"TOOLS", "OFF"}}));
  EXPECT_FALSE(predictor.is_at_risk({{"MORE", "ON"}}));
  EXPECT_EQ(predictor.executed_lines({{"BACKEND", "hip"}}).size() + 1,
            sample.project->executed_lines().size());
}

TEST(Predictor, AGuardKeepsAnEditOutOfAConfiguration) {
  const Sample sample({{"CMakeLists.txt", with_backends}}, "\nif(TOOLS)\nset(x 1)\nendif()");
  Predictor predictor(*sample.project, sample.changes);
  EXPECT_FALSE(predictor.is_at_risk({{"TOOLS", "OFF"}}));
  EXPECT_TRUE(predictor.is_at_risk({{"BACKEND", "hip"}}));
}

}  // namespace
}  // namespace cuweld::repair
