#include <gmock/gmock.h>
#include <rapidcheck.h>

#include "migrate/cmake_arguments.h"
#include "migrate/rewrite/flag_lists.h"

namespace cuweld::migrate {
namespace {

using testing::ElementsAre;

TEST(Flags, AreSplitAsFindCudaSplitsThem) {
  EXPECT_THAT(split_flags("${A};-gencode arch=x  -O3;;"),
              ElementsAre("${A}", "-gencode", "arch=x", "-O3"));
  EXPECT_THAT(split_flags(R"(-Xcompiler \"-a -b\")"), ElementsAre("-Xcompiler", R"(\"-a -b\")"));
  EXPECT_THAT(split_flags(R"(-DNAME=\"x\")"), ElementsAre(R"(-DNAME=\\\"x\\\")"));
}

TEST(Flags, AnySeparatorGivesTheSameFlags) {
  EXPECT_TRUE(rc::check([] {
    const auto word = rc::gen::nonEmpty(
        rc::gen::container<std::string>(rc::gen::elementOf(std::string("-a=,${}1"))));
    const Flags flags = *rc::gen::container<Flags>(word);
    std::string text;
    for (const std::string& flag : flags)
      text += flag + *rc::gen::element<std::string>(" ", ";", "\t; ", "\r\n");
    RC_ASSERT(split_flags(text) == flags);
  }));
}

TEST(Flags, ArchitecturesAreTakenAllOrNotAtAll) {
  Flags flags = split_flags(
      "-O3 -gencode arch=compute_80,code=sm_80 -arch=sm_75 "
      "--generate-code=arch=compute_90,code=compute_90 -Xptxas -v");
  EXPECT_EQ(take_architectures(flags), "75 80-real 90-virtual");
  EXPECT_THAT(flags, ElementsAre("-O3", "-Xptxas", "-v"));

  for (const char* text :
       {"-arch=sm_75 -gencode arch=compute_80,code=sm_86", "-arch=sm_${N}", "-arch=native",
        "-arch=sm_75 -arch=sm_80", "-arch=compute_80 -code=sm_80"}) {
    flags = split_flags(text);
    EXPECT_EQ(take_architectures(flags), std::nullopt) << text;
    EXPECT_EQ(flags, split_flags(text));
  }
}

TEST(Flags, OnlyNvccsOwnStandardIsTaken) {
  Flags flags = split_flags("-Xcompiler -std=c++17 --std c++14");
  EXPECT_EQ(take_standard(flags), "14");
  EXPECT_EQ(take_standard(flags), std::nullopt);
  EXPECT_THAT(flags, ElementsAre("-Xcompiler", "-std=c++17"));
}

TEST(CommandLine, FindCudasVariablesAreTranslated) {
  EXPECT_THAT(
      translate_arguments({"-D", "CUDA_NVCC_FLAGS_DEBUG:STRING=-G;-g", "-DCUDA_TOOLKIT_ROOT_DIR=/t",
                           "-DCUDA_HOST_COMPILER=g++-11", "-DCUDA_ARCH=80"},
                          "CMAKE_CUDA_FLAGS", "/t/bin/nvcc"),
      ElementsAre("-DCMAKE_CUDA_FLAGS_DEBUG=-G -g", "-DCMAKE_CUDA_COMPILER=/t/bin/nvcc",
                  "-DCUDAToolkit_ROOT=/t", "-DCUDA_HOST_COMPILER=g++-11",
                  "-DCMAKE_CUDA_HOST_COMPILER=g++-11", "-DCUDA_ARCH=80"));
}

}  // namespace
}  // namespace cuweld::migrate
