"""`cuweld fix` changes only the broken configuration. The others build as before."""

import json
import os
import re
import shutil
import unittest

from support import cuweld, run, scratch, toolkit, write_files

KERNEL = "__global__ void k() {}\n"
CALLS_RUNTIME = """#ifdef USE_CUDA
#include <cuda_runtime.h>
int main() { return cudaDeviceSynchronize(); }
#else
int main() {}
#endif
"""
LAUNCHES = """#ifdef USE_CUDA
__global__ void k() {}
int main() { k<<<1, 1>>>(); }
#else
int main() {}
#endif
"""
NO_TOOLKIT = ("-DCMAKE_DISABLE_FIND_PACKAGE_CUDAToolkit=ON", "-DCMAKE_CUDA_COMPILER=/absent/nvcc")


def using(version):
    programs = toolkit(version) / "bin"
    return {"CUDACXX": programs / "nvcc", "PATH": f"{programs}{os.pathsep}{os.environ['PATH']}"}


def findcuda_root(version):
    return f"-DCUDA_TOOLKIT_ROOT_DIR={toolkit(version)}"


class ProjectTest(unittest.TestCase):
    def project(self, body, **files):
        """Each keyword is a file, with `_` for its dot."""
        self.folder = scratch(self) / "project"
        self.lists = self.folder / "CMakeLists.txt"
        self.original = "cmake_minimum_required(VERSION 3.22)\n" + body
        sources = {"main.cpp": "int main() {}\n", "k.cu": KERNEL}
        sources |= {name.replace("_", "."): text for name, text in files.items()}
        write_files(self.folder, {"CMakeLists.txt": self.original, **sources})

    def fix(self, *arguments, version="13.0", status=0, gpu=()):
        env = using(version)
        options = ["--format", "json", *gpu, "--", findcuda_root(version), *arguments]
        result = cuweld("fix", self.folder, *options, env=env, status=status)
        self.edited = self.lists.read_text()
        return json.loads(result.stdout)

    def commands(self, text, arguments, version):
        self.lists.write_text(text)
        env = using(version)
        build = self.folder.parent / "build"
        shutil.rmtree(build, ignore_errors=True)
        run(
            "cmake",
            "-S",
            self.folder,
            "-B",
            build,
            "-G",
            "Ninja",
            findcuda_root(version),
            *arguments,
            env=env,
        )
        scripts = sorted(build.rglob("*_generated_*.cmake"))  # FindCUDA's hold nvcc's flags.
        listed = run("ninja", "-C", build, "-t", "commands").stdout
        return listed + "".join(script.read_text() for script in scripts)

    def assert_keeps(self, *arguments, version="13.0"):
        """Returns the commands of that configuration."""
        before = self.commands(self.original, arguments, version)
        self.assertEqual(self.commands(self.edited, arguments, version), before, self.edited)
        return before

    def assert_written(self, text):
        self.assertIn(text, self.edited)


def results(report):
    return {" ".join(each["arguments"]): each["result"] for each in report["configurations"]}


