#include <gmock/gmock.h>

#include <set>

#include "migrate/proof/harmless.h"
#include "migrate/proof/host_command.h"
#include "migrate/proof/products.h"
#include "os/files.h"
#include "project/shell.h"

namespace cuweld::migrate {
namespace {

class Excuses : public testing::Test {
 protected:
  Excuses() {
    for (const char* file :
         {"toolkit/cuda_runtime.h", "other/cuda_runtime.h", "a/one.h", "b/two.h", "c/one.h"}) {
      std::filesystem::create_directory((scratch.path() / file).parent_path());
      os::write_file(scratch.path() / file, file);
    }
  }

  std::string in(const std::string& name) const { return (scratch.path() / name).string(); }

  std::string folders(std::initializer_list<const char*> names) const {
    std::string lines;
    for (const char* name : names) lines += in(name) + "\n";
    return lines;
  }

  // The name of the excuse, or nothing.
  std::string_view judge(Key key, std::string before, std::string after,
                         bool is_mentioned = false) {
    const auto answer = [=](std::string_view) { return is_mentioned; };
    Circumstances circumstances{answer, Toolkit({in("toolkit/cuda_runtime.h")})};
    const Excuse* excuse =
        excuse_for({"", "", std::move(key), std::move(before), std::move(after)}, circumstances);
    return excuse ? excuse->name : "";
  }

