"""CI runs every class of every test module, so that no test is written and then forgotten."""

import ast
import unittest
from collections import defaultdict

from support import CUWELD, ROOT

# scripts/matrix.py and scripts/windows run these.
OTHER_RUNNERS = ("toolchains", "windows")


def test_classes(module):
    """The classes that have cases, but for those that only serve as the base of another."""
    classes = [node for node in ast.parse(module.read_text()).body if type(node) is ast.ClassDef]
    with_cases, bases = set(), set()
    for node in classes:
        own_bases = set(map(ast.unparse, node.bases))
        methods = [getattr(member, "name", "") for member in node.body]
        if own_bases & with_cases or any(name.startswith("test") for name in methods):
            with_cases.add(node.name)
        bases |= own_bases
    return with_cases - bases


class Registration(unittest.TestCase):
    def test_ci_runs_every_class(self):
        registered = defaultdict(set)
        for line in (CUWELD.parents[1] / "tests/tests-in-ci.txt").read_text().splitlines():
            module, *classes = line.split()
            registered[module].update(classes or ["*"])

        modules = sorted(ROOT.glob("tests/*/test_*.py"))
        self.assertTrue(modules)
        left_out = []
        for module in modules:
            name = f"{module.parent.name}/{module.name}"
            if module.parent.name not in OTHER_RUNNERS and "*" not in registered[name]:
                classes = test_classes(module) if registered[name] else {"(all of it)"}
                left_out += [f"{name} {each}" for each in sorted(classes - registered[name])]
        left_out.remove("launcher/test_inputs.py Corpus")  # A half-hour run of its class Audit.
        self.assertFalse(left_out, "register these in their folder's CMakeLists.txt")
