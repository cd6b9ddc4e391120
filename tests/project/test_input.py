"""What `cuweld check` makes of bad and unusual input, and what it leaves alone."""

import json
import os
import re
import unittest

from support import cuweld, scratch, toolkit, write_files

LISTS = """cmake_minimum_required(VERSION 3.22)
project(demo CXX)
# Flags for the kernels.
set(flags -O2 --use_fast_math)
add_library(demo demo.cpp)
target_compile_options(demo PRIVATE ${flags})
"""
RULE = "nvcc-flag-reaches-host-compiler"
FOUND = [(RULE, "CMakeLists.txt", 4, [6, 5])]
HEAD = "cmake_minimum_required(VERSION 3.22)\nproject(demo NONE)\n"


def check(folder, *options, status=1, **more):
    result = cuweld("check", folder, "--format", "json", *options, status=status, **more)
    return [
        (each["rule"], each["file"], each["line"], [place["line"] for place in each["related"]])
        for each in json.loads(result.stdout)["findings"]
    ]


class Case(unittest.TestCase):
    def project(self, lists=LISTS, name="demo"):
        return write_files(scratch(self) / name, {"CMakeLists.txt": lists, "demo.cpp": ""})


class Refusals(Case):
    def refusal(self, *arguments, **options):
        result = cuweld("check", *arguments, status=2, **options)
        self.assertEqual(result.stdout, "")
        return result.stderr

    def test_no_project(self):
        folder = scratch(self)
        self.assertIn(f"no CMakeLists.txt in {folder}", self.refusal(folder))
        self.assertIn("is not a folder", self.refusal(folder / "missing"))

    def test_a_folder_in_the_place_of_the_file(self):
        folder = write_files(scratch(self), {"CMakeLists.txt/x": ""})
        self.assertIn("CMakeLists.txt", self.refusal(folder))

    def test_no_cmake(self):
        self.assertIn("no cmake on PATH", self.refusal(self.project(), env={"PATH": scratch(self)}))

    def test_an_argument_that_cmake_refuses(self):
        self.assertIn("--no-such-option", self.refusal(self.project(), "--", "--no-such-option"))

    def test_a_path_that_is_not_utf_8(self):
        self.assertIn("not UTF-8", self.refusal(self.project(name=os.fsdecode(b"caf\xe9"))))

    def test_a_gpu_that_is_none(self):
        self.assertIn("banana", self.refusal(self.project(), "--gpu", "banana"))


class Spellings(Case):
    def test_each_gives_the_same_findings(self):
        spellings = {
            "plain": LISTS,
            "CRLF": LISTS.replace("\n", "\r\n"),
            "byte-order mark": "\ufeff" + LISTS,
            "upper case": re.sub(r"(?m)^\w+", lambda name: name[0].upper(), LISTS),
            "bracket arguments": LISTS.replace("--use_fast_math", "[=[--use_fast_math]=]"),
            "bracket comment": LISTS.replace("-O2", "#[[ ) ]] -O2"),
            "Latin-1 comment": LISTS.replace("kernels", "noyaux accélérés").encode("latin-1"),
            "tabs": LISTS.replace(" ", "\t").replace("(", "\t("),
            "no last line end": LISTS.rstrip(),
        }
        for name, lists in spellings.items():
            with self.subTest(name):
                self.assertEqual(check(self.project(lists)), FOUND)

    def test_a_syntax_error_is_a_finding(self):
        self.assertEqual(check(self.project(HEAD + "set(x\n"))[0][::2], ("syntax-error", 3))

    def test_utf_16_is_named(self):
        result = cuweld("check", self.project(LISTS.encode("utf-16")), status=1)
        self.assertRegex(result.stdout, r"error\[syntax-error\].*UTF-")

    def test_an_empty_file_is_no_fault(self):
        self.assertEqual(check(self.project(""), status=0), [])


class Paths(Case):
    def test_odd_names(self):
        for name in ("my project", "d\u00e9mo (copy) & 'more'", "-demo"):
            with self.subTest(ascii(name)):
                self.assertEqual(check(self.project(name=name), "--build"), FOUND)

    def test_every_way_to_name_the_project(self):
        project = self.project()
        (project.parent / "link").symlink_to(project)
        for name in (".", "CMakeLists.txt", "../demo/", "../link"):
            with self.subTest(name):
                self.assertEqual(check(name, cwd=project), FOUND)

    def test_the_toolkit_is_found_behind_a_script(self):
        script = f'#!/bin/sh\nexec "{toolkit("13.0")}/bin/nvcc" "$@"\n'
        scripts = write_files(scratch(self) / "bin", {"nvcc": script})
        (scripts / "nvcc").chmod(0o755)
        project = self.project(LISTS.replace("--use_fast_math", ""))
        write_files(project, {"demo.cpp": "#include <cuda_runtime.h>\n"})
        env = {"PATH": f"{scripts}:{os.environ['PATH']}"}
        found = check(project, "--build", env=env, status=None)
        self.assertEqual([rule for rule, *_ in found], ["cuda-headers-not-visible-to-cxx"])


class Silence(Case):
    def test_on_the_line_or_above_it(self):
        comment = f"# cuweld: ignore misspelt-name, {RULE}"
        for lists in (
            LISTS.replace("--use_fast_math)", f"--use_fast_math) {comment}"),
            LISTS.replace("# Flags for the kernels.", comment).replace("\n", "\r\n"),
            LISTS.replace("set(flags", f"set(flags {comment}\n"),
        ):
            with self.subTest(lists):
                self.assertEqual(check(self.project(lists), status=0), [])

    def test_only_the_rule_that_it_names(self):
        lists = LISTS.replace("--use_fast_math)", "--use_fast_math) # cuweld: ignore misspelt-name")
        self.assertEqual(check(self.project(lists)), FOUND)

    def test_a_failed_build_is_still_an_error(self):
        lists = LISTS.replace("--use_fast_math", "--use_fast_math").replace(
            "# Flags for the kernels.", f"# cuweld: ignore {RULE} build-failed"
        )
        [finding] = check(self.project(lists), "--build")
        self.assertEqual(finding[0], "build-failed")