class Options(ProjectTest):
    def test_a_library_is_linked_in_the_branch_that_needs_it(self):
        self.project(
            """project(p CXX)
option(USE_CUDA "" ON)
option(TRACE "" OFF)
option(VENDOR "" OFF)
add_executable(app main.cpp)
target_link_libraries(app PRIVATE m)
if(TRACE)
  target_compile_definitions(app PRIVATE TRACE)
endif()
if(VENDOR)
  find_package(Absent REQUIRED)
  target_link_libraries(app PRIVATE Absent::lib)
endif()
if(USE_CUDA)
  find_package(CUDAToolkit REQUIRED)
  target_compile_definitions(app PRIVATE USE_CUDA)
  target_include_directories(app PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
endif()
""",
            main_cpp=CALLS_RUNTIME,
        )
        self.assertEqual(
            results(self.fix()),
            {
                "": "mended",
                "-DUSE_CUDA=OFF": "unchanged",
                "-DTRACE=ON": "mended",
                "-DVENDOR=ON": "unproved",
            },
        )
        link = "  target_link_libraries(app PRIVATE CUDA::cudart_static)\nendif()\n"
        self.assertEqual(self.edited, self.original.removesuffix("endif()\n") + link)
        self.assert_keeps("-DUSE_CUDA=OFF", *NO_TOOLKIT)

    def test_the_language_is_enabled_under_the_option_that_brings_cuda_code(self):
        self.project(
            """project(p CXX)
option(USE_CUDA "" ON)
add_executable(app main.cpp)
if(USE_CUDA)
  target_compile_definitions(app PRIVATE USE_CUDA)
endif()
""",
            main_cpp=LAUNCHES,
        )
        self.assertEqual(results(self.fix())["-DUSE_CUDA=OFF"], "unchanged")
        self.assert_written('"" ON)\nif(USE_CUDA)\n  enable_language(CUDA)\nendif()\n')
        self.assert_written("USE_CUDA)\n  set_source_files_properties(main.cpp PROPERTIES LANG")
        self.assert_keeps("-DUSE_CUDA=OFF", *NO_TOOLKIT)

    def test_an_option_that_no_branch_tests_becomes_the_condition(self):
        self.project(
            """project(p CXX)
option(BUILD_SHARED_LIBS "" ON)
add_library(core STATIC core.cpp)
add_library(api api.cpp)
target_link_libraries(api PRIVATE core)
""",
            core_cpp="int count;\nint next() { return ++count; }\n",
            api_cpp="int next();\nint api() { return next(); }\n",
        )
        self.fix()
        self.assert_written("if(BUILD_SHARED_LIBS)\n  set_target_properties(core PROPERTIES POS")
        self.assert_keeps("-DBUILD_SHARED_LIBS=OFF")

    def test_an_edit_that_no_condition_confines_is_taken_back(self):
        # The option is gone by the time that an if() could test it.
        self.project(
            """project(p CXX)
add_subdirectory(api)
add_library(core STATIC core.cpp)
""",
            core_cpp="int count;\nint next() { return ++count; }\n",
        )
        api = """option(AS_ARCHIVE "" OFF)
set(kind SHARED)
if(AS_ARCHIVE)
  set(kind STATIC)
endif()
unset(AS_ARCHIVE CACHE)
add_library(api ${kind} api.cpp)
target_link_libraries(api PRIVATE core)
"""
        source = "int next();\nint api() { return next(); }\n"
        write_files(self.folder, {"api/CMakeLists.txt": api, "api/api.cpp": source})
        left = self.fix(status=1)["left"][0]
        self.assertIn("would harm the configuration AS_ARCHIVE=ON", left["help"])
        self.assertEqual(self.edited, self.original)


