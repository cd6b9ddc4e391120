#include "binary/gpu_support.h"

#include <gmock/gmock.h>

#include "binary/writers.h"

namespace cuweld::binary {
namespace {

using arch::Features;
using testing::ElementsAre;

constexpr std::string_view kernel_ptx = ".visible .entry k() { ret; }";

GpuVerdict verdict(const std::string& bytes, const arch::Gpu& gpu) {
  return runs_on(Binary(bytes, "input"), gpu);
}

std::string supported_gpus_text(const std::string& bytes) {
  return supported_gpus(Binary(bytes, "input")).text();
}

arch::Gpu hopper_with(arch::Version driver, arch::Version ptx) { return {{90}, "", ptx, driver}; }

TEST(GpuSupport, OnlyKernelsAndVariablesCount) {
  EXPECT_EQ(verdict(fatbin(entry(".func f() { ret; }", {90})), {{80}}).modules, 0U);
  EXPECT_EQ(verdict(fatbin(entry(".const .u32 c;", {90})), {{80}}).runs, RunMode::no);
  EXPECT_EQ(verdict(fatbin(entry("", {86}) + entry(kernel_ptx, {90})), {{80}}).runs, RunMode::no);
  EXPECT_EQ(supported_gpus_text(fatbin(entry("", {90}))), "has no device code");
}

TEST(GpuSupport, TheWorstModuleDecides) {
  const std::string bytes = fatbin(entry(kernel_ptx, {80})) + fatbin(entry(kernel_ptx, {120}));
  const GpuVerdict result = verdict(bytes, {{90}});
  EXPECT_EQ(result.runs, RunMode::no);
  EXPECT_EQ(result.modules, 2U);
  EXPECT_THAT(result.failing, ElementsAre(1));
  const FailureMessage message = describe_failure(Binary(bytes, "input"), {{90}}, result);
  EXPECT_EQ(message.cause, "module 1 (with k) has only PTX, for compute_120");
  EXPECT_THAT(message.help, testing::HasSubstr("-gencode arch=compute_90,code=sm_90"));
}

TEST(GpuSupport, TheDriverMustKnowThePtx) {
  const std::string newer = entry(kernel_ptx, {90}, Compression::none, {8, 5});
  EXPECT_EQ(verdict(fatbin(newer), {{90}}).ptx, (arch::Version{8, 5}));
  EXPECT_EQ(verdict(fatbin(newer), hopper_with({12, 5}, {8, 5})).runs, RunMode::by_jit);
  EXPECT_EQ(verdict(fatbin(newer), hopper_with({12, 4}, {8, 4})).failure.error,
            LoadError::ptx_too_new);
}

TEST(GpuSupport, TheDriverMustKnowTheCompression) {
  const std::string bytes = fatbin(entry(kernel_ptx, {90}, Compression::zstd));
  EXPECT_EQ(verdict(bytes, hopper_with({12, 4}, {8, 4})).runs, RunMode::by_jit);
  EXPECT_EQ(verdict(bytes, hopper_with({12, 2}, {8, 2})).failure.error,
            LoadError::compression_too_new);
}

TEST(GpuSupport, IsDescribedInOneLine) {
  EXPECT_EQ(supported_gpus_text(fatbin(entry(kernel_ptx, {86}))), "runs by JIT on sm_86 and newer");
  EXPECT_EQ(supported_gpus_text(fatbin(entry(kernel_ptx, {120, Features::family}))),
            "runs by JIT on sm_120 and sm_121");
  EXPECT_EQ(supported_gpus_text(fatbin(entry(kernel_ptx, {90, Features::specific})) +
                                fatbin(entry(kernel_ptx, {100, Features::specific}))),
            "runs only in part on sm_90 and sm_100");
  EXPECT_EQ(supported_gpus_text(fatbin(entry(kernel_ptx, {130}))),
            "runs by JIT on sm_130 and newer");
}

}  // namespace
}  // namespace cuweld::binary