  os::ScratchFolder scratch;
};

TEST_F(Excuses, EachHasACaseAndANearMissThatItRefuses) {
  struct Change {
    Key key;
    std::string before;
    std::string after;
    bool is_mentioned = false;
  };
  using enum Aspect;
  const std::map<std::string_view, std::pair<Change, Change>> cases = {
      {"unread-macro",
       {{{definition, "k_EXPORTS"}, "k_EXPORTS=1", ""},
        {{definition, "k_EXPORTS"}, "k_EXPORTS=1", "", true}}},
      {"same-headers",
       {{{include_folders}, folders({"toolkit", "a", "b"}), folders({"b", "a", "c"})},
        {{include_folders}, folders({"a", "c"}), folders({"c", "a"})}}},
      {"debug-information", {{{debug_information}, "-g", ""}, {{option, "cicc -g"}, present, ""}}},
      {"warnings", {{{warning, "-Wall"}, "", "-Wall"}, {{option, "-frtti"}, "-fno-rtti", ""}}},
      {"position-independent",
       {{{position_independence}, "", "-fPIC"}, {{position_independence}, "-fPIC", ""}}},
      {"host-default",
       {{{option, "-pthread"}, "", "-pthread"},
        {{option, "-fexceptions"}, "-fno-exceptions", "-fexceptions"}}},
      {"runtime-parts", {{{library, "rt"}, "-lrt", ""}, {{library, "cudart"}, "-lcudart", ""}}},
      {"toolkit-dependency",
       {{{needed_library, "libcublasLt.so.13"}, "", present},
        {{needed_library, "libcuda.so.1"}, "", present}}},
      {"toolkit-folder",
       {{{run_path, in("toolkit")}, "", present}, {{run_path, in("toolkit")}, present, ""}}},
      {"library-by-path",
       {{{library, "z"}, "-lz", "/usr/lib/libz.so"}, {{library, "z"}, "-lz", "/opt/libz.so"}}},
      {"idle-link-option",
       {{{link_option, "-DNDEBUG"}, present, ""}, {{link_option, "-Wl,-z,now"}, present, ""}}},
      {"further-device-link", {{{device_link}, "", "sm_80"}, {{device_link}, "sm_80", "sm_75"}}},
      {"kept-by-device-link",
       {{{device_code, "kernel k in linked sm_80"}, "", present},
        {{device_code, "kernel k in linked sm_80"}, present, ""}}},
      {"edited-checkout",
       {{{definition, "V"}, "V=1.0", "V=1.0-dirty"}, {{definition, "V"}, "V=1.0", "V=1.1"}}},
  };
  ASSERT_EQ(cases.size(), excuses().size());
  for (const Excuse& excuse : excuses()) {
    const auto& [harmless, harmful] = cases.at(excuse.name);
    EXPECT_EQ(judge(harmless.key, harmless.before, harmless.after, harmless.is_mentioned),
              excuse.name);
    EXPECT_EQ(judge(harmful.key, harmful.before, harmful.after, harmful.is_mentioned), "")
        << excuse.name;
  }
}

TEST_F(Excuses, NoneCoversWhatChangesTheCode) {
  using enum Aspect;
  for (const Aspect aspect :
       {compiler, definition, standard, optimisation, architectures, relocatability, option, source,
        library, library_order, runtime, device_code, needed_library, exported_symbol, test,
        generated_line, existence}) {
    EXPECT_EQ(judge({aspect, "x"}, "a", ""), "");
    EXPECT_EQ(judge({aspect, "x"}, "a", "b"), "");
  }
  EXPECT_EQ(judge({include_folders}, folders({"a", "b"}), folders({"a"})), "");
  EXPECT_EQ(judge({include_folders}, folders({"a"}), folders({"c", "a"})), "");
}

TEST_F(Excuses, NoneCoversWhatAProgramCanTell) {
  using enum Aspect;
  EXPECT_EQ(judge({definition, "NVCC"}, "NVCC=1", ""), "");
  EXPECT_EQ(judge({standard, "host of nvcc"}, "", "c++17"), "");
  EXPECT_EQ(judge({option, "-pthread"}, "", "-pthread", true), "");
  EXPECT_EQ(judge({needed_library, "libpthread.so.0"}, present, ""), "");
  EXPECT_EQ(judge({link_option, "-Ofast"}, present, ""), "");
  EXPECT_EQ(judge({link_option, "-rdynamic"}, present, ""), "");
}

TEST_F(Excuses, AHeaderMayHaveAnyNameOrOnlyBeAskedFor) {
  os::write_file(in("a/Table.def"), "1");
  os::write_file(in("b/Table.def"), "2");
  const IncludeOrders::Folders both{in("a"), in("b")};
  EXPECT_TRUE(IncludeOrders().find_the_same_headers(both, {in("b"), in("a")}));
  EXPECT_FALSE(IncludeOrders({"Table.def"}).find_the_same_headers(both, {in("b"), in("a")}));
  EXPECT_TRUE(IncludeOrders({}, {"one.h"}).find_the_same_headers({in("a")}, both));
  EXPECT_FALSE(IncludeOrders({}, {"two.h"}).find_the_same_headers({in("a")}, both));
  EXPECT_FALSE(IncludeOrders({}, {"cuda_runtime.h"}).find_the_same_headers({in("toolkit")}, {}));
}

TEST_F(Excuses, NoneCoversAnotherToolkit) {
  using enum Aspect;
  for (const std::string toolkit : {"toolkit", "other"}) {
    const std::vector<std::string_view> verdicts{
        judge({library, "cudart"}, "-lcudart", in(toolkit + "/libcudart.so")),
        judge({library, "cublasLt"}, "", in(toolkit + "/libcublasLt.so")),
        judge({library, "cudadevrt"}, "", in(toolkit + "/libcudadevrt.a")),
        judge({library_folder, in(toolkit)}, "", present),
        judge({run_path, in(toolkit)}, "", present),
        judge({include_folders}, folders({"a"}), folders({"a", toolkit.c_str()}))};
    for (const std::string_view verdict : verdicts) EXPECT_EQ(verdict.empty(), toolkit == "other");
  }
  EXPECT_EQ(judge({library, "cudart"}, "-lcudart", "/usr/lib/libcudart.so"), "");
}

project::Step step_for(std::string_view line) { return {project::shell_words(line), "/nowhere"}; }

TEST(HostCommands, SpellingAndOverriddenOptionsDoNotCount) {
  EXPECT_EQ(read_host_compile(
                step_for("cc -D A -O1 -frtti -isystem s -I i -I s -O2 -fno-rtti -c a.c -o a.o")),
            read_host_compile(
                step_for("cc -Ii -isystem/nowhere/s -DA=1 -fno-rtti -O2 -MD -MF d -c a.c")));
  EXPECT_NE(read_host_compile(step_for("cc -fno-rtti -frtti")),
            read_host_compile(step_for("cc -frtti -fno-rtti")));
  EXPECT_NE(read_host_link(step_for("cc -la -lb")), read_host_link(step_for("cc -lb -la")));
  EXPECT_EQ(read_host_link(step_for("cc -lcudart -lcudart_static")).at({Aspect::runtime}),
            "shared");
}

TEST(Comparison, ACompileMayMoveToAnotherTargetButNotVanish) {
  const Settings fast{{{Aspect::optimisation}, "-O3"}};
  const Settings slow{{{Aspect::optimisation}, "-O0"}};
  const Snapshot before{{"a", "k.cu", fast}, {"b", "k.cu", slow}};
  EXPECT_THAT(compare(before, {{"b", "k.cu", slow}, {"objects", "k.cu", fast}}),
              testing::IsEmpty());
  EXPECT_EQ(compare(before, {{"a", "k.cu", slow}, {"b", "k.cu", fast}}).size(), 2);
  const std::vector<Difference> lost = compare(before, {{"b", "k.cu", slow}});
  ASSERT_EQ(lost.size(), 1);
  EXPECT_EQ(lost[0].target, "a");
  EXPECT_EQ(lost[0].key.aspect, Aspect::existence);
}

TEST(Symbols, ModuleIdsAreLeftOut) {
  EXPECT_EQ(without_module_ids("_ZN32_GLOBAL__N__a1b2c3d4_4_k_cu_main1kEv"),
            "_ZN11_GLOBAL__N_1kEv");
  EXPECT_EQ(without_module_ids("__nv_static_21__a1b2c3d4_4_k_cu_main__Z1kv"), "_Z1kv");
  EXPECT_EQ(without_module_ids("_Z2k1v"), "_Z2k1v");
}

}  // namespace
}  // namespace cuweld::migrate