class MoreOptions(ProjectTest):
    def test_a_condition_that_no_option_flips(self):
        self.project(
            """project(p CXX)
if(NOT APPLE)
  find_package(CUDAToolkit REQUIRED)
  add_compile_definitions(USE_CUDA)
  include_directories(${CUDAToolkit_INCLUDE_DIRS})
endif()
add_executable(app main.cpp)
""",
            main_cpp=CALLS_RUNTIME,
        )
        self.fix()
        self.assert_written(
            "if(NOT APPLE)\n  target_link_libraries(app PRIVATE CUDA::cudart_static)"
        )

    def test_an_optional_toolkit(self):
        self.project(
            """project(p CXX)
find_package(CUDAToolkit)
add_executable(app main.cpp)
if(CUDAToolkit_FOUND)
  target_compile_definitions(app PRIVATE USE_CUDA)
endif()
""",
            main_cpp=CALLS_RUNTIME,
        )
        self.fix()
        self.assert_keeps(*NO_TOOLKIT)

    def test_a_cu_file_that_the_cpu_build_passes_over(self):
        self.project(
            """project(p CXX)
option(USE_CUDA "" ON)
add_library(core core.cpp k.cu)
add_executable(app main.cpp)
target_link_libraries(app PRIVATE core)
target_compile_definitions(app PRIVATE $<$<BOOL:${USE_CUDA}>:ON_GPU>)
""",
            main_cpp="void f();\nint main() {\n#ifdef ON_GPU\nf();\n#endif\n}\n",
            core_cpp="",
            k_cu=KERNEL + "void f() {}\n",
        )
        self.fix()
        self.assert_keeps("-DUSE_CUDA=OFF", *NO_TOOLKIT)

    def test_a_backend_that_a_string_chooses(self):
        self.project(
            """project(p CXX)
add_executable(app main.cpp)
set(BACKEND cuda CACHE STRING "")
if(BACKEND STREQUAL "cpu")
  target_compile_definitions(app PRIVATE ON_CPU)
elseif(BACKEND STREQUAL "cuda")
  target_sources(app PRIVATE k.cu)
  target_compile_definitions(app PRIVATE ON_GPU)
endif()
""",
            main_cpp="void f();\nint main() {\n#ifdef ON_GPU\nf();\n#endif\n}\n",
            k_cu=KERNEL + "void f() {}\n",
        )
        self.fix()
        self.assert_keeps("-DBACKEND=cpu", *NO_TOOLKIT)

    def test_nested_options_and_a_subdirectory(self):
        self.project(
            """project(p CXX CUDA)
option(EXTRAS "" ON)
add_library(gpu k.cu)
add_executable(app main.cpp)
target_link_libraries(app PRIVATE gpu)
if(EXTRAS)
  add_subdirectory(extras)
endif()
""",
            main_cpp="void f();\nint main() { f(); }\n",
            k_cu="""#ifdef HELPER
__device__ int help();
__global__ void k(int* p) { *p = help(); }
#endif
void f() {}
""",
        )
        extras = """option(HELPER "" ON)
if(NOT HELPER)
  return()
endif()
target_sources(gpu PRIVATE help.cu)
target_compile_definitions(gpu PRIVATE HELPER)
"""
        helper = "__device__ int help() { return 1; }\n"
        write_files(self.folder, {"extras/CMakeLists.txt": extras, "extras/help.cu": helper})
        self.fix()
        self.assert_written("CUDA_SEPARABLE_COMPILATION ON")
        self.assert_keeps("-DEXTRAS=OFF")
        self.assert_keeps("-DHELPER=OFF")


class UserValues(ProjectTest):
    """What a user passes wins after the edit, where it won before."""

    def configure(self, *arguments, fresh=True, cudaarchs=""):
        """Configures the mended project, and returns its commands."""
        build = self.folder.parent / "user-build"
        if fresh:
            shutil.rmtree(build, ignore_errors=True)
        env = using("13.0") | {"CUDAARCHS": cudaarchs}
        options = ["-S", self.folder, "-B", build, "-G", "Ninja", findcuda_root("13.0"), *arguments]
        run("cmake", *options, env=env)
        return run("ninja", "-C", build, "-t", "commands").stdout

    def assert_builds_for(self, number, *arguments, **how):
        if number < 75:  # CMake's own test of CUDA 13's nvcc would fail.
            arguments += ("-DCMAKE_CUDA_COMPILER_FORCED=ON",)
        found = set(re.findall(r"sm_(\d+)", self.configure(*arguments, **how)))
        self.assertEqual(found, {str(number)}, self.edited)

    def assert_default_is_80(self, body, **files):
        self.project(body, **files)
        self.fix(gpu=("--gpu", "sm_80"))
        self.assert_builds_for(80)
        self.assert_builds_for(80, fresh=False)
        self.assert_builds_for(75, "-DCMAKE_CUDA_ARCHITECTURES=75", fresh=False)
        self.assert_builds_for(90, "-DCMAKE_CUDA_ARCHITECTURES=90")
        self.assert_builds_for(90, cudaarchs="90")
        self.assert_builds_for(90, fresh=False)


