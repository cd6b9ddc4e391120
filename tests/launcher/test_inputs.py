"""Files that reach an object by other ways than #include."""

import os
import re
import shutil
from pathlib import Path

from launcher_case import COMPILE, SOURCE, LauncherCase
from support import CUWELD, ROOT, TOOLS, run, write_files


class Unseen(LauncherCase):
    def assert_follows(self, text, change, *options):
        self.write({"a.cu": text, "payload": '.ascii "old-payload"\n'})
        self.launch(*options, *COMPILE)
        change() if callable(change) else self.write(change)
        self.launch(*options, *COMPILE)
        self.assertIn(b"new-payload", (self.folder / "a.o").read_bytes())

    def test_the_assemblers_includes(self):
        by_macro = r'".macro take how\n.inc\\how \"payload\"\n.endm\ntake bin"'
        cases = [(r'".INC" "BIN \"payload\""', ()), (by_macro, ("-g",))]
        if shutil.which("clang++"):
            cases.append((r'".Includ\x65  \"payload\""', ("-ccbin=clang++",)))
        wrapper = self.script("bin/g++", f'{shutil.which("g++")} "$@"')
        cases.append((by_macro, ("-ccbin", wrapper)))
        for directive, options in cases:
            with self.subTest(directive, options=options):
                text = f'asm(".pushsection .rodata\\n" {directive} "\\n.popsection");\n'
                self.assert_follows(text, {"payload": '.ascii "new-payload"\n'}, *options)

    def test_embed(self):
        compiler = TOOLS / "gcc-15/bin/x86_64-conda-linux-gnu-g++"
        if not compiler.exists():
            self.skipTest("no GCC 15")
        options = ("-ccbin", compiler, "-w")
        text = '#define NAME "payload"\nextern const char text[] = {\n%: /**/ embed NAME\n};\n'
        self.assert_follows(text, {"payload": "new-payload"}, *options)
        text = '#if __has_embed("late")\nconst char* text = "new-payload";\n#endif\nint n;\n'
        self.assert_follows(text, {"late": "x"}, *options)

    def test_an_option_file_that_only_a_tool_reads(self):
        for env in ({"PTXAS_FLAGS": "--options-file opts"}, {"INCLUDES": "-D @opts"}):
            with self.subTest(env):
                for text in ("-O3", "-O0") if "PTXAS_FLAGS" in env else ("A -O2", "A -O0"):
                    self.write({"opts": text})
                    self.assert_as_nvcc(env=env)
                    self.assertEqual(self.outcome, "passed_through")

    def test_a_shared_library_of_the_compiler(self):
        loaded = run("ldd", run("g++", "-print-prog-name=cc1plus").stdout.strip()).stdout
        library = Path(re.search(r"=> (\S+)", loaded)[1])
        self.env["LD_LIBRARY_PATH"] = self.top / "lib"
        self.launch()
        (self.top / "lib").mkdir()
        for ending, stages in ((b"", set()), (b"another release", {"host compile"})):
            (self.top / "lib" / library.name).write_bytes(library.read_bytes() + ending)
            self.launch()
            self.assertEqual(self.ran & {"host compile"}, stages)

    def test_a_copy_of_a_tool_that_loads_other_libraries(self):
        assembler = f"""#include <unistd.h>
            extern char* mark;
            const char* name = "GNU assembler";
            int main(int count, char** words) {{
              char* all[99] = {{"as", "--defsym", mark}};
              for (int i = 1; i < count; ++i) all[i + 2] = words[i];
              return execv("{shutil.which("as")}", all);
            }}"""
        self.env["COMPILER_PATH"] = self.top / "current/bin"
        for release in ("v1", "v2"):
            home = self.top / release
            write_files(
                home, {"bin/as.c": assembler, "lib/mark.c": f'char* mark = "by_{release}=1";'}
            )
            run("cc", "-shared", "-fPIC", "mark.c", "-o", "libmark.so", cwd=home / "lib")
            run(
                "cc",
                "as.c",
                "-L../lib",
                "-lmark",
                "-Wl,-rpath,$ORIGIN/../lib",
                "-o",
                "as",
                cwd=home / "bin",
            )
            self.assertEqual((home / "bin/as").read_bytes(), (self.top / "v1/bin/as").read_bytes())
            (self.top / "current").unlink(missing_ok=True)
            (self.top / "current").symlink_to(home)
            self.launch()
            self.assertIn(f"by_{release}", run("nm", "-a", self.folder / "a.o").stdout)

    def test_files_that_a_line_directive_names(self):
        self.folder = self.top / "plain"  # ptxas does not find a source under an accented name.
        text = '#line 1 "gone.in"\nint a;\n#line 1 "first.in"\nint b;\n#line 7 "kernel.in"\n'
        self.write({"a.cu": text + SOURCE, "first.in": "", "kernel.in": ""})
        self.launch("-lineinfo", *COMPILE)
        self.assertIn("first.in", (self.folder / "a.d").read_text())
        self.assert_as_nvcc("-lineinfo", *COMPILE)
        self.assertEqual(self.outcome, "unchanged")
        os.utime(self.folder / "kernel.in", (1, 1))
        self.assert_as_nvcc("-lineinfo", *COMPILE)
        self.assertEqual(self.ran, {"ptxas"})


