"""An object from the cache gets the module id that nvcc would give it."""

import os
import re

from launcher_case import COMPILE, LauncherCase
from support import CUWELD, require_gpu, run, toolkit, write_files

PRIVATE = """\
#include <cassert>
#include <memory>
namespace {
struct Own { int n; };
__device__ int count;
__global__ void tick(Own* own) { assert(own); count += own->n; }
}
static __global__ void reset() { count = 0; }
static void start(Own* own) { assert(own); reset<<<1, 1>>>(); tick<<<1, 1>>>(own); }
"""
# The first external definition ends the module id. With none, the end is random.
NAMED = "int external = 1;\n" + PRIVATE + "void go() { start(std::make_shared<Own>().get()); }\n"
RANDOM = PRIVATE + "static int started = (start(nullptr), 0);\n"
LTO = ("-gencode=arch=compute_90,code=[sm_90,lto_90]", "-dc", "a.cu")


class Checkouts(LauncherCase):
    def checkout(self, name, text):
        self.folder = write_files(self.top / name, {"a.cu": text})

    def module_id(self, name="a.o"):
        return re.search(rb"__fatbinwrap(\w+)", (self.folder / name).read_bytes())[1]

    def assert_shared(self, text, *arguments):
        self.checkout("one", text)
        self.launch(*arguments)
        self.checkout("anöther one", text)
        self.assertTrue(self.assert_as_nvcc(*arguments))
        self.assertEqual(self.outcome, "unchanged")


class ModuleIds(Checkouts):
    def test_a_copy_in_another_folder_is_nvccs_byte_for_byte(self):
        self.assert_shared(NAMED, "-O2", "-rdc=true", *COMPILE)
        self.checkout("a comment more", NAMED + "// A remark.\n")
        self.assert_as_nvcc("-O2", "-rdc=true", *COMPILE)
        self.assertEqual(self.outcome, "same_tokens")

    def test_the_steps_are_renamed_if_the_host_can_compute_with_the_id(self):
        text = NAMED + "char letter() { return typeid(Own).name()[16]; }\n"
        self.checkout("one", text)
        self.launch("-O2", *COMPILE)
        self.checkout("two", text)
        self.assert_as_nvcc("-O2", *COMPILE)
        self.assertEqual(self.ran, {"host compile"})

    def test_a_random_id_is_new_each_time_that_a_linker_would_see_it(self):
        self.write({"a.cu": RANDOM})
        ids = set()
        for name in ("a.o", "a.o", "b.o"):
            self.launch("-arch=sm_90", "-dc", "a.cu", "-o", name)
            ids.add(self.module_id(name))
        self.assertEqual((len(ids), self.outcome), (3, "unchanged"))
        self.verify("-arch=sm_90", "-dc", "a.cu")
        run(self.nvcc, "-arch=sm_90", "-shared", "-dlink", "a.o", "b.o", cwd=self.folder)

    def test_lto_code_that_holds_a_random_id_is_compiled_again(self):
        self.write({"a.cu": RANDOM})
        self.launch(*LTO)
        first = self.module_id()
        self.launch(*LTO)
        self.assertNotEqual(self.module_id(), first)
        self.assertIn("cicc", self.ran)

    def test_lto_code_that_does_not_is_kept(self):
        text = "template <int> __global__ void k() {}\ntemplate __global__ void k<1>();\n"
        self.write({"a.cu": text})
        self.launch(*LTO)
        first = self.module_id()
        self.verify(*LTO)
        self.assertNotEqual(self.module_id(), first)
        self.assertEqual(self.outcome, "unchanged")


class Releases(Checkouts):
    def setUp(self):
        self.nvcc = toolkit(os.environ["TOOLKIT"]) / "bin/nvcc"
        super().setUp()

    def test_every_kind_of_image(self):
        newest = max(int(n) for n in re.findall(r"\d+", run(self.nvcc, "--list-gpu-code").stdout))
        codes = [f"-gencode=arch=compute_{n},code=[sm_{n},compute_{n}]" for n in (80, newest)]
        for options in (("-dc",), ("-c", "-Xfatbin=-compress-all"), ("-c", "--no-compress")):
            with self.subTest(options):
                self.assert_shared(NAMED, *codes, *options, "a.cu")

    def test_a_link_to_the_source_counts_by_its_real_path(self):
        self.launch("-rdc=true", *COMPILE)
        (self.folder / "a.cu").rename(self.top / "real.cu")
        (self.folder / "a.cu").symlink_to(self.top / "real.cu")
        self.assert_as_nvcc("-rdc=true", *COMPILE)
        self.assertEqual(self.ran, set())


class Seed(Checkouts):
    def test_a_seed_in_the_place_of_a_random_end(self):
        self.nvcc = toolkit("13.2") / "bin/nvcc"
        self.assert_shared(RANDOM, "-rdc=true", "-frandom-seed=7", *COMPILE)


class OnAGpu(Checkouts):
    def test_two_libraries_with_a_copy_of_one_file_each_run_their_own_code(self):
        require_gpu()
        copied = """__device__ int value();
            static __device__ int result;
            static __global__ void fetch() { result = value(); }
            int run() {
              int seen = -1;
              fetch<<<1, 1>>>();
              cudaMemcpyFromSymbol(&seen, result, sizeof seen);
              return seen;
            }"""
        for n in (1, 2):
            self.checkout(str(n), copied)
            own = f"""__device__ int value() {{ return {n}; }}
                int run();
                __attribute__((visibility("default"))) int run{n}() {{ return run(); }}"""
            self.write({"own.cu": own})
            for source in ("own.cu", "a.cu"):
                self.launch("-arch=native", "-dc", "-Xcompiler=-fPIC,-fvisibility=hidden", source)
            self.assertEqual(bool(self.ran), n == 1)
            link = ("-arch=native", "-shared", "a.o", "own.o", "-o", self.top / f"lib{n}.so")
            run(CUWELD, self.nvcc, *link, cwd=self.folder, env=self.env)
        main = 'int run1(), run2();\nint main() { __builtin_printf("%d %d", run1(), run2()); }\n'
        self.write({"main.cpp": main})
        run("g++", "main.cpp", self.top / "lib1.so", self.top / "lib2.so", cwd=self.folder)
        self.assertEqual(run(self.folder / "a.out").stdout, "1 2")
