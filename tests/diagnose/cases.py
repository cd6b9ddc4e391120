"""The projects in fixtures/, and how to run cuweld on one. fixtures/README.md has the format."""

import json
import os
import shutil
import unittest
from pathlib import Path

from support import NO_OTHER_RUNTIME, cmake_programs, run, toolkit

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

    def options(self):
        """The options of `check` and `fix`."""
        options = self.get("arguments", [])
        return options if "--gpu" in options else ["--gpu", DEFAULT_GPU, *options]


def all_cases():
    return [Case(path.parent) for path in sorted(FIXTURES.glob("*/case.json"))]
