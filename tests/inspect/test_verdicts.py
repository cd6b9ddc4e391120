"""Whether programs run on sm_90: what inspect says, and what such a GPU really does."""

import json
import os
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from support import cuweld, require_gpu, run, scratch, toolkit
from support.binaries import fake_driver, gencode, inspect

SOURCES = Path(__file__).parent / "fixtures/launch"


def whole(code, empty=None):
    """One file compiled for `code`, and perhaps an empty one for other architectures."""
    return [("kernel.cu", code, "-c")] + ([("empty.cu", empty, "-c")] if empty else []), "sm_75"


def separable(kernel, link, twice=None, empty=None, define=None):
    """Relocatable files and their device link."""
    define = "CALLS_OTHER_FILE" if twice else define
    units = [("kernel.cu", kernel, f"-dc -D{define}" if define else "-dc")]
    others = [("twice.cu", twice, "-dc"), ("empty.cu", empty, "-dc")]
    return units + [unit for unit in others if unit[1]], link


CASES = {
    "its own machine code": (whole("sm_90"), "native"),
    "its own specific machine code": (whole("sm_90a"), "native"),
    "among others": (whole("sm_80 sm_90 sm_100"), "native"),
    "older machine code": (whole("sm_80 sm_89"), "no"),
    "newer machine code": (whole("sm_100"), "no"),
    "older machine code and PTX": (whole("sm_75 compute_75"), "jit"),
    "its own PTX": (whole("compute_90"), "jit"),
    "its own specific PTX": (whole("compute_90a"), "jit"),
    "newer PTX": (whole("sm_80 compute_100"), "no"),
    "older PTX beside newer code": (whole("compute_80 sm_120 compute_120"), "jit"),
    "a newer family": (whole("sm_100f compute_100f"), "no"),
    "an empty file for another GPU": (whole("sm_90", empty="sm_80"), "native"),
    "only an empty file for it": (whole("sm_100", empty="sm_90"), "no"),
    "linked for it": (separable("sm_90", "sm_90", twice="sm_90"), "native"),
    "linked for it from PTX": (separable("compute_80", "sm_90", twice="compute_80"), "native"),
    "linked for another": (separable("sm_80", "sm_80", twice="sm_80"), "no"),
    "linked for another, from PTX": (separable("compute_80", "sm_80", twice="compute_80"), "jit"),
    "one input lacks PTX": (separable("compute_80", "sm_80", twice="sm_80"), "no"),
    "inputs for it, link for another": (
        separable("sm_80 sm_90", "sm_80", twice="sm_80 sm_90"),
        "native",
    ),
    "inputs of both kinds": (separable("compute_80", "sm_80", twice="sm_80 sm_90"), "jit"),
    "linked for PTX alone": (separable("compute_80", "compute_80", twice="compute_80"), "jit"),
    "left out of the link for it": (separable("sm_80", "sm_90"), "no"),
    "left out of the link for another": (separable("sm_90", "sm_75"), "native"),
    "an empty input for another GPU": (separable("compute_80", "sm_80", empty="sm_80"), "jit"),
    "linked for it alone": (separable("sm_90a", "sm_90a"), "native"),
    "LTO for it": (separable("lto_80", "-dlto sm_90", twice="lto_80"), "native"),
    "LTO for another": (separable("lto_80", "-dlto sm_80", twice="lto_80"), "no"),
    "LTO for another, and PTX": (
        separable("lto_80 compute_80", "-dlto sm_80", twice="lto_80 compute_80"),
        "jit",
    ),
    "child kernel, linked for it": (
        separable("compute_80", "sm_90", define="LAUNCHES_CHILD"),
        "native",
    ),
    "child kernel, linked for another": (
        separable("compute_80", "sm_80", define="LAUNCHES_CHILD"),
        "jit",
    ),
}
LINKED_BY_THE_DRIVER = ["inputs for it, link for another", "left out of the link for another"]


def build_all(folder, nvcc):
    """Builds every case, compiling each distinct object once, and returns the programs."""
    units = sorted({unit for (sources, _), _ in CASES.values() for unit in sources})
    objects = {unit: folder / f"{index}.o" for index, unit in enumerate(units)}
    programs = {name: folder / f"program-{index}" for index, name in enumerate(CASES)}
    run("c++", "-c", SOURCES / "main.cpp", "-o", folder / "main.o")

    def compile_unit(unit):
        source, code, options = unit
        run(nvcc, *gencode(code), *options.split(), SOURCES / source, "-o", objects[unit])

    def link(name):
        (sources, code), _ = CASES[name]
        inputs = [objects[unit] for unit in sources]
        run(nvcc, *gencode(code), folder / "main.o", *inputs, "-o", programs[name])

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(compile_unit, units))
        list(pool.map(link, CASES))
    return programs


def verdict(program, gpu, env=None):
    runs = inspect(program, "--gpu", gpu, status=None, env=env)["gpus"][0]["runs"]
    cuweld("inspect", program, "--gpu", gpu, status=1 if runs == "no" else 0, env=env)
    return runs


class Predicted(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.programs = build_all(scratch(cls), toolkit("13.2") / "bin/nvcc")

    def test_every_case(self):
        for name, (_, expected) in CASES.items():
            with self.subTest(name):
                self.assertEqual(verdict(self.programs[name], "sm_90"), expected)

    def test_the_cause_names_what_the_module_defines(self):
        output = cuweld(
            "inspect", self.programs["one input lacks PTX"], "--gpu=90", status=1
        ).stdout
        self.assertRegex(output, r"module \d \(with twice\) has machine code for sm_80, and no PTX")

    def test_a_driver_older_than_the_toolkit_neither_compiles_nor_links(self):
        driver = fake_driver(self, (13, 0), [90])
        for name, (_, with_new_driver) in CASES.items():
            runs = with_new_driver == "native" and name not in LINKED_BY_THE_DRIVER
            with self.subTest(name):
                found = verdict(self.programs[name], "native", env=driver)
                self.assertEqual(found, "native" if runs else "no")
        for name in LINKED_BY_THE_DRIVER:
            output = cuweld("inspect", self.programs[name], "--gpu=90").stdout
            self.assertIn("the driver must link it, which takes one for CUDA 13.2", output)


def outcome(program):
    """How a program really runs, and what it printed."""
    plain = run(program, status=None, env={"CUDA_CACHE_DISABLE": 1}).stdout.strip()
    if plain != "ok":
        return "no", plain
    environment = {"CUDA_CACHE_DISABLE": 1, "CUDA_DISABLE_JIT": 1}
    without_jit = run(program, status=None, env=environment).stdout.strip()
    return "native" if without_jit == "ok" else "jit", without_jit


class OnGpu(unittest.TestCase):
    def compare(self, programs):
        options = ["--gpu=native", "--format=json"]
        reports = json.loads(cuweld("inspect", *programs.values(), *options, status=None).stdout)
        with ThreadPoolExecutor(8) as pool:
            outcomes = pool.map(outcome, programs.values())
            for name, report, (runs, said) in zip(
                programs, reports["files"], outcomes, strict=True
            ):
                print(f"{name}: {runs} ({said})", flush=True)
                with self.subTest(name):
                    self.assertEqual(report["gpus"][0]["runs"], runs)

    def test_every_case(self):
        require_gpu()
        self.compare(build_all(scratch(self), toolkit("13.0") / "bin/nvcc"))
