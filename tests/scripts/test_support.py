"""The test runner's verdicts, and the cache of CMake's compiler detection."""

import os
import secrets
import sys
import unittest

from support import run, scratch, write_files

MODULE = """import unittest, support
class Cases(unittest.TestCase):
    def test_passes(self): pass
    def test_fails(self): self.fail()
    def test_lacks_a_tool(self): self.skipTest("no tool")
    def test_needs_a_platform(self): support.skip_on_this_platform("no namespaces")
    def test_skips_a_part(self):
        with self.subTest(): self.skipTest("no tool")
class Empty(unittest.TestCase): pass
"""


class Runner(unittest.TestCase):
    def statuses(self, *names):
        """The runner's exit status outside CI, and in it."""
        folder = write_files(scratch(self), {"sample.py": MODULE})
        command = (sys.executable, "-B", "-m", "support.runner", "sample", *names)
        return [run(*command, cwd=folder, env={"CI": ci}, status=None).returncode for ci in ("", 1)]

    def test_a_pass_does_not_hide_a_skip_or_a_failure(self):
        for case, expected in {
            "passes": [0, 0],
            "fails": [1, 1],
            "lacks_a_tool": [77, 1],
            "skips_a_part": [77, 1],
            "needs_a_platform": [0, 0],
        }.items():
            with self.subTest(case):
                self.assertEqual(self.statuses("Cases.test_passes", f"Cases.test_{case}"), expected)

    def test_a_module_in_which_nothing_ran_does_not_pass(self):
        self.assertEqual(self.statuses("Cases.test_needs_a_platform"), [77, 77])
        self.assertEqual(self.statuses("Empty"), [1, 1])


class DetectionCache(unittest.TestCase):
    def configure(self, before_project, status=0, env=None):
        """Returns the folder in which CMake keeps what it knows of the compiler."""
        lists = f"cmake_minimum_required(VERSION 3.22)\n{before_project}\nproject(p CUDA)\n"
        folder = write_files(scratch(self), {"CMakeLists.txt": lists})
        run("cmake", "-S", folder, "-B", folder / "b", "-G", "Ninja", status=status, env=env)
        return next(folder.glob("b/CMakeFiles/*/CMakeSystem.cmake")).parent

    def test_a_hit_gives_what_a_real_detection_does(self):
        flags = f"set(CMAKE_CUDA_FLAGS -DNEW_{secrets.token_hex(8)})"
        real = self.configure(flags, env={"DETECTION_CACHE_URL": None})
        miss, hit = self.configure(flags), self.configure(flags)
        self.assertTrue((miss / "CompilerIdCUDA/a.out").exists())
        self.assertFalse((hit / "CompilerIdCUDA/a.out").exists())
        for each in (miss, hit):
            for name in ("CMakeCUDACompiler.cmake", "../../CMakeCache.txt"):
                texts = [
                    (x / name).read_text().replace(str(x.parents[2]), "") for x in (each, real)
                ]
                self.assertEqual(*texts)
        self.assertTrue(os.access(hit / "CMakeDetermineCompilerABI_CUDA.bin", os.X_OK))

    def test_it_does_not_hide_a_setting_that_breaks_the_detection(self):
        self.configure("")
        self.configure("set(CMAKE_CUDA_FLAGS -arch=sm_1)", status=1)
        self.configure("set(CMAKE_CUDA_ARCHITECTURES 1)", status=1)
        self.configure("", status=1, env={"NVCC_APPEND_FLAGS": "-arch=sm_1"})
