"""Checkouts of one project, each as if on a machine of its own."""

import contextlib
import json
import os
import re
import shutil
import signal
import unittest
from pathlib import Path

from support import CUWELD, cuweld, real_nvcc, run, scratch, write_files

SOURCE = """\
#include "step.h"
__global__ void NAME_kernel(int* x) { *x += step; }
int NAME(int* x) {
  NAME_kernel<<<1, 1>>>(x);
  return 100;
}
"""
FILES = {
    **{f"{name}.cu": SOURCE.replace("NAME", name) for name in "abc"},
    "step.h": "constexpr int step = 1;\n",
    "Makefile": "all: a.o b.o c.o\n%.o: %.cu\n\t'$(CUWELD)' '$(NVCC)' -arch=sm_90 -c $<\n",
}
HEAVY_STAGES = {"cudafe++", "cicc", "ptxas", "host compile"}


def warnings_of(result):
    return re.findall(r"cuweld: warning: (.*)", result.stdout + result.stderr)


def daemons_in(runtime):
    """The ids of the daemons that were started for that runtime folder."""
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if (process / "cwd").readlink().is_relative_to(runtime):
                found.append(int(process.name))
    return found


def end_daemons(runtime):
    for daemon in daemons_in(runtime):
        with contextlib.suppress(ProcessLookupError):
            os.kill(daemon, signal.SIGKILL)


class Checkout:
    def __init__(self, top, env, nvcc):
        self.top, self.nvcc = top, nvcc
        self.folder = write_files(top / "project", FILES)
        self.runtime, self.log = top / "runtime", top / "log.json"
        self.env = {
            **{name: None for name in os.environ if name.startswith("CUWELD_REMOTE")},
            "CUWELD_CACHE_DIR": top / "cache",
            "CUWELD_LOG": self.log,
            "XDG_RUNTIME_DIR": self.runtime,
            "CUWELD_REMOTE_TIMEOUT": "60s",  # So that a busy machine is no fault.
            "MAKEFLAGS": None,
            **env,
        }

    def write(self, files):
        write_files(self.folder, files)

    def edit(self, name, old, new):
        self.write({name: (self.folder / name).read_text().replace(old, new, 1)})

    def cuweld(self, *arguments, status=0):
        return cuweld(*arguments, cwd=self.folder, env=self.env, status=status)

    def compile(self, *options, name="a", status=0):
        """Returns the object, and sets `result`, `warnings`, `outcome` and `ran`."""
        self.log.write_text("")
        options = options or ["-arch=sm_90"]
        self.result = self.cuweld(self.nvcc, *options, "-c", f"{name}.cu", status=status)
        self.warnings = warnings_of(self.result)
        record = json.loads(self.log.read_text())
        self.outcome = record["outcome"]
        self.ran = {step["name"] for step in record["steps"] if not step["reused"]} & HEAVY_STAGES
        return (self.folder / f"{name}.o").read_bytes() if self.result.returncode == 0 else None

    def publish(self, *options):
        product = self.compile(*options)
        self.warnings += warnings_of(self.cuweld("cache", "flush"))
        return product

    def make(self, jobs=2):
        """One build of every file. Returns the objects, and sets `result` and `warnings`."""
        command = ["make", "-B", f"-j{jobs}", f"CUWELD={CUWELD}", f"NVCC={self.nvcc}"]
        self.result = run(*command, cwd=self.folder, env=self.env)
        self.warnings = warnings_of(self.result)
        return [(self.folder / f"{name}.o").read_bytes() for name in "abc"]

    def forget(self):
        shutil.rmtree(self.env["CUWELD_CACHE_DIR"], ignore_errors=True)

    def remote_counts(self):
        return json.loads(self.cuweld("cache", "stats", "--format", "json").stdout)["remote"]


class SharingCase(unittest.TestCase):
    nvcc = shutil.which("nvcc") and real_nvcc("nvcc")

    def setUp(self):
        if not self.nvcc:
            self.skipTest("no nvcc")
        self.top = scratch(self)
        self.env = {}

    def checkout(self, name, **env):
        checkout = Checkout(self.top / name, self.env | env, self.nvcc)
        self.addCleanup(end_daemons, checkout.runtime)
        return checkout

    def started(self, server):
        self.addCleanup(server.stop)
        return server

    def assert_one_warning(self, checkout, pattern):
        self.assertEqual(len(checkout.warnings), 1, checkout.warnings)
        self.assertRegex(checkout.warnings[0], pattern)


class Faults(SharingCase):
    """Builds in one folder, so that every object can be compared with that of a sound build."""

    @classmethod
    def setUpClass(cls):
        if not cls.nvcc:
            raise unittest.SkipTest("no nvcc")
        cls.home = scratch(cls)
        cls.right = Checkout(cls.home, {}, cls.nvcc).make()

    def builder(self, **env):
        checkout = Checkout(self.home, self.env | env, self.nvcc)
        checkout.runtime = checkout.env["XDG_RUNTIME_DIR"] = scratch(self)
        self.addCleanup(end_daemons, checkout.runtime)
        checkout.forget()
        return checkout

    def assert_build_survives(self, checkout, pattern, jobs=2):
        self.assertTrue(checkout.make(jobs) == self.right, "the objects differ")
        self.assert_one_warning(checkout, pattern)

    def assert_compile_survives(self, checkout, pattern):
        self.assertTrue(checkout.compile() == self.right[0], "the objects differ")
        self.assert_one_warning(checkout, pattern)
