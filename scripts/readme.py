#!/usr/bin/env python3
"""Regenerates the README's sample of `cuweld check` output, and its chart of compile times."""

import argparse
import re
import subprocess
import sys
from html import escape
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PROJECT = ROOT / "tests/diagnose/fixtures/constant-table-reads-as-zero/project"
COMMAND = ["check", "--build", "--gpu", "sm_90"]
COLOURS = ["#6f9fd8", "#c9a14a", "#2e8540"]
LEFT, TOP, BAR, GAP, UNIT, WIDTH = 210, 66, 13, 12, 380, 760


def sample_check_output(cuweld: Path) -> str:
    result = subprocess.run([cuweld, *COMMAND], cwd=PROJECT, capture_output=True, text=True)
    if result.returncode != 1:
        sys.exit(f"cuweld found no error in {PROJECT}\n{result.stdout}{result.stderr}")
    return f"```console\n$ cuweld {' '.join(COMMAND)}\n{result.stdout}```"


def time_shares() -> dict[str, dict[str, float]]:
    """Returns each tool's time as a share of ccache's, by the commits that were replayed.

    The first table of results in docs/reuse.md gives each time as a multiple of cuweld's.
    """
    speed = (ROOT / "docs/reuse.md").read_text().partition("\n## Speed")[2]
    table = re.findall(r"(?m)^\| Commits .*\n(?:\|.*\n)+", speed)[0]
    (_, *tools), _, *rows = (line.strip("| ").split(" | ") for line in table.splitlines())
    shares = {}
    for scenario, *cells in rows:
        ratios = dict(zip(tools, (float(x.replace(",", "")) for x in cells), strict=True))
        ratios["cuweld"] = 1
        shares[scenario] = {tool: ratio / ratios[tools[0]] for tool, ratio in ratios.items()}
    return shares


def label(x: float, y: int, text: str, attributes: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y}"{attributes}>{escape(text)}</text>'


def box(x: int, y: int, width: float, colour: str) -> str:
    return f'<rect x="{x}" y="{y}" width="{max(width, 1):.0f}" height="{BAR - 1}" fill="{colour}"/>'


def chart(shares: dict[str, dict[str, float]]) -> str:
    title = "CPU time after real commits, as a share of ccache's (shorter is better)"
    parts = [label(LEFT, 24, title, ' font-size="14" font-weight="bold"')]
    for index, tool in enumerate(next(iter(shares.values()))):
        x = LEFT + 115 * index
        parts += [box(x, 38, BAR - 1, COLOURS[index]), label(x + BAR + 4, 48, tool)]
    y = TOP
    for scenario, tools in shares.items():
        parts.append(label(LEFT - 10, y + 2 * BAR - 2, scenario, ' text-anchor="end"'))
        for share, colour in zip(tools.values(), COLOURS, strict=True):
            percent = f"{share:.1%}" if share < 0.1 else f"{share:.0%}"
            parts.append(box(LEFT, y, share * UNIT, colour))
            parts.append(label(LEFT + share * UNIT + 5, y + BAR - 3, percent, ' font-size="11"'))
            y += BAR
        y += GAP
    head = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{y}" '
        'font-family="sans-serif" font-size="12">\n<rect width="100%" height="100%" fill="white"/>'
    )
    return "\n".join([head, *parts, "</svg>\n"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cuweld", type=Path, default=ROOT / "build/bin/cuweld")
    parser.add_argument("--check", action="store_true", help="write nothing; fail if out of date")
    options = parser.parse_args()

    readme, block = ROOT / "README.md", sample_check_output(options.cuweld.resolve())
    files = {
        readme: re.sub(r"(?s)```console\n.*?```", lambda _: block, readme.read_text(), count=1),
        ROOT / "docs/compile-times.svg": chart(time_shares()),
    }
    for path, text in files.items():
        if not options.check:
            path.write_text(text)
        elif path.read_text() != text:
            sys.exit(f"{path.name} is out of date. Run scripts/readme.py.")


if __name__ == "__main__":
    main()
