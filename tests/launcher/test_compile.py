"""The launcher gives what nvcc gives, and does no more work than an edit calls for."""

import os
import shutil

from launcher_case import COMPILE, HEAVY_STAGES, SOURCE, LauncherCase
from support import CUWELD, cuweld, run, toolkit

PRIVATE = "static __device__ int count;\nnamespace { __global__ void tick() { ++count; } }\n"
UNUSED = "__global__ void idle() { int unused; }\n"
TWO = ("-gencode=arch=compute_80,code=sm_80", "-gencode=arch=compute_90,code=[sm_90,lto_90]")

# As in some rows of scripts/matrix.py. Fewer steps are then reused: see docs/launcher.md.
HOST_IS_CLANG = "clang" in os.environ.get("NVCC_PREPEND_FLAGS", "")


class Toolkit(LauncherCase):
    def setUp(self):
        self.nvcc = toolkit(os.environ["TOOLKIT"]) / "bin/nvcc"
        super().setUp()

    def test_each_edit_runs_only_its_steps(self):
        edits = [
            ("", "", "compiled", HEAVY_STAGES),
            ("", "", "unchanged", set()),
            ("int launch", "// Two\n// lines.\nint launch", "same_tokens", set()),
            ("*x += 1;", "\n*x += 2;\n", "partly_reused", HEAVY_STAGES - {"host compile"}),
            ("100", "200", "partly_reused", HEAVY_STAGES - {"ptxas"}),
        ]
        if HOST_IS_CLANG:
            edits[2] = (*edits[2][:2], "partly_reused", HEAVY_STAGES - {"ptxas"})
            edits[3] = (*edits[3][:2], "compiled", HEAVY_STAGES)
        text = SOURCE + PRIVATE + "void start() { tick<<<1, 1>>>(); }\n"
        for old, new, outcome, stages in edits:
            self.write({"a.cu": (text := text.replace(old, new))})
            self.assertTrue(self.assert_as_nvcc("-O2", *COMPILE))
            self.assertEqual((self.outcome, self.ran), (outcome, stages))

    def test_a_kernel_edit_in_another_checkout_needs_no_host_compile(self):
        text = SOURCE + "static __device__ int n;\nstatic __global__ void tick() { ++n; }\n"
        text += "void start() { tick<<<1, 1>>>(); }\n"
        self.write({"a.cu": text})
        self.launch("-O2", "-rdc=true", *COMPILE)
        self.folder = self.top / "elsewhere"
        self.write({"a.cu": text.replace("++n", "--n")})
        self.assertTrue(self.assert_as_nvcc("-O2", "-rdc=true", *COMPILE))
        self.assertEqual(HEAVY_STAGES - self.ran, set() if HOST_IS_CLANG else {"host compile"})

    def test_relocatable_code_for_two_architectures(self):
        self.assertTrue(self.assert_as_nvcc(*TWO, "-dc", "-MMD", "-MP", "a.cu"))
        self.assertEqual(self.outcome, "compiled")


class Options(LauncherCase):
    def test_debug_information_follows_the_lines(self):
        self.launch("-g", "-G", *COMPILE)
        self.verify("-g", "-G", "-Xcompiler=-ffile-prefix-map=/a=/b", *COMPILE)
        self.assertEqual(self.ran, {"host compile"})
        self.write({"a.cu": "\n" + SOURCE})
        before = (self.folder / "a.o").read_bytes()
        self.launch("-g", "-G", *COMPILE)
        self.assertEqual(self.outcome, "compiled")
        self.assertNotEqual((self.folder / "a.o").read_bytes(), before)

    def test_threads_and_resource_usage(self):
        self.assertIn("registers", self.verify(*TWO, "-t2", "-Xptxas=-v", "-dc", "a.cu").stderr)
        self.assertEqual(self.outcome, "compiled")

    def test_clang_as_the_host_compiler(self):
        if not shutil.which("clang++"):
            self.skipTest("no clang++")
        self.assertTrue(self.assert_as_nvcc("-ccbin=clang++", *COMPILE))
        self.assertEqual(self.outcome, "compiled")

    def test_a_register_cap_reruns_only_ptxas(self):
        self.launch()
        self.assert_as_nvcc("-Xptxas=-maxrregcount=32", *COMPILE)
        self.assertEqual(self.ran, {"ptxas"})

    def test_a_host_option_reruns_only_the_host_compile(self):
        self.launch()
        self.assert_as_nvcc("-Xcompiler=-fno-plt,-Wshadow", *COMPILE)
        self.assertEqual(self.ran, {"host compile"})


