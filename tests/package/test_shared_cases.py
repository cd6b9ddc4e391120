"""The package's side of the logic that the program has too. Both are tested on cases/."""

import json
import shutil
import unittest
from pathlib import Path

from projects import PACKAGE, cmake
from support import run, scratch, toolkit, write_files

CASES = Path(__file__).parent / "cases"
SETTINGS = """PATH CUDACXX CUDAToolkit_ROOT CUDA_PATH CUDA_HOME CONDA_PREFIX CXX CUDAHOSTCXX
    CUDAFLAGS NVCC_CCBIN NVCC_PREPEND_FLAGS NVCC_APPEND_FLAGS"""


def run_script(folder, modules, text, env=None):
    """What a CMake script prints, given the package's modules."""
    lines = ["cmake_minimum_required(VERSION 3.22)"]
    lines += [f'include("{PACKAGE}/detail/{module}.cmake")' for module in modules]
    write_files(folder, {"script.cmake": "\n".join([*lines, text])})
    return run(shutil.which(cmake()), "-P", "script.cmake", cwd=folder, env=env).stderr.strip()


class Architectures(unittest.TestCase):
    def rows(self):
        """(code, kind of code, architecture of the link, whether the code serves it)"""
        for line in (CASES / "architectures.txt").read_text().splitlines():
            if line and not line.startswith("#"):
                code, gpu, sass, ptx = line.split()
                yield code, "real", gpu, sass == "yes"
                # PTX for 90a runs on sm_90, but a link must ask for the same features.
                if code == gpu + "a":
                    yield code, "virtual", code, True
                yield code, "virtual", gpu, ptx == "yes" and code != gpu + "a"

    def test_the_package(self):
        rows = list(self.rows())
        text = "".join(
            f"_cuweld_can_link(links {code}-{kind} {gpu})\nmessage(${{links}})\n"
            for code, kind, gpu, _ in rows
        )
        answers = run_script(scratch(self), ["architectures"], text).split()
        for (*row, expected), answer in zip(rows, answers, strict=True):
            self.assertEqual(answer == "TRUE", expected, row)

    def test_nvlink(self):
        tools, folder = toolkit("13.0") / "bin", scratch(self)
        known = run(tools / "nvcc", "--help").stdout
        bodies = {
            "callee": ".visible .func f() { ret; }",
            "caller": ".extern .func f();\n.visible .entry k() { call f; ret; }",
        }

        def assemble(name, target):
            text = f".version 9.0\n.target sm_{target}\n.address_size 64\n{bodies[name]}\n"
            write_files(folder, {f"{name}.ptx": text})
            command = ("-c", f"-arch=sm_{target}", f"{name}.ptx", "-o", f"{name}.cubin")
            run(tools / "ptxas", *command, cwd=folder)

        rows = [x for x in self.rows() if f"'sm_{x[0]}'" in known and f"'sm_{x[2]}'" in known]
        self.assertGreater(len(rows), 30)
        for code, kind, gpu, expected in rows:
            assemble("callee", code)
            assemble("caller", gpu)
            image = "elf,file=callee.cubin" if kind == "real" else "ptx,file=callee.ptx"
            options = ("-64", "--device-c", f"--image3=kind={image},sm={code}")
            run(tools / "fatbinary", *options, "--create=callee.fatbin", cwd=folder)
            command = (f"-arch=sm_{gpu}", "caller.cubin", "callee.fatbin", "-o", "linked.cubin")
            link = run(tools / "nvlink", *command, cwd=folder, status=None)
            self.assertEqual(link.returncode == 0, expected, (code, kind, gpu, link.stderr))


# Stands in for an nvcc that accepts GCC 13 and Clang 18 at most, and records the compiler it got.
NVCC = """#!/bin/sh
compiler=$NVCC_CCBIN allowed=
for word in $NVCC_PREPEND_FLAGS "$@" $NVCC_APPEND_FLAGS; do
  case $word in
    -ccbin=* | --compiler-bindir=*) compiler=${word#*=} ;;
    -allow-unsupported-compiler) allowed=1 ;;
  esac
done
printf %s "$compiler" >"$0.compiler"
case $allowed$("$compiler") in 14*__GNUC__*) exit 1 ;; esac
"""


class Search(unittest.TestCase):
    def cases(self, name):
        """Makes the files of each case, and yields it with its directory and its environment."""
        text = (CASES / name).read_text()
        for index in range(len(json.loads(text)["cases"])):
            folder = scratch(self)
            document = json.loads(text.replace("@", str(folder)))
            case = document["cases"][index]
            for path, script in case["programs"].items():
                write_files(folder, {path: f"#!/bin/sh\n{document['scripts'][script]}\n"})
                (folder / path).chmod(0o755)
            for path, target in case.get("symlinks", {}).items():
                (folder / path).symlink_to(target)
            yield case, folder, dict.fromkeys(SETTINGS.split()) | case["environment"]

    def test_toolkit(self):
        text = """file(GLOB CMAKE_IGNORE_PATH /usr/local/cuda*/bin /opt/cuda/bin)
            _cuweld_find_nvcc(nvcc problem)
            message("${nvcc}")"""
        for case, folder, env in self.cases("toolkit_search.json"):
            with self.subTest(case["name"]):
                first = case["found"][0].partition(": ")[2]
                expected = first if Path(first).exists() else ""
                self.assertEqual(run_script(folder, ["find_nvcc"], text, env), expected)

    def test_host_compiler(self):
        text = """set(_CUWELD_NVCC "${CMAKE_BINARY_DIR}/nvcc")
            find_program(CMAKE_CXX_COMPILER NAMES $ENV{CXX} c++ g++ NO_DEFAULT_PATH PATHS ENV PATH)
            _cuweld_choose_host_compiler(compiler problem)
            message("${problem}")"""
        for case, folder, env in self.cases("host_compilers.json"):
            with self.subTest(case["name"]):
                (write_files(folder, {"nvcc": NVCC}) / "nvcc").chmod(0o755)
                problem = run_script(folder, ["host_compiler", "toolkit"], text, env)
                if case["chosen"]:
                    self.assertEqual((folder / "nvcc.compiler").read_text(), case["chosen"])
                else:
                    self.assertIn("cannot use the host compiler", problem)
