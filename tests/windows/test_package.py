"""The package under Windows builds of CMake, Ninja and nvcc, with LLVM standing in for MSVC."""

import json
import os
import re
import unittest

from support import ROOT, TOOLS, scratch, write_files
from wine import CUWELD_EXE, FIXTURES, TOOLKIT, exports, fake_msvc, windows_path, wine

GENERATOR = os.environ.get("GENERATOR", "Ninja")
CONFIG = os.environ.get("CONFIG", "Release")
CMAKE = TOOLS / {"3.22": "windows-cmake-3.22"}.get(os.environ.get("CMAKE"), "windows")
PACKAGE = ROOT / "cmake"


class Case(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = scratch(cls)
        cls.env = fake_msvc(cls.folder / "Visual Studio")
        cls.env["CUDAToolkit_ROOT"] = windows_path(TOOLKIT)

    @classmethod
    def cmake(cls, *arguments, env=None, status=0):
        program = CMAKE / "cmake/data/bin/cmake.exe"
        result = wine(program, *arguments, env={**cls.env, **(env or {})}, status=status)
        return result.stdout + re.sub(r"\s+", " ", result.stderr)

    @classmethod
    def configure(cls, source, build, *arguments, **options):
        return cls.cmake(
            *("-S", source, "-B", build, "-G", GENERATOR, f"-DCMAKE_BUILD_TYPE={CONFIG}"),
            *(f"-Dcuweld_DIR=Z:{PACKAGE}", *arguments),
            **options,
        )

    @classmethod
    def build(cls, build):
        return cls.cmake("--build", build, "--config", CONFIG, "--verbose")

    def output(self, folder, name):
        return folder / (CONFIG if "Multi" in GENERATOR else "") / name


class Shapes(Case):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.built = cls.folder / "my build"
        cls.configured = cls.configure(
            FIXTURES / "shapes", cls.built, f"-DCUWELD_PROGRAM=Z:{CUWELD_EXE}"
        )
        cls.commands = cls.build(cls.built).splitlines()

    def test_programs_link_and_find_their_dlls(self):
        for folder, name in [("cuda", "behind"), ("plain", "by_hand"), ("plain", "uses_marked")]:
            with self.subTest(name):
                wine(self.output(self.built / folder, f"{name}.exe"))

    def test_nothing_goes_through_the_program(self):
        self.assertEqual([line for line in self.commands if "cuweld.exe" in line], [])

    def test_all_exports_functions_and_kernels(self):
        names = exports(self.output(self.built / "cuda", "everything.dll"))
        self.assertLessEqual({"?everything@@YAHXZ", "?scale@@YAXPEAM@Z"}, set(names))

    def test_header_exports_what_is_marked(self):
        names = exports(self.output(self.built / "cuda", "marked.dll"))
        self.assertEqual([name for name in names if name.startswith("?")], ["?marked@@YAHXZ"])

    def test_the_shared_runtime_lies_beside_the_program(self):
        self.assertTrue(self.output(self.built / "plain", "cudart64_13.dll").exists())

    def test_all_keeps_objects_readable(self):
        self.assertIn("INTERPROCEDURAL_OPTIMIZATION is off for host", self.configured)

    def test_a_link_has_one_runtime(self):
        (link,) = [line for line in self.commands if re.search(r"/out:\S*everything.dll", line)]
        self.assertIn("cudart_static.lib", link)
        self.assertNotIn("cudart.lib", link)

    def test_an_optimised_build_has_lto(self):
        self.assertIn("device link in Release: LTO", self.configured)
        links = [line for line in self.commands if " -dlink " in line]
        self.assertEqual({" -dlto " in line for line in links}, {CONFIG == "Release"})

    def test_objects_hold_their_libraries(self):
        objects = self.output(self.built / "cuda", "objects.objects.lib")
        source = write_files(
            self.folder / "outside",
            {
                "CMakeLists.txt": f"""
            cmake_minimum_required(VERSION 3.22)
            project(outside CXX)
            add_executable(outside "Z:{FIXTURES}/shapes/main.cpp")
            target_link_libraries(outside "Z:{objects}" "Z:{TOOLKIT}/lib/x64/cudart_static.lib")"""
            },
        )
        self.configure(source, source / "b")
        self.build(source / "b")
        wine(self.output(source / "b", "outside.exe"))

    def test_a_project_without_cuda_uses_the_installed_library(self):
        prefix, build = self.folder / "my prefix", self.folder / "consumer"
        self.cmake("--install", self.built, "--config", CONFIG, "--prefix", prefix)
        self.configure(FIXTURES / "consumer", build, f"-DCMAKE_PREFIX_PATH=Z:{prefix}")
        self.build(build)
        wine(self.output(build, "consumer.exe"))

    def test_inspect_reads_the_dll(self):
        dll = self.output(self.built / "cuda", "everything.dll")
        output = wine(CUWELD_EXE, "inspect", dll, "--kernels", "--format", "json").stdout
        self.assertIn("scale(float*)", json.dumps(json.loads(output)))


class Search(Case):
    """What the package says before it enables CUDA."""

    def enable(self, before="", arguments="", **options):
        source = write_files(
            scratch(self),
            {
                "CMakeLists.txt": f"""
            cmake_minimum_required(VERSION 3.22)
            project(p CXX)
            find_package(cuweld REQUIRED)
            {before}
            _cuweld_prepare_cuda(ARCHITECTURES 90 {arguments})
            message(STATUS "host [${{CMAKE_CUDA_HOST_COMPILER}}] [${{_CUWELD_LIBRARY_FLAG}}]")
            if(DEFINED CMAKE_CUDA_HOST_COMPILER)
              message(FATAL_ERROR "Visual Studio would warn of that")
            endif()"""
            },
        )
        return self.configure(source, self.folder / "b", "--fresh", **options)

    # No Visual Studio runs under Wine, so these set what its generator would.
    STUDIO = 'set(CMAKE_GENERATOR "Visual Studio 17 2022")\nset(ENV{PATH} "C:/windows/system32")\n'

    def test_visual_studio_has_the_nvcc_of_its_toolset(self):
        said = self.enable(
            self.STUDIO + "set(CMAKE_VS_PLATFORM_TOOLSET_CUDA 13.0)",
            env={"CUDA_PATH_V13_0": windows_path(TOOLKIT), "CUDAHOSTCXX": "other.exe"},
        )
        self.assertIn(f"cuweld: CUDA 13.0 (Z:{TOOLKIT}/bin/nvcc.exe)", said)
        self.assertIn("host [] []", said)

    def test_visual_studio_without_a_toolset_is_optional(self):
        said = self.enable(self.STUDIO, "OPTIONAL")
        self.assertIn("going on without CUDA. Visual Studio has no CUDA toolset.", said)

    def test_no_cl_on_path_is_named(self):
        said = self.enable('set(ENV{PATH} "C:/windows/system32")', status=1)
        self.assertIn("nvcc needs Visual Studio's cl.exe", said)
