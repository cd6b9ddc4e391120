"""cmake/detail/nvcc_options.txt against the tools of every installed toolkit, and against GCC."""

import os
import re
import subprocess
import tempfile
import unittest
from collections import Counter, namedtuple
from functools import cache
from pathlib import Path

TABLE = Path(__file__).resolve().parents[2] / "cmake/detail/nvcc_options.txt"
TOOLS = Path(os.environ["CUWELD_TEST_TOOLS"])
PROGRAMS = ("nvcc", "ptxas", "nvlink", "fatbinary")
LISTS = {"list", "paths", "options", "warnings"}

Row = namedtuple("Row", "of value tool cache lto host long short attached since until")
Documented = namedtuple("Documented", "short placeholder")


def release(text):
    return tuple(int(part) for part in text.split("."))


def read_rows():
    for line in TABLE.read_text().splitlines():
        columns, _, note = line.partition("#")
        if columns:
            *facts, short = [None if word == "-" else word for word in columns.split()]
            limits = {
                "since": "0",
                "until": "99",
                **dict(re.findall(r"(since|until) ([\d.]+)", note)),
            }
            attached = bool(short) and short.endswith("*")
            yield Row(*facts, short and short.rstrip("*"), attached, *map(release, limits.values()))


ROWS = list(read_rows())
TOOLKITS = {
    release(nvcc.parts[-3].removeprefix("cuda-")): nvcc.parent
    for nvcc in TOOLS.glob("cuda-*/bin/nvcc")
}
NEWEST_FIRST = sorted(TOOLKITS, reverse=True)


def output_of(*command):
    with tempfile.TemporaryDirectory() as directory:
        done = subprocess.run(
            command,
            cwd=directory,
            env={**os.environ, "LC_ALL": "C"},
            capture_output=True,
            text=True,
        )
    return done.stdout + done.stderr


@cache
def documented(toolkit, program):
    """The options in a program's --help, by their long spellings."""
    options = {}
    for line in output_of(TOOLKITS[toolkit] / program, "--help").splitlines():
        if match := re.match(r"(--[\w-]+) *(.*?) *(?:\((-[\w-]+)\)|\1.*|$)", line):
            options[match[1]] = Documented(match[3], match[2])
    return options


def kind_of_value(program, spelling):
    """What a program's own complaints say of an option's value, or None if it is unknown there."""
    answer = output_of(program, f"{spelling}=1")
    if "Unknown option" in answer:
        return None
    if "no argument expected" in answer:
        return "none"
    return "required" if "argument expected" in output_of(program, spelling) else "optional"


def spellings(row):
    return [spelling for spelling in (row.long, row.short) if spelling]


def expected_rows(programs):
    """The rows of these programs that an installed toolkit should have."""
    return [
        row
        for row in ROWS
        if row.of in programs and any(row.since <= each <= row.until for each in TOOLKITS)
    ]


@unittest.skipUnless(TOOLKITS, f"no toolkit is installed in {TOOLS}")
class Toolkits(unittest.TestCase):
    def test_every_option_of_nvcc_has_a_row(self):
        known = {row.long for row in ROWS if row.of == "nvcc"}
        for toolkit in TOOLKITS:
            options = documented(toolkit, "nvcc")
            self.assertGreater(len(options), 100)
            self.assertEqual(set(options) - known, set(), f"CUDA {toolkit}")

    def test_rows_agree_with_the_help(self):
        for toolkit in TOOLKITS:
            for row in ROWS:
                option = row.of in PROGRAMS and documented(toolkit, row.of).get(row.long)
                if not option:
                    continue
                with self.subTest(toolkit=toolkit, of=row.of, option=row.long):
                    self.assertTrue(row.since <= toolkit <= row.until)
                    if option.short:
                        self.assertEqual(row.short, option.short)
                    # For some options that take a value, the help shows none.
                    if option.placeholder:
                        self.assertIsNotNone(row.value)
                    if option.placeholder and row.value != "options":
                        self.assertEqual(row.value in LISTS, option.placeholder.endswith(",..."))

    def test_a_tool_accepts_each_spelling_with_its_kind_of_value(self):
        """This also covers the options that no help shows, such as -Xcudafe."""
        for row in expected_rows(PROGRAMS):
            for spelling in spellings(row):
                kinds = (kind_of_value(TOOLKITS[each] / row.of, spelling) for each in NEWEST_FIRST)
                expected = {None: "none", "optional": "optional"}.get(row.value, "required")
                # ptxas reads a lone -O as asking for help.
                if (row.of, spelling) != ("ptxas", "-O"):
                    with self.subTest(of=row.of, option=spelling):
                        self.assertEqual(next(filter(None, kinds), None), expected)

    def test_a_value_can_be_attached_where_a_row_says_so(self):
        for row in expected_rows(PROGRAMS):
            if row.attached:
                answer = output_of(TOOLKITS[NEWEST_FIRST[0]] / row.of, f"{row.short}64")
                self.assertNotIn("Unknown option", answer, row)

    def test_options_that_are_passed_on_reach_their_tool(self):
        programs = {"host": "gcc", "linker": r"g\+\+", "archiver": r"(\S+ )?\S*\bar\b"}
        for row in expected_rows(["nvcc"]):
            if row.value != "options" or row.since > (13, 2):  # Those tools run only on request.
                continue
            goal = "-lib" if row.tool == "archiver" else "-link"
            nvcc = TOOLKITS[NEWEST_FIRST[0]] / "nvcc"
            plan = output_of(nvcc, "--dryrun", goal, "a.cu", f"{row.short}=-marker")
            program = programs.get(row.tool, row.tool)
            self.assertRegex(plan, rf"(?m)^#\$ \S*{program}\S* .*-marker", row)

    def test_the_front_end_accepts_its_rows(self):
        for row in expected_rows(["cudafe"]):
            word = f"{row.long}=177" if row.value else row.long
            answer = output_of(TOOLKITS[NEWEST_FIRST[0]] / "cudafe++", word)
            self.assertIn("missing source file name", answer, row)


class Table(unittest.TestCase):
    def test_no_program_has_a_long_spelling_twice(self):
        counts = Counter((row.of, row.long or row.short) for row in ROWS)
        self.assertEqual([option for option, count in counts.items() if count > 1], [])

    def test_gcc_knows_the_spellings_that_the_host_column_names(self):
        clang_only = {"-stdlib", "--stdlib", "-Xclang"}
        for row in ROWS:
            for column, spelling in (("long", row.long), ("short", row.short)):
                if row.host not in (column, "both") or spelling in clang_only:
                    continue
                values = ("64", "c++17", "max-unroll-times=1")
                forms = [[spelling, "64"], *([f"{spelling}={value}"] for value in values)]
                answers = (output_of("gcc", "-###", *form) for form in forms)
                with self.subTest(option=spelling):
                    self.assertTrue(any("unrecognized" not in answer for answer in answers))