# What cannot reach an object: the kernel's files, time zones, and the locale, which is a setting.
IRRELEVANT = r"/(dev|proc|sys)/|/usr/share/zoneinfo/|.*/(locale[^/]*|gconv)/|/etc/localtime"
# Clang looks for toolkits that it would use only to compile CUDA or HIP itself.
IRRELEVANT_TO_CLANG = r"|.*/include/cuda.h|.*/.hipVersion"
CALL = re.compile(r'\b(\w+)\((?:AT_FDCWD, )?"((?:\\x..)+)"(.*)')


class Tracing(LauncherCase):
    maxDiff = None

    def files_of(self, *command):
        """The files that a command and its children name to the kernel, by system call."""
        log = self.top / "strace"
        trace = ("strace", "-f", "-qq", "-xx", "--seccomp-bpf", "-e", "trace=%file", "-o", log)
        run(*trace, *command, cwd=self.folder, env=self.env)
        for call, name, rest in CALL.findall(log.read_text()):
            path = self.folder / os.fsdecode(bytes.fromhex(name.replace("\\x", "")))
            yield call, path, rest

    def audit(self, *arguments):
        """Each file that nvcc's tools read, or seek in vain, must be looked at by a hit."""
        read = {
            path
            for call, path, rest in self.files_of(self.nvcc, *arguments)
            if call.startswith(("open", "exec")) and "O_CREAT" not in rest and not path.is_dir()
        }
        self.launch(*arguments)
        hit = list(self.files_of(CUWELD, self.nvcc, *arguments))
        seen = {path.resolve() for _, path, _ in hit}

        def is_tracked(path):
            if path.exists():
                return path.resolve() in seen or path.samefile("/bin/sh")
            # It cannot appear without a change to the nearest folder, or to a name below that.
            nearest = next(folder for folder in path.parents if folder.exists())
            below = nearest / path.relative_to(nearest).parts[0]
            return nearest.resolve() in seen or below.resolve() in seen

        irrelevant = IRRELEVANT + IRRELEVANT_TO_CLANG * ("-ccbin=clang++" in arguments)
        missed = [
            str(path)
            for path in read
            if not (re.match(irrelevant, str(path)) or self.temporary in path.parents)
            and not is_tracked(path)
        ]
        self.assertEqual(sorted(missed), [])
        return read, [path for call, path, _ in hit if call == "execve"]


class Audit(Tracing):
    def test_the_files_of_each_kind_of_compile(self):
        text = '#include <cmath>\n#if __has_include("absent.h")\n#endif\n#include "own.h"\n'
        self.write({"a.cu": text + SOURCE, "include/own.h": "", "opts": "-Iinclude"})
        kinds = [("-O2",), ("-g", "-G"), ("-dlto", "-rdc=true", "-lineinfo")]
        if shutil.which("clang++"):
            kinds.append(("-ccbin=clang++",))
        for options in kinds:
            with self.subTest(options):
                read, started = self.audit("-optf", "opts", *options, *COMPILE)
                self.assertLessEqual({self.folder / "include/own.h", self.folder / "opts"}, read)
                self.assertEqual(started, [Path(CUWELD)])


class Corpus(Tracing):
    def test_every_cuda_file_of_the_project(self):
        sources = {}
        for folder in ("bench", "examples", "tests"):
            sources |= {path.read_bytes(): path for path in sorted((ROOT / folder).rglob("*.cu"))}
        part, parts = (int(n) for n in os.environ.get("PART", "0/1").split("/"))
        audited = 0
        for source in list(sources.values())[part::parts]:
            arguments = ("-arch=sm_90", "-dc", "--extended-lambda", source, "-o", "a.o")
            if self.launch(*arguments, status=None).returncode != 0:
                continue  # It is broken on purpose, or needs its project's flags.
            audited += 1
            with self.subTest(source):
                self.audit(*arguments)
        print(f"audited {audited} files")
        self.assertGreater(audited, len(sources) // parts // 2)
