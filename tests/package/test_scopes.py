"""A function of the package takes its inputs as parameters, not from its caller's variables.

CMake would allow that silently. The exceptions are the final pass's tables, whose names begin with
an underscore, and variables in upper case.
"""

import re
import unittest

from projects import PACKAGE

NAME = r"[a-z][a-z_0-9]*"
READS = [
    rf"\$\{{({NAME})[.}}]",
    rf"\b(?:IN LISTS|IN_LIST|DEFINED|NOT|AND|OR) ({NAME})\b",
    rf"\b(?:if|elseif|while)\(\s*({NAME})\b",
]
# The commands that may set a variable that they are given by name.
WRITERS = r"\b(?!if\b|elseif\b|while\b|message\b|set_property\b)\w+\(([^()]*)"


def undeclared_inputs(function):
    tokens = re.findall(r'#.*|"(?:[^"\\]|\\.)*"|[^#"]+', function)
    code = "".join(token for token in tokens if token[0] != "#")
    read = {name for pattern in READS for name in re.findall(pattern, code)}
    bare = "".join(token for token in tokens if token[0] not in '#"')
    bare = re.sub(r"\$\{[^}]*\}|IN LISTS [^)]*", "", bare)
    written = set(re.findall(rf"(?<![\w.-]){NAME}", " ".join(re.findall(WRITERS, bare))))
    written |= set(re.findall(rf'set\("({NAME})', code))
    # A function may return several values under a common prefix, as cmake_parse_arguments() does.
    return {name for name in read - written if not name.startswith(("arg_", "row_"))}


class Scopes(unittest.TestCase):
    def test_the_check_finds_an_undeclared_input(self):
        function = "function(f a)\nset(b ${a} ${c})\nif(b AND d)\nforeach(e IN LISTS g)\n${e}"
        self.assertEqual(undeclared_inputs(function), {"c", "d", "g"})

    def test_no_function_has_one(self):
        text = "".join(path.read_text() for path in PACKAGE.rglob("*.cmake"))
        functions = re.findall(r"(?ms)^function\(.*?^endfunction", text)
        self.assertGreater(len(functions), 100)
        found = {function.split()[0]: undeclared_inputs(function) for function in functions}
        self.assertEqual({name: inputs for name, inputs in found.items() if inputs}, {})