class Defaults(UserValues):
    def test_architectures_that_were_set_after_the_target(self):
        self.assert_default_is_80(
            "project(p CUDA)\nadd_library(k k.cu)\nset(CMAKE_CUDA_ARCHITECTURES 80)\n"
        )

    def test_an_added_standard(self):
        # The definition shows the standard even where CMake knows no flag for CUDA 20.
        self.project(
            'project(p CXX CUDA)\nset(CMAKE_CXX_STANDARD 14 CACHE STRING "")\n'
            "add_library(k k.cu)\n"
            "target_compile_definitions(k PRIVATE STD=$<TARGET_PROPERTY:CUDA_STANDARD>_)\n",
            k_cu="#include <optional>\nstd::optional<int> count;\n",
        )
        self.fix()
        self.assertIn("STD=17_", self.configure())
        self.assertIn("STD=_", self.configure("-DCMAKE_CXX_STANDARD=20"))
        self.assertIn("STD=20_", self.configure("-DCMAKE_CUDA_STANDARD=20"))

    def test_only_the_projects_list_loses_an_architecture(self):
        self.project(
            'set(CMAKE_CUDA_ARCHITECTURES "61;86" CACHE STRING "")\n'
            "project(p CUDA)\nadd_library(k k.cu)\n"
        )
        self.fix(gpu=("--gpu", "sm_86"))
        self.assert_builds_for(86)
        self.assert_builds_for(86, fresh=False)
        self.assert_builds_for(61, "-DCMAKE_CUDA_ARCHITECTURES=61")

    def test_the_environment_is_no_option(self):
        self.project(
            """project(p CXX)
find_package(CUDAToolkit REQUIRED)
add_executable(app main.cpp)
target_compile_definitions(app PRIVATE USE_CUDA)
target_include_directories(app PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
if(DEFINED ENV{TRACE})
  target_compile_definitions(app PRIVATE TRACE)
elseif("$ENV{MODE}" STREQUAL "fast" OR fast IN_LIST ENV{MODES})
  target_compile_definitions(app PRIVATE FAST)
endif()
""",
            main_cpp=CALLS_RUNTIME,
        )
        self.assertEqual(results(self.fix()), {"": "mended"})


class MoreDefaults(UserValues):
    def test_a_cached_default(self):
        self.assert_default_is_80(
            'project(p CUDA)\nset(CMAKE_CUDA_ARCHITECTURES 80 CACHE STRING "")\n'
            "add_library(k k.cu)\n"
        )

    def test_a_list_that_cannot_go_before_project(self):
        self.assert_default_is_80(
            "project(p CUDA)\nset(gpus 80)\nadd_library(k k.cu)\n"
            "set(CMAKE_CUDA_ARCHITECTURES ${gpus})\n"
        )

    def test_a_misspelt_variable(self):
        self.assert_default_is_80(
            "project(p CUDA)\nset(CMAKE_CUDA_ARCHITECTURE 80)\nadd_library(k k.cu)\n"
        )

    def test_a_source_that_needs_a_newer_architecture(self):
        self.assert_default_is_80(
            "project(p CUDA)\nadd_library(k k.cu)\n",
            k_cu="__global__ void k(int* p) { *p = __reduce_add_sync(~0u, *p); }\n",
        )

    def test_a_late_standard(self):
        self.project("project(p CUDA)\nadd_library(k k.cu)\nset(CMAKE_CUDA_STANDARD 14)\n")
        self.fix()
        self.assertIn("-std=c++14", self.configure())
        self.assert_keeps("-DCMAKE_CUDA_STANDARD=20")

    def test_a_list_under_a_test_or_in_another_variable(self):
        for default in [
            'set(GPUS "61;86" CACHE STRING "")',
            "if(NOT GPUS)\n  set(GPUS 61 86)\nendif()",
        ]:
            self.project(
                default + "\nset(CMAKE_CUDA_ARCHITECTURES ${GPUS})\n"
                "project(p CUDA)\nadd_library(k k.cu)\n"
            )
            self.fix(gpu=("--gpu", "sm_86"))
            self.assert_builds_for(86)
            self.assert_builds_for(61, "-DGPUS=61")


class Singletons(ProjectTest):
    def test_parting_two_copies_of_device_code_leaves_one_singleton(self):
        counter = "inline int& count() { static int n; return n; }\n"
        self.project(
            """project(p CXX CUDA)
set(CMAKE_CUDA_SEPARABLE_COMPILATION ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
add_library(kernels STATIC k.cu)
add_library(engine SHARED engine.cpp)
target_link_libraries(engine kernels)
add_executable(app main.cpp)
target_link_libraries(app engine)
""",
            engine_cpp=counter + "void bump() { ++count(); }\n",
            main_cpp=counter + "void bump();\nint main() { bump(); return count() + 40; }\n",
        )
        rules = [each["rule"] for each in self.fix()["findings"]]
        self.assertEqual(rules, ["relocatable-library-linked-twice"])
        self.commands(self.edited, [], "13.0")
        build = self.folder.parent / "build"
        run("ninja", "-C", build, env=using("13.0"))
        run(build / "app", status=41)


