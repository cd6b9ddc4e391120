"""A base class for tests that device-link several files, with or without the launcher."""

import json
import os
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from support import CUWELD, cuweld, run, scratch, toolkit, write_files

ARCHITECTURE = os.environ.get("ARCHITECTURE", "90")


def in_parallel(work, items):
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return list(pool.map(work, items))


class LinkTest(unittest.TestCase):
    def setUp(self):
        release = os.environ.get("TOOLKIT", "13.0")
        self.nvcc = toolkit(release) / "bin/nvcc"
        self.can_split = release != "12.0"
        self.top = scratch(self)
        self.temporary = self.top / "tmp"
        self.temporary.mkdir()
        self.env = {
            "CUWELD_CACHE_DIR": self.top / "cache",
            "CUWELD_ISLANDS": "all",
            "TMPDIR": self.temporary,
            "MAKEFLAGS": None,
        }
        codes = ",".join(f"{code}_{ARCHITECTURE}" for code in ("lto", "sm", "compute"))
        self.codes = (f"-gencode=arch=compute_{ARCHITECTURE},code=[{codes}]",)
        self.link_options = (f"-arch=sm_{ARCHITECTURE}", "-dlto", "-Wno-deprecated-gpu-targets")

    def compile(self, folder, sources, *options, launcher=()):
        """Returns the objects' names."""

        def compile_one(source):
            name = Path(source).stem + ".o"
            common = ("-std=c++17", "-w", "-dc", source, "-o", name)
            run(*launcher, self.nvcc, *(options or self.codes), *common, cwd=folder, env=self.env)
            return name

        return in_parallel(compile_one, sources)

    def build(self, name, files, *options, **more):
        """Returns a new folder with the files, and the names of their objects."""
        folder = write_files(self.top / name, files)
        sources = [file for file in files if file.endswith((".cu", ".cpp"))]
        return folder, self.compile(folder, sources, *options, **more)

    def link(self, folder, *arguments, env=None, status=0, launcher=(CUWELD,)):
        command = (*launcher, self.nvcc, *self.link_options, *arguments)
        return run(*command, cwd=folder, env=self.env | (env or {}), status=status)

    def inspect(self, folder, *arguments):
        return json.loads(cuweld("inspect", "--format=json", *arguments, cwd=folder).stdout)

    def islands(self, folder, objects):
        return self.inspect(folder, "--islands", *objects)["islands"]

    def modules(self, folder, name):
        """How many device links a file holds."""
        (file,) = self.inspect(folder, "--images", name)["files"]
        return len({image["module"] for image in file["images"] if image["linkage"] == "linked"})

    def kernels(self, folder, name):
        """Each kernel's resources, by its target and its name."""
        (file,) = self.inspect(folder, "--images", "--kernels", name)["files"]
        linked = {image["module"] for image in file["images"] if image["linkage"] == "linked"}
        return {
            (kernel["target"], kernel["name"]): kernel["resources"]
            for kernel in file["kernels"]
            if kernel["module"] in linked
        }

    def statistics(self, env=None):
        printed = cuweld("cache", "stats", "--format=json", env=self.env | (env or {})).stdout
        return json.loads(printed)


def partition(islands):
    """The objects' names in each island, sorted for comparison."""
    return sorted(sorted(Path(name).stem for name in island["objects"]) for island in islands)
