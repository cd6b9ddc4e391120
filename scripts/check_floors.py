"""Checks that each include in src/ points down the table of floors in ARCHITECTURE.md."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path


def read_floors(architecture: str) -> dict[str, int]:
    """How far down the table each folder's floor is. A row with no floor continues the last."""
    floors: dict[str, int] = {}
    depth = 0
    for floor, folder in re.findall(r"^\| *(\w*) *\| `(\w+)/` ", architecture, re.MULTILINE):
        depth += bool(floor)
        floors[folder] = depth
    return floors


def violations(root: Path) -> Iterator[str]:
    floors = read_floors((root / "ARCHITECTURE.md").read_text())
    for path in sorted((root / "src").glob("*/**/*")):
        name = path.relative_to(root)
        own = name.parts[1]
        if path.suffix not in (".h", ".cpp"):
            continue
        if own not in floors:
            yield f"{name}: {own}/ has no row in ARCHITECTURE.md"
            continue
        for number, line in enumerate(path.read_text().splitlines(), start=1):
            include = re.match(r'\s*#\s*include\s*(["<])([^/">]+)/', line)
            if not include or include[2] == own:
                continue
            other = include[2]
            if other in floors and floors[other] <= floors[own]:
                yield f"{name}:{number}: {other}/ is not on a floor below {own}/"
            elif other not in floors and include[1] == '"':
                yield f"{name}:{number}: name a header by its path from src/"


if __name__ == "__main__":
    found = list(violations(Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parents[1]))
    sys.exit("\n".join(found) or 0)