class Toolkits(ProjectTest):
    def setUp(self):
        toolkit("12.6")

    def test_a_default_before_project_stays_for_cuda_12(self):
        self.project(
            """if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES)
  set(CMAKE_CUDA_ARCHITECTURES 61 75)
endif()
project(p CUDA)
add_library(k k.cu)
"""
        )
        self.fix()
        self.assertIn("sm_61", self.assert_keeps(version="12.6"))
        self.assert_keeps("-DCMAKE_CUDA_ARCHITECTURES=75", version="12.6")

    def test_properties_flags_and_loops_stay_for_cuda_12(self):
        self.project(
            """project(p CUDA)
add_library(k k.cu)
set_target_properties(k PROPERTIES
  CUDA_ARCHITECTURES "70;80")
foreach(number 52 75)
  target_compile_options(k PRIVATE -gencode=arch=compute_${number},code=sm_${number})
endforeach()
string(APPEND CMAKE_CUDA_FLAGS " -gencode arch=compute_61,code=sm_61")
"""
        )
        self.fix()
        self.assertRegex(self.assert_keeps(version="12.6"), "sm_61.*sm_70.*sm_52")


class MoreToolkits(ProjectTest):
    def setUp(self):
        toolkit("12.6")

    def stays_for_cuda_12(self, body):
        self.project(body)
        self.fix()
        self.assertIn("_61", self.assert_keeps(version="12.6"))

    def test_a_plain_list_before_project(self):
        self.stays_for_cuda_12(
            'set(CMAKE_CUDA_ARCHITECTURES "61;75")\nproject(p CUDA)\nadd_library(k k.cu)\n'
        )

    def test_a_cached_list(self):
        self.stays_for_cuda_12(
            'set(CMAKE_CUDA_ARCHITECTURES 61 CACHE STRING "")\n'
            "project(p CUDA)\nadd_library(k k.cu)\n"
        )

    def test_flags_before_project(self):
        self.stays_for_cuda_12(
            """set(CMAKE_CUDA_ARCHITECTURES OFF)
set(CMAKE_CUDA_FLAGS "-gencode arch=compute_61,code=sm_61 -gencode arch=compute_75,code=sm_75")
string(APPEND CMAKE_CUDA_FLAGS " -O2")
project(p CUDA)
add_library(k k.cu)
"""
        )

    def test_findcuda(self):
        self.stays_for_cuda_12(
            """project(p CXX)
list(APPEND CUDA_NVCC_FLAGS -gencode arch=compute_60,code=sm_60)
find_package(CUDA REQUIRED)
cuda_add_library(k k.cu
  OPTIONS -gencode arch=compute_61,code=sm_61 -gencode arch=compute_75,code=sm_75)
"""
        )

    def test_each_toolkit_keeps_what_it_has(self):
        self.project(
            "project(p CUDA)\nset(CMAKE_CUDA_ARCHITECTURES 35 61 75)\nadd_library(k k.cu)\n"
        )
        self.fix()
        commands = self.commands(self.edited, [], "12.6")
        self.assertEqual([f"sm_{n}" in commands for n in (35, 61, 75)], [False, True, True])

    def test_a_newer_architecture_stays_for_cuda_13(self):
        self.project("set(CMAKE_CUDA_ARCHITECTURES 80 120)\nproject(p CUDA)\nadd_library(k k.cu)\n")
        self.fix(version="12.6")
        self.assertIn("sm_120", self.assert_keeps())

    def test_an_added_architecture_is_kept_from_cuda_12(self):
        self.project(
            "set(CMAKE_CUDA_ARCHITECTURES 80-real)\nproject(p CUDA)\nadd_library(k k.cu)\n"
        )
        self.fix(gpu=("--gpu", "sm_120"))
        self.assert_written("120")
        self.assert_keeps(version="12.6")

    def test_moved_headers_and_removed_libraries(self):
        self.project(
            """project(p CXX)
find_package(CUDAToolkit REQUIRED)
add_executable(app main.cpp)
target_include_directories(app PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
target_link_libraries(app PRIVATE m -lnvToolsExt)
""",
            main_cpp="#include <cuda/std/version>\nint main() {}\n",
        )
        self.fix()
        self.assertIn("-lnvToolsExt", self.assert_keeps(version="12.6"))
