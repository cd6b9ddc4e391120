"""The projects in fixtures/, and how to run cuweld on one. fixtures/README.md has the format."""

import atexit
import functools
import json
import os
import shutil
import tempfile
import unittest
from pathlib import Path

from support import NO_OTHER_RUNTIME, cmake_programs, cuweld, run, toolkit, write_files

FIXTURES = Path(__file__).parent / "fixtures"
DEFAULT_GPU = "sm_90"


class Case:
    def __init__(self, folder):
        self.name = folder.name
        self.project = folder / "project"
        self.fields = json.loads((folder / "case.json").read_text())
        self.kind = self.fields["kind"]

    def get(self, field, default=None):
        return self.fields.get(field, default)

    def require_packages(self):
        for package in self.get("needs", []):
            if not shutil.which("dpkg") or run("dpkg", "-s", package, status=None).returncode:
                raise unittest.SkipTest(f"{package} is not installed")

    def environment(self):
        variables, folders = {}, []
        if self.get("toolkit"):
            folders.append(toolkit(self.get("toolkit")) / "bin")
            variables["CUDACXX"] = folders[0] / "nvcc"
        if self.get("toolkit") == "pip":
            variables |= NO_OTHER_RUNTIME
        if self.get("cmake"):
            folders.append(cmake_programs(self.get("cmake")))
        if folders:
            variables["PATH"] = os.pathsep.join([*map(str, folders), os.environ["PATH"]])
        return variables

    def options(self, quick=False):
        """The options of `check` and `fix`. With `quick`, CMake is spared finding the compilers."""
        options = list(self.get("arguments", []))
        if "--gpu" not in options:
            options = ["--gpu", DEFAULT_GPU, *options]
        if quick and self.get("stage") != "configure" and not self.get("first_configure"):
            known = known_compilers(tuple(self.environment().items()))
            options += ["-C", known] if "--" in options else ["--", "-C", known]
        return options


def all_cases():
    return [Case(path.parent) for path in sorted(FIXTURES.glob("*/case.json"))]


def check(folder, *options, env=None):
    """The findings of `cuweld check`, whose exit status must agree with them."""
    result = cuweld("check", folder, "--format", "json", *options, env=env, status=None)
    if result.returncode not in (0, 1):
        raise AssertionError(f"cuweld exited with {result.returncode}\n{result.stderr}")
    findings = json.loads(result.stdout)["findings"]
    if result.returncode != any(finding["severity"] == "error" for finding in findings):
        raise AssertionError(f"status {result.returncode} for\n{result.stdout}")
    return findings


def faults(findings):
    return [finding for finding in findings if finding["severity"] != "note"]


@functools.cache
def known_compilers(environment=()):
    """An initial cache that gives a new build folder what one real configure has found out.

    Identifying the compilers takes longer than building most of these projects.
    """
    folder = Path(tempfile.mkdtemp(prefix="cuweld-test-"))
    atexit.register(shutil.rmtree, folder)
    lists = "cmake_minimum_required(VERSION 3.22)\nproject(seed C CXX CUDA)\n"
    write_files(folder, {"CMakeLists.txt": lists})
    run("cmake", "-S", folder, "-B", folder / "build", "-G", "Ninja", env=dict(environment))

    cache = {}
    for line in (folder / "build/CMakeCache.txt").read_text().splitlines():
        if line.startswith("CMAKE_"):
            name, _, value = line.partition("=")
            cache[name.partition(":")[0]] = value
    found = next((folder / "build/CMakeFiles").glob("*/CMakeSystem.cmake")).parent
    for leftover in found.glob("CompilerId*"):
        shutil.rmtree(leftover)
    with (found / "CMakeCUDACompiler.cmake").open("a") as script:
        script.write(f"""
cmake_policy(GET CMP0104 seed_policy)
if(seed_policy STREQUAL NEW AND NOT DEFINED CMAKE_CUDA_ARCHITECTURES)
  set(CMAKE_CUDA_ARCHITECTURES {cache["CMAKE_CUDA_ARCHITECTURES"]}
      CACHE STRING "CUDA architectures")
endif()
""")
    kept = [
        "PLATFORM_INFO_INITIALIZED",
        "EXECUTABLE_FORMAT",
        "AR",
        "RANLIB",
        "OBJCOPY",
        "OBJDUMP",
        "NM",
        "STRIP",
    ]
    lines = [f'file(COPY "{found}" DESTINATION "${{CMAKE_BINARY_DIR}}/CMakeFiles")']
    lines += [f'set(CMAKE_{name} "{cache["CMAKE_" + name]}" CACHE INTERNAL "")' for name in kept]
    write_files(folder, {"known.cmake": "\n".join(lines) + "\n"})
    return folder / "known.cmake"
