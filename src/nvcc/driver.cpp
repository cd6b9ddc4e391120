#include "nvcc/driver.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "nvcc/releases.h"
#include "os/error.h"
#include "os/shared_library.h"

namespace cuweld::nvcc {
namespace {

// The few declarations of cuda.h that are needed, so that cuweld builds without a toolkit.
constexpr int compute_capability_major = 75;
constexpr int compute_capability_minor = 76;

// Empty for a driver that is newer than the table, whose PTX version is unknown.
std::optional<arch::Version> newest_ptx(arch::Version cuda) {
  if (cuda > releases().back().version) return std::nullopt;
  arch::Version ptx;
  for (const Release& release : releases()) {
    if (release.version <= cuda) ptx = release.ptx;
  }
  return ptx;
}

int list_gpus(const os::SharedLibrary& cuda, Driver& driver) {
  int count = 0;
  if (const int error = cuda.function<int(unsigned)>("cuInit")(0)) return error;
  if (const int error = cuda.function<int(int*)>("cuDeviceGetCount")(&count)) return error;
  const auto get_attribute = cuda.function<int(int*, int, int)>("cuDeviceGetAttribute");
  for (int ordinal = 0; ordinal < count; ++ordinal) {
    int device = 0;
    int major = 0;
    int minor = 0;
    std::array<char, 256> name = {};
    int error = cuda.function<int(int*, int)>("cuDeviceGet")(&device, ordinal);
    if (error == 0) error = get_attribute(&major, compute_capability_major, device);
    if (error == 0) error = get_attribute(&minor, compute_capability_minor, device);
    if (error != 0) return error;
    cuda.function<int(char*, int, int)>("cuDeviceGetName")(name.data(), name.size() - 1, device);
    driver.gpus.push_back(
        {{major * 10 + minor}, name.data(), newest_ptx(driver.cuda), driver.cuda});
  }
  return 0;
}

std::vector<arch::Gpu> native_gpus() {
  const std::optional<Driver> driver = query_driver();
  if (!driver || driver->gpus.empty()) {
    throw os::Error(driver ? fmt::format("`--gpu native` found no GPU ({})", driver->error_name)
                           : "`--gpu native` found no NVIDIA driver",
                    "name the GPU, as in `--gpu sm_90`, or run `cuweld doctor`");
  }
  std::vector<arch::Gpu> distinct;
  for (const arch::Gpu& gpu : driver->gpus) {
    const auto is_same = [&](const arch::Gpu& seen) {
      return seen.architecture == gpu.architecture;
    };
    if (std::none_of(distinct.begin(), distinct.end(), is_same)) distinct.push_back(gpu);
  }
  return distinct;
}

}  // namespace

std::optional<Driver> query_driver() {
  const std::optional<os::SharedLibrary> cuda = os::SharedLibrary::load_cuda_driver();
  if (!cuda) return std::nullopt;

  int version = 0;
  cuda->function<int(int*)>("cuDriverGetVersion")(&version);
  Driver driver{.cuda = {version / 1000, version % 1000 / 10}};
  driver.error = list_gpus(*cuda, driver);
  const char* name = nullptr;
  cuda->function<int(int, const char**)>("cuGetErrorName")(driver.error, &name);
  driver.error_name = name != nullptr ? name : fmt::format("error {}", driver.error);
  return driver;
}

std::vector<arch::Gpu> resolve_gpus(std::string_view option) {
  if (option == "native") return native_gpus();
  const std::optional<arch::Architecture> named = arch::Architecture::parse(option);
  // "12" is far more likely a mistake for 12.0 than compute capability 1.2.
  if (!named || named->number < 20) {
    throw os::Error(fmt::format("`{}` is not a GPU architecture", option),
                    "write it as sm_90, 90 or 9.0, or use `native` for this machine's GPUs");
  }
  return {{.architecture = {named->number}}};
}

}  // namespace cuweld::nvcc
