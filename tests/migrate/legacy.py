"""Small FindCUDA projects, and what the tests ask of their migrations."""

import re
import unittest

from support import cuweld, scratch, write_files

MAIN = "int main() {}\n"


def kernel(name, before=""):
    """A CUDA file with a kernel, and a host function `run_<name>` that launches it."""
    return (
        f"{before}\n__global__ void {name}(float* x) {{ *x = *x * 3 + 1; }}\n"
        f"void run_{name}(float* x) {{ {name}<<<1, 1>>>(x); }}\n"
    )


def caller(*names, before=""):
    """A main function that uses the files of kernel()."""
    declarations = "".join(f"void run_{name}(float*);\n" for name in names)
    calls = "".join(f"run_{name}(nullptr); " for name in names)
    return (
        f"{before}\n{declarations}int main(int count, char**) {{ if (count > 1) {{ {calls}}} }}\n"
    )


def requires(*conditions):
    """Lines that stop a compile unless the preprocessor finds each condition true."""
    return "".join(f"#if !({each})\n#error {each}\n#endif\n" for each in conditions)


def lists(body, minimum="3.10", languages="CXX"):
    return f"cmake_minimum_required(VERSION {minimum})\nproject(p {languages})\n{body.lstrip()}"


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


class MigrateTest(unittest.TestCase):
    maxDiff = None

    def project(self, files, name="p"):
        self.folder = write_files(scratch(self) / name, files)

    def text(self, file="CMakeLists.txt"):
        return (self.folder / file).read_text()

    def migrate(self, *arguments, env=None):
        """Migrates, and returns the report. Nothing of FindCUDA's may be left to run."""
        report = cuweld("migrate", self.folder, "--", *arguments, env=env).stdout
        self.assertIn("proved the same", report)
        # Only a machine with two toolkits gets this line.
        top = self.folder / "CMakeLists.txt"
        top.write_bytes(re.sub(rb"(?i)set ?\(CUDAToolkit_ROOT .*\n", b"", top.read_bytes()))
        # Hiding the compiler saves the time of its detection.
        again = cuweld("migrate", self.folder, "--", "-DCMAKE_CUDA_COMPILER=NOTFOUND").stdout
        self.assertRegex(again, "(?m)^the project does not use FindCUDA; nothing was changed$")
        return report

    def refusal(self, *arguments, status=1):
        """Expects a migration to fail and to write nothing, and returns all that it said."""
        before = contents(self.folder)
        result = cuweld("migrate", self.folder, "--", *arguments, status=status)
        self.assertEqual(contents(self.folder), before)
        return result.stdout + result.stderr

    def assert_lines(self, *expected, file="CMakeLists.txt"):
        """Each is a whole line of the file, less its indentation, and they come in this order."""
        lines = iter(line.strip() for line in self.text(file).splitlines())
        for line in expected:
            self.assertTrue(line in lines, f"no {line!r} in its place in:\n{self.text(file)}")

    def assert_gone(self, pattern, file="CMakeLists.txt"):
        self.assertIsNone(re.search(pattern, self.text(file)), self.text(file))
