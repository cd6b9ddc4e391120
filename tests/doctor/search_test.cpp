// The program's side of the searches that the CMake package does too. The cases are shared with
// tests/package/test_shared_cases.py.
#include <gmock/gmock.h>

#include <cstdlib>
#include <functional>
#include <nlohmann/json.hpp>

#include "doctor/host_compilers.h"
#include "os/environment.h"
#include "os/files.h"
#include "os/text.h"

namespace cuweld::doctor {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::json;
using Strings = std::map<std::string, std::string>;

class Search : public testing::Test {
 protected:
  ~Search() override {
    for (const auto& [name, value] : saved_) setenv(name.c_str(), value.c_str(), 1);
  }

  // Calls `check` for each case of a file, with only that case's programs and variables in place.
  void for_each_case(const char* file, const std::function<void(const Json&)>& check) {
    const Json document = Json::parse(
        os::replace_all(os::read_file(fs::path(SHARED_CASES) / file), "@", root_.string()));
    for (const Json& test : document.at("cases")) {
      SCOPED_TRACE(test.at("name").get<std::string>());
      fs::remove_all(root_);
      for (const auto& [name, script] : test.at("programs").get<Strings>()) {
        fs::create_directories((root_ / name).parent_path());
        os::write_file(root_ / name,
                       "#!/bin/sh\n" + document.at("scripts").at(script).get<std::string>());
        fs::permissions(root_ / name, fs::perms::owner_all);
      }
      for (const auto& [name, target] : test.value("symlinks", Strings())) {
        fs::create_symlink(target, root_ / name);
      }
      set_environment(test.at("environment").get<Strings>());
      check(test);
    }
  }

  const fs::path& root() const { return root_; }

 private:
  void set_environment(Strings settings) {
    for (const char* name :
         {"PATH", "CUDACXX", "CUDAToolkit_ROOT", "CUDA_PATH", "CUDA_HOME", "CONDA_PREFIX", "CXX",
          "CUDAHOSTCXX", "CUDAFLAGS", "NVCC_CCBIN", "NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS"}) {
      saved_.emplace(name, os::environment(name).value_or(""));
      setenv(name, settings[name].c_str(), 1);
    }
  }

  os::ScratchFolder scratch_;
  fs::path root_ = fs::canonical(scratch_.path()) / "case";
  Strings saved_;
};

TEST_F(Search, FindsTheToolkitsInTheOrderOfThePackage) {
  for_each_case("toolkit_search.json", [&](const Json& test) {
    std::vector<std::string> found;
    for (const nvcc::Candidate& candidate : nvcc::find_toolkits()) {
      const std::string path = candidate.nvcc.string();
      if (path.starts_with(root().string())) found.push_back(candidate.origin + ": " + path);
    }
    EXPECT_EQ(found, test.at("found").get<std::vector<std::string>>());
  });
}

TEST_F(Search, ChoosesTheSameHostCompilerAsThePackage) {
  for_each_case("host_compilers.json", [](const Json& test) {
    const std::vector<HostCompiler> compilers = find_host_compilers();
    const auto chosen = choose_host_compiler({.max_gcc = 13, .max_clang = 18}, compilers);
    EXPECT_EQ(chosen ? Json(compilers[*chosen].path.string()) : Json(), test.at("chosen"));
  });
}

}  // namespace
}  // namespace cuweld::doctor
