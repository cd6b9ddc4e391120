#!/usr/bin/env python3
"""Runs the tests of the package, the launcher and the islands on each row of toolchains.

scripts/test builds the program and installs most tools, and scripts/install-matrix-tools adds the
rest. Results are kept in the build folder, so the rows may be run a few at a time.
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PAGE = ROOT / "docs/toolchains.md"
SKIPPED = 77


@dataclass(frozen=True)
class Suite:
    folder: str
    arguments: str
    verdict: str = "passes"  # What the table says if these tests pass.


@dataclass(frozen=True)
class Row:
    cmake: str
    cuda: str
    generator: str
    host: str
    consumer: str = ""  # How a user of the installed libraries enables CUDA, if at all.
    is_clang_cuda: bool = False


# The oldest and newest CMake with the oldest and newest CUDA, and some rows between them. Every
# CMake, toolkit, generator and host compiler is in at least one.
ROWS = {
    "oldest": Row("3.22", "12.0", "Unix Makefiles", "g++", consumer="cmake"),
    "old-cmake-new-cuda": Row("3.22", "13.2", "Ninja", "g++"),
    "old-cuda": Row("3.28", "12.0", "Ninja", "clang++"),
    "middle": Row("3.28", "12.6", "Unix Makefiles", "g++"),
    "new-cmake-old-cuda": Row("4.4", "12.0", "Ninja Multi-Config", "g++"),
    "newest": Row("4.4", "13.2", "Ninja", "clang++", consumer="cuweld"),
    "wheels": Row("4.4", "13.5", "Ninja", "g++"),
    "clang-cuda": Row("4.4", "12.6", "Ninja", "clang++-19", is_clang_cuda=True),
}

SUITES = {
    "Package": Suite("package", "test_shapes Build"),
    "Launcher": Suite("launcher", "test_compile Toolkit"),
    "Islands": Suite("symbols", "test_programs Workloads"),
}
CLANG_SUITES = {
    "Package": Suite("toolchains", "test_clang Package", "refuses: it drives only nvcc"),
    "Launcher": Suite("toolchains", "test_clang Launcher", "stands aside"),
}

# Three link workloads: one that copies a function, one that cannot be split, and one that can.
WORKLOADS = "borrowed-function|virtual-call|variables-used-by-host-code"


def programs(row: Row, tools: Path) -> dict[str, str]:
    return {
        "CMake": f"{tools}/cmake-{row.cmake}/bin/cmake",
        "CUDA": f"{tools}/cuda-{row.cuda}/bin/nvcc",
        "Host compiler": row.host,
    }


def version_of(program: str) -> str:
    banner = subprocess.check_output([program, "--version"], text=True)
    return str(re.findall(r"\d+\.\d+\.\d+", banner)[0])


def environment(row: Row, suite: Suite, build: Path, tools: Path, cache: str) -> dict[str, str]:
    variables = {
        **os.environ,
        "PATH": f"{build}/bin:{os.environ['PATH']}",  # The package then uses the program.
        "PYTHONPATH": f"{ROOT}/tests:{ROOT}/tests/{suite.folder}:{ROOT}/tests/package",
        "CUWELD_CACHE_DIR": cache,
        "CUWELD_TEST_PROGRAM": f"{build}/bin/cuweld",
        "CUWELD_TEST_TOOLS": str(tools),
        "CMAKE": row.cmake,
        "CONSUMERS": row.consumer,
        "CXX": row.host,
        "GENERATOR": row.generator,
        "ONLY": WORKLOADS,
        "TOOLKIT": row.cuda,
    }
    if row.is_clang_cuda:
        variables["CUDACXX"] = row.host
    elif suite.folder != "package":
        variables["NVCC_PREPEND_FLAGS"] = f"-ccbin={row.host}"
    return variables


def run_suite(row: Row, suite: Suite, build: Path, tools: Path) -> str:
    with tempfile.TemporaryDirectory(prefix="cuweld-matrix-") as cache:
        result = subprocess.run(
            [sys.executable, "-B", "-m", "support.runner", *suite.arguments.split()],
            env=environment(row, suite, build, tools, cache),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
    if result.returncode == 0:
        return suite.verdict
    print(result.stdout, file=sys.stderr)
    return "FAILS"


def run_row(row: Row, build: Path, tools: Path) -> dict[str, str]:
    """The row's cells in the table."""
    versions = {name: version_of(program) for name, program in programs(row, tools).items()}
    compiler = f"{row.host.partition('-')[0]} {versions['Host compiler']}"
    cells = {
        **versions,
        "Host compiler": compiler + (", also for CUDA" if row.is_clang_cuda else ""),
        "Generator": row.generator,
        **dict.fromkeys(SUITES, "not used"),
    }
    for name, suite in (CLANG_SUITES if row.is_clang_cuda else SUITES).items():
        cells[name] = run_suite(row, suite, build, tools)
    return cells


def table_line(cells: list[str]) -> str:
    return f"| {' | '.join(cells)} |\n"


def write_table(results: Path) -> None:
    if missing := [name for name in ROWS if not (results / f"{name}.json").exists()]:
        sys.exit(f"The table needs every row. Run {' '.join(missing)} first.")
    rows = [json.loads((results / f"{name}.json").read_text()) for name in ROWS]
    lines = [list(rows[0]), ["---"] * len(rows[0]), *(list(row.values()) for row in rows)]
    table = "".join(map(table_line, lines))
    PAGE.write_text(re.sub(r"(?m)^\| CMake \| CUDA \|.*\n(\|.*\n)*", table, PAGE.read_text()))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "rows", nargs="*", metavar="ROW", help=f"of {', '.join(ROWS)}; default: all"
    )
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    parser.add_argument("--tools", type=Path, default=os.getenv("CUWELD_TOOLS", ROOT / ".tools"))
    parser.add_argument("--write", action="store_true", help=f"then put the table in {PAGE.name}")
    options = parser.parse_args()
    if unknown := set(options.rows) - ROWS.keys():
        parser.error(f"no row {', '.join(unknown)}; choose from {', '.join(ROWS)}")
    build, tools = options.build.resolve(), options.tools.resolve()
    results = build / "matrix"
    results.mkdir(parents=True, exist_ok=True)

    failed = skipped = False
    for name in options.rows or ROWS:
        needed = [f"{build}/bin/cuweld", *programs(ROWS[name], tools).values()]
        if missing := [program for program in needed if not shutil.which(program)]:
            print(f"{name}: skipped, as there is no {' and no '.join(missing)}", file=sys.stderr)
            skipped = True
            continue
        cells = run_row(ROWS[name], build, tools)
        (results / f"{name}.json").write_text(json.dumps(cells))
        print(table_line([name, *cells.values()]), end="", flush=True)
        failed |= "FAILS" in cells.values()
    if options.write:
        write_table(results)
    if failed or (skipped and os.environ.get("CI")):
        return 1
    return SKIPPED if skipped else 0


if __name__ == "__main__":
    sys.exit(main())