class Diagnostics(LauncherCase):
    def test_a_warning_comes_back_with_its_line(self):
        self.write({"a.cu": SOURCE + UNUSED})
        first = self.launch().stderr
        self.assertIn("a.cu(6)", first)
        self.assertEqual((self.launch().stderr, self.outcome), (first, "unchanged"))
        self.write({"a.cu": "\n" + SOURCE + UNUSED})
        self.assertEqual(self.launch().stderr, first.replace("a.cu(6)", "a.cu(7)"))

    def test_a_host_warning_is_not_reused_for_other_lines(self):
        text = SOURCE + "bool less(int a, unsigned b) { return a < b; }\n"
        for line in (6, 7):
            self.write({"a.cu": "\n" * (line - 6) + text})
            self.assertIn(f"a.cu:{line}:", self.launch("-Xcompiler=-Wall", *COMPILE).stderr)

    def test_an_error_at_each_stage_is_reported_as_by_nvcc(self):
        errors = {
            "preprocessor": "#error no",
            "front end": "int x = missing;",
            "device only": "#ifdef __CUDA_ARCH__\nint x = missing;\n#endif",
            "ptxas": "__device__ int f(); __global__ void k(int* x) { *x = f(); }",
            "host": 'void f() __attribute__((error("no"))); void g() { f(); }',
            "assembler": 'void f() { asm("no_such_instruction"); }',
        }
        for stage, text in errors.items():
            with self.subTest(stage):
                self.write({"a.cu": UNUSED + text + "\n"})
                if stage == "assembler":  # Its message names a temporary file of GCC's.
                    self.assertEqual(self.launch(status=1).stderr.count("no_such_instruction"), 1)
                else:
                    self.assertIsNone(self.assert_as_nvcc())


class PassingThrough(LauncherCase):
    def test_what_is_not_understood_is_left_to_nvcc(self):
        self.launch("--keep", *COMPILE)
        self.assertTrue((self.folder / "a.ptx").exists())
        self.assertIn("release", self.launch("--version").stdout)
        self.assertIn("--nonsense", self.launch("--nonsense", *COMPILE, status=1).stderr)
        self.write({"b.cpp": "int b;"})
        self.launch("-c", "b.cpp")
        self.assertTrue((self.folder / "b.o").exists())
        reasons = self.statistics()["passed_through"]
        self.assertEqual((reasons["the option --keep"], sum(reasons.values())), (1, 4))
        self.assertIn("the option --keep", cuweld("cache", "stats", env=self.env).stdout)

    def test_a_spelling_that_nvcc_refuses_is_no_hit(self):
        command = ("-forward-unknown-to-host-compiler", *COMPILE)
        self.launch("-Wconversion", "-fmax-errors=3", "-pg", *command)
        self.assertEqual(self.outcome, "compiled")
        self.assert_as_nvcc("--Wconversion", "-fmax-errors=3", "-pg", *command)
        self.assert_as_nvcc("-Wconversion", "-fmax-errors", "3", "-pg", *command)

    def test_any_other_command_runs_unchanged(self):
        result = cuweld(
            "launch", "sh", "-c", 'cat; echo "$0"; exit 7', "--help", input="in ", status=7
        )
        self.assertEqual(result.stdout, "in --help\n")
        self.assertIn("cannot run", cuweld("launch", "no-such-program", status=2).stderr)

    def test_it_can_be_turned_off(self):
        self.launch("--version", env={"CUWELD_DISABLE": 1})
        self.assertFalse(self.cache.exists())

    def test_a_hit_starts_no_process(self):
        self.launch()
        log = self.top / "execs"
        trace = ("strace", "-f", "-qq", "-e", "trace=execve", "-o", log)
        run(*trace, CUWELD, self.nvcc, *COMPILE, cwd=self.folder, env=self.env)
        self.assertEqual(log.read_text().count("execve("), 1)

    def test_verify_fails_on_a_difference(self):
        text = 'case "$*" in *.cudafe1.cpp*) mkdir first 2>&- && set -- "$@" -O2;; esac\n'
        compiler = self.script("bin/g++", f'{text}exec {shutil.which("g++")} "$@"')
        said = self.verify("-ccbin", compiler, *COMPILE, status=2).stderr
        self.assertIn("the object is not what nvcc gives", said)
        self.assertFalse((self.folder / "a.o").exists())
