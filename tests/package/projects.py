"""Configuring and building projects that use the package."""

import os
import re
import shlex
import unittest
from pathlib import Path

from support import ROOT, cmake_programs, run, scratch, toolkit, write_files

FIXTURES = Path(__file__).parent / "fixtures"
PACKAGE = ROOT / "cmake"
NO_GPU = 77

# The variables that would affect the search for a toolkit, or the link.
CLEAN = dict.fromkeys(
    ["CUDACXX", "CUDAARCHS", "CUDAHOSTCXX", "CUDAFLAGS", "CUDA_HOME", "CUDA_PATH", "LIBRARY_PATH"]
)


def nvcc(version):
    return toolkit(version) / "bin/nvcc"


def cmake(version=None):
    return cmake_programs(version) / "cmake" if version else "cmake"


class Project:
    def __init__(self, source, build, compiler=None, generator="Ninja", config="Release", **more):
        self.source, self.build_folder, self.generator = source, build, generator
        self.config = config
        self.cmake = cmake(more.get("cmake_version"))
        self.env = {**CLEAN, "CUDACXX": compiler} if compiler else {}

    def configure(self, *arguments, status=0, env=None):
        """What CMake printed, with its line wrapping undone."""
        result = run(
            self.cmake,
            *("-S", self.source, "-B", self.build_folder, "-G", self.generator),
            *(f"-Dcuweld_DIR={PACKAGE}", f"-DCMAKE_BUILD_TYPE={self.config}"),
            *("--no-warn-unused-cli", *arguments),
            status=status,
            env={**self.env, **(env or {})},
        )
        return result.stdout + re.sub(r"\s+", " ", result.stderr)

    def build(self, *arguments):
        """The commands that ran, and what they printed."""
        result = run(
            self.cmake,
            *("--build", self.build_folder, "--config", self.config, "--verbose"),
            *("--parallel", max(1, os.cpu_count() // 2), *arguments),
            env=self.env,
        )
        return result.stdout + result.stderr

    def install(self, prefix):
        run(self.cmake, "--install", self.build_folder, "--config", self.config, "--prefix", prefix)


class Sketch(unittest.TestCase):
    """Tests that configure many small projects in one build folder, so CUDA is set up only once."""

    toolkit = "13.0"
    generator = "Ninja"
    head = "cmake_minimum_required(VERSION 3.22)\nproject(sketch LANGUAGES CXX)\n"
    preamble = "find_package(cuweld REQUIRED)\ncuweld_enable_cuda(ARCHITECTURES 90)\n"
    first_line = 5
    folder_name = ""

    @classmethod
    def setUpClass(cls):
        folder = scratch(cls) / cls.folder_name
        cls.project = Project(folder / "p", folder / "b", nvcc(cls.toolkit), cls.generator)
        names = ["a.cu", "b.cu", "c.cu", "d.cu", "x.cpp", "y.cpp", "z.c"]
        write_files(cls.project.source, dict.fromkeys(names, ""))

    def configure(self, text, *arguments, files=None, **options):
        files = {**(files or {}), "CMakeLists.txt": self.head + self.preamble + text}
        write_files(self.project.source, files)
        return self.project.configure(*arguments, **options)

    def commands(self, *parts, manifest="build.ninja"):
        listing = run("ninja", "-C", self.project.build_folder, "-f", manifest, "-t", "commands")
        lines = listing.stdout.splitlines()
        return [shlex.split(line) for line in lines if all(part in line for part in parts)]

    def command(self, *parts, **options):
        (only,) = self.commands(*parts, **options)
        return only

    def compile(self, target, source, **options):
        return self.command(" -c ", f"/{target}.dir/", f"{source}.o", **options)

    def device_link(self, target, **options):
        return self.command(" -dlink ", f"-o CMakeFiles/{target}.dir/", **options)

    def link(self, output):
        return self.command(f"-o {output} ")
