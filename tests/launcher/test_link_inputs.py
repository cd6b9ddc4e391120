"""An audit of the cache: each file that nvcc's tools touch in a device link must count."""

import re
import shutil
from pathlib import Path

from launcher_case import masked
from support import CUWELD, run, write_files
from support.linking import LinkTest

NAMES = ("main", "value", "extra", "direct", "intruder")

# Every way to name a library, and an option file.
ARGUMENTS = (
    *("-optf", "objects.rsp", "libdirect.a", "libshared.so"),
    *("-Lforeign", "-Lempty", "-Lnative", "-lvalue", "-lextra", "-l:libnamed.a", "-lscript"),
)


class Audit(LinkTest):
    def setUp(self):
        if not shutil.which("strace"):
            self.skipTest("no strace")
        super().setUp()
        self.link_options = ("-arch=sm_90", "-dlink", "-Xnvlink=-ignore-host-info")
        files = {f"{name}.cu": f"__global__ void {name}_kernel() {{}}\n" for name in NAMES}
        self.folder, _ = self.build("wörk dir", files, "-arch=sm_90")
        self.env["LIBRARY_PATH"] = "environment"
        write_files(
            self.folder,
            {
                "objects.rsp": "main.o",
                "plain.c": "int plain;\n",
                "empty/libvalue.a": "!<arch>\n",
                "native/libscript.so": "INPUT(libdirect.a)\n",
            },
        )
        run("gcc", "-shared", "plain.c", "-o", "libshared.so", cwd=self.folder)
        # An object for another processor: ELF's e_machine is AArch64's.
        value = (self.folder / "value.o").read_bytes()
        write_files(self.folder, {"foreign.o": value[:18] + b"\xb7" + value[19:]})
        for archive, member in {
            "foreign/libvalue.a": "foreign.o",
            "native/libvalue.a": "value.o",
            "environment/libextra.a": "extra.o",
            "libdirect.a": "direct.o",
            "intruder.a": "intruder.o",
        }.items():
            (self.folder / archive).parent.mkdir(exist_ok=True)
            run("ar", "rcs", archive, member, cwd=self.folder)

    def trace(self, *arguments):
        """The paths that each of plain nvcc's tools seeks or opens, by the tool's name."""
        logs = self.top / "trace"
        logs.mkdir()
        strace = ("strace", "-ff", "-xx", "-s4096", "-e", "trace=file", "-o", logs / "log")
        self.link(self.folder, *arguments, "-o", "traced", launcher=strace)
        paths = {}
        for log in logs.iterdir():
            tool = "nvcc"
            for call, spelt in re.findall(
                r'^(\w+)\((?:AT_FDCWD, )?"([^"]+)"', log.read_text(), re.M
            ):
                path = Path(bytes.fromhex(spelt.replace("\\x", "")).decode())
                tool = path.name if call == "execve" else tool
                paths.setdefault(tool, set()).add(path)
        shutil.rmtree(logs)
        return {tool: found - {Path("traced")} for tool, found in paths.items()}

    def outcome(self, arguments, launcher):
        output = self.folder / "output"
        output.unlink(missing_ok=True)
        result = self.link(self.folder, *arguments, "-o", output, launcher=launcher, status=None)
        content = output.exists() and masked(output.read_bytes())
        return result.returncode, masked(result.stderr.encode()), content

    def changes_that_matter(self, arguments, contents):
        """Puts each content at its path in turn, with a warm cache, and compares with nvcc."""
        first = self.outcome(arguments, (CUWELD,))
        self.assertEqual(first[0], 0, first[1])
        matter = set()
        for name, content in contents.items():
            path = self.folder / name
            old = path.exists() and path.read_bytes()
            path.write_bytes(content)
            theirs = self.outcome(arguments, ())
            self.assertEqual(self.outcome(arguments, (CUWELD,)), theirs, name)
            if theirs != first:
                matter.add(str(name))
            path.write_bytes(old) if old else path.unlink()
        self.assertEqual(self.outcome(arguments, (CUWELD,)), first)
        return matter

    def test_each_file_that_nvlink_seeks(self):
        arguments = (*ARGUMENTS, "-cubin")
        paths = self.trace(*arguments)
        for path in filter(Path.is_absolute, paths["nvlink"]):
            # The rest are the loader's, and the same searches in the toolkit's folders.
            if path.is_file() and not re.search(r"\.so\b|^/(proc|sys)/", str(path)):
                self.assertIn(path.name, ("nvlink", "libcudadevrt.a"))

        sought = sorted(path for path in paths["nvlink"] | paths["nvcc"] if not path.is_absolute())
        by_suffix = {
            ".a": (self.folder / "intruder.a").read_bytes(),
            ".o": (self.folder / "intruder.o").read_bytes(),
            ".so": (self.folder / "intruder.o").read_bytes(),
            ".rsp": b"intruder.o",
        }
        contents = {path: by_suffix[path.suffix] for path in sought if path.suffix in by_suffix}
        matter = self.changes_that_matter(arguments, contents)
        self.assertLessEqual(
            {"objects.rsp", "main.o", "libdirect.a", "environment/libextra.a"}
            | {"foreign/libvalue.a", "empty/libvalue.a", "native/libvalue.a", "native/libvalue.so"},
            matter,
        )
        self.assertGreater(self.statistics()["links"]["unchanged"], 0)

    def test_option_files_of_the_other_tools(self):
        write_files(self.folder, {"host.rsp": "-O0", "nvlink.rsp": "value.o"})
        for option, name, content in (
            ("-Xcompiler=@host.rsp", "host.rsp", b"-O2"),
            ("-Xnvlink=-optf=nvlink.rsp", "nvlink.rsp", b"extra.o"),
            ("-Xnvlink=--options-file,nvlink.rsp", "nvlink.rsp", b"extra.o"),
        ):
            arguments = ("main.o", option)
            self.assertIn(Path(name), set().union(*self.trace(*arguments).values()))
            self.assertEqual(self.changes_that_matter(arguments, {name: content}), {name})
