"""Changes that a careless cache would not notice."""

import os
import random
import shutil
from functools import partial
from pathlib import Path

from launcher_case import COMPILE, SOURCE, LauncherCase
from support import run, skip_on_this_platform, write_files

VALUE = "__global__ void put(int* x) { *x = VALUE; }\nint value() { return VALUE; }\n"


def defining(number):
    return f"#pragma once\n#define VALUE {number}\n"


class Traps(LauncherCase):
    def assert_noticed(self, files, change, *options, env=None):
        """Compiles, hits, makes the change, and must then agree with nvcc on a new object."""
        self.write(files)
        self.launch(*options, *COMPILE)
        before = (self.folder / "a.o").read_bytes()
        self.launch(*options, *COMPILE)
        self.assertEqual(self.ran, set())
        self.assertNotEqual(self.outcome, "passed_through")
        change() if callable(change) else self.write(change)
        self.assertNotIn(self.assert_as_nvcc(*options, *COMPILE, env=env), (before, None))

    def test_a_header_that_only_one_pass_reads(self):
        text = '#ifdef __CUDA_ARCH__\n#include "d.h"\n#else\n#include "h.h"\n#endif\n' + VALUE
        self.assert_noticed(
            {"a.cu": text, "d.h": defining(1), "h.h": defining(1)}, {"h.h": defining(2)}
        )
        self.assert_noticed({}, {"d.h": defining(3)})

    def test_a_response_file(self):
        self.assert_noticed(
            {"a.cu": VALUE, "rsp": "-DVALUE=1"}, {"rsp": "-DVALUE=2"}, "-optf", "rsp"
        )

    def test_flags_from_the_environment(self):
        self.assert_noticed({}, {}, env={"NVCC_APPEND_FLAGS": "-Xptxas -O0"})

    def test_a_new_header_that_shadows_an_old_one(self):
        files = {"a.cu": "#define NAME <x/v.h>\n#include NAME\n" + VALUE, "last/x/v.h": defining(1)}
        self.assert_noticed(files, {"not-yet/x/v.h": defining(2)}, "-Inot-yet", "-Ilast")

    def test_a_shadow_of_a_header_that_its_guard_kept_out(self):
        files = {
            "a.cu": '#include "v.h"\n#include "sub/user.h"\n' + VALUE,
            "v.h": defining(1),
            "sub/user.h": '#include "v.h"\n',
        }
        self.assert_noticed(files, {"sub/v.h": "#undef VALUE\n#define VALUE 2\n"}, "-I.")

    def test_a_file_that_has_include_asks_about(self):
        text = '#if __has_include("flag.h")\n#define VALUE 1\n#else\n#define VALUE 2\n#endif\n'
        self.assert_noticed({"a.cu": text + VALUE}, {"flag.h": ""})

    def test_an_edit_that_keeps_the_size_and_the_time(self):
        def change():
            old = (self.folder / "v.h").stat()
            self.write({"v.h": defining(2)})
            os.utime(self.folder / "v.h", ns=(old.st_atime_ns, old.st_mtime_ns))

        self.assert_noticed({"a.cu": '#include "v.h"\n' + VALUE, "v.h": defining(1)}, change)

    def test_a_link_that_is_turned_to_another_release(self):
        link = self.folder / "the-current-release"

        def change():
            link.unlink()
            link.symlink_to("2")

        link.symlink_to("1")
        files = {"a.cu": "#include <v.h>\n" + VALUE, "1/v.h": defining(1), "2/v.h": defining(2)}
        self.assert_noticed(files, change, "-isystem", link)
        self.write({"1/v.h": defining(2)})
        link.unlink()
        link.symlink_to("1")
        self.assert_as_nvcc("-isystem", link, *COMPILE)

    def test_a_comment_that_moves_a_line_which_the_code_holds(self):
        text = "int line(int n = __builtin_LINE()) { return n; }\nint here() { return line(); }\n"
        self.assert_noticed({"a.cu": text}, {"a.cu": "//\n" + text})

    def test_an_assert_holds_only_its_own_line(self):
        check = (
            "#define CHECK(x) fail(x, __builtin_FILE (), __builtin_LINE (), __extension__ 0)\n"
            "void fail(int, const char*, int, int);\nvoid f(int x) { CHECK(x); }\n"
        )
        self.assert_noticed({"a.cu": check + "int y;\n"}, {"a.cu": "//\n" + check + "int y;\n"})
        self.write({"a.cu": "//\n" + check + "//\nint y;\n"})
        self.assert_as_nvcc()
        self.assertEqual(self.outcome, "same_tokens")

    def test_a_header_that_only_the_host_compile_reads(self):
        shadow = '#include_next "fatbinary_section.h"\nint from_the_shadow = 1;\n'
        self.assert_noticed({"inc/.keep": ""}, {"inc/fatbinary_section.h": shadow}, "-Iinc")

    def test_a_host_compiler_that_changes(self):
        gcc = shutil.which("g++")
        compiler = self.script("bin/g++", f'exec {gcc} "$@"')
        self.assert_noticed(
            {}, lambda: self.script("bin/g++", f'exec {gcc} -O2 "$@"'), "-ccbin", compiler
        )

    def test_a_file_that_gcc_would_find_before_its_own(self):
        specs = {"specs": run("gcc", "-dumpspecs").stdout + "*cc1plus:\n-O2\n\n"}
        write_files(self.top / "old", specs)
        self.assert_noticed({}, {}, env={"LIBRARY_PATH": self.top / "old"})
        self.env |= {"LIBRARY_PATH": self.top / "new", "COMPILER_PATH": self.top / "programs"}
        self.assert_noticed({}, lambda: write_files(self.top / "new", specs))
        assembler = f'exec {shutil.which("as")} --generate-missing-build-notes=yes "$@"'
        self.assert_noticed({}, lambda: self.script("programs/as", assembler))

    def test_a_newer_gcc_for_clang_to_take_its_library_from(self):
        if not shutil.which("clang++"):
            self.skipTest("no clang++")
        target = run("gcc", "-dumpmachine").stdout.strip()
        release = run("gcc", "-dumpversion").stdout.strip()
        toolchain = self.top / "gcc"
        for number in (50, 51, 52):
            library = write_files(toolchain / f"include/c++/{number}", {"v.h": defining(number)})
            for entry in Path("/usr/include/c++", release).iterdir():
                (library / entry.name).symlink_to(entry)
        shelf = toolchain / "lib/gcc" / target
        write_files(shelf, {"50/crtbegin.o": "", "51/left-over": ""})
        clang = toolchain / "bin/clang++"
        clang.parent.mkdir()
        clang.symlink_to(shutil.which("clang++"))
        if str(toolchain) not in run(clang, "-v").stderr:
            skip_on_this_platform("this Clang seeks no GCC beside a link to it")
        options = ("-ccbin", clang, "-isystem", f"/usr/include/{target}/c++/{release}")
        for newer in ("51/crtbegin.o", "52/crtbegin.o"):
            install = partial(write_files, shelf, {newer: ""})
            self.assert_noticed({"a.cu": "#include <v.h>\n" + VALUE}, install, *options)

    def test_the_locale_counts_only_for_diagnostics(self):
        plain, wide = {"LC_ALL": "C"}, {"LC_ALL": "C.UTF-8"}
        self.write({"a.cu": SOURCE + 'const wchar_t* größe() { return L"é"; }\n'})
        self.launch(env=plain)
        self.assert_as_nvcc(env=wide)
        self.assertEqual(self.outcome, "unchanged")
        self.write({"a.cu": SOURCE + "void f(int idle) {}\n"})
        warning = ("-Xcompiler=-Wunused-parameter", *COMPILE)
        self.assertIn("'idle'", self.launch(*warning, env=plain).stderr)
        self.assertIn("\u2018idle\u2019", self.launch(*warning, env=wide).stderr)

    def test_another_compiler_on_the_path(self):
        self.script("bin/gcc", f'exec {shutil.which("gcc")} -O2 "$@"')
        self.assert_noticed({}, {}, env={"PATH": f"{self.top}/bin:{os.environ['PATH']}"})

    def test_an_include_folder_that_ceases_to_be_a_twin(self):
        self.write(
            {"a.cu": "#include <v.h>\n" + VALUE, "old/v.h": defining(1), "new/v.h": defining(2)}
        )
        (self.folder / "first").symlink_to("old")
        options = ("-Ifirst", "-isystem", "old")

        def change():
            (self.folder / "first").unlink()
            (self.folder / "first").symlink_to("new")

        self.assert_noticed({}, change, *options)

    def test_a_call_of_a_library_that_takes_its_callers_line(self):
        header = "void note(int);\ninline void mark(int n = __builtin_LINE()) { note(n); }\n"
        text = "#include <mark.h>\nvoid f() { mark(); }\n"
        files = {"a.cu": text, "library/mark.h": header}
        self.assert_noticed(files, {"a.cu": "//\n" + text}, "-isystem", "library")
        for remark in ("", "//\n"):
            self.write({"a.cu": remark + "#include <mark.h>\nvoid f() { note(1); }\n"})
            self.assert_as_nvcc("-isystem", "library", *COMPILE)
        self.assertEqual(self.outcome, "same_tokens")

    def test_the_time_of_a_source_in_line_information(self):
        self.folder = self.top / "plain"  # ptxas does not find a source under an accented name.
        self.assert_noticed(
            {"a.cu": SOURCE}, lambda: os.utime(self.folder / "a.cu", (1, 1)), "-lineinfo"
        )
        self.assertEqual(self.ran, {"ptxas"})

    def test_a_line_that_moves_under_lto(self):
        self.assert_noticed(
            {"a.cu": VALUE}, {"a.cu": "//\n" + VALUE}, "-DVALUE=1", "-dlto", "-rdc=true"
        )

    def test_the_clock(self):
        pasted = "#define JOIN(a, b) a##b\nconst char* day() { return JOIN(__DA, TE__); }\n"
        self.write({"a.cu": pasted})
        for epoch, year in ((0, b"1970"), (10**9, b"2001")):
            self.launch(env={"SOURCE_DATE_EPOCH": epoch + 10**6})
            self.assertIn(year, (self.folder / "a.o").read_bytes())


class Random(LauncherCase):
    """A seeded walk over edits, flags and environment, which often returns to an earlier state."""

    def test_every_step_agrees_with_nvcc(self):
        choices = {
            "remark": ["", "// a\n", "/* b\n\n\n\n\n\n\n\n\n\n*/\n"],
            "kernel": ["*x += N;", "\n*x *= N;\n", "int unused; *x = __LINE__;", "*x = missing;"],
            "host": ["return N;", "return -N;", "static int n; return ++n;", "return __LINE__;"],
            "extra": ["", "static __device__ int seen;", 'const char* raw() { return R"(\n\n)"; }'],
            "first/n.h": [None, "#define N 5\n"],
            "second/n.h": ["#define N 6\n", "#define N 7\n", "// n\n#define N 6\n"],
            "optional.h": [None, "int optional;\n"],
            "rsp": ["", "-O2", "-lineinfo", "--use_fast_math", "-Xcompiler=-Wall,-fPIC"],
            "flags": [(), ("-rdc=true",), ("-std=c++20",), ("-w",), ("-DUNUSED",)],
            "NVCC_APPEND_FLAGS": [None, "-maxrregcount=32", "-O1"],
            "CPATH": [None, "first"],
        }
        generator = random.Random(int(os.environ.get("SEED", 1)))
        state = {name: values[0] for name, values in choices.items()}
        history, outcomes = [], set()
        for _ in range(int(os.environ.get("ROUNDS", 14))):
            if history and generator.random() < 0.3:
                state = dict(generator.choice(history))
            else:
                name = generator.choice([*choices, "remark", "kernel", "host"])
                state[name] = generator.choice([v for v in choices[name] if v != state[name]])
            history.append(dict(state))
            with self.subTest(**state):
                self.lay_out(state)
                env = {name: state[name] for name in ("NVCC_APPEND_FLAGS", "CPATH")}
                options = ("-isystem", "second", "-optf", "rsp", *state["flags"])
                self.assert_as_nvcc(*options, *COMPILE, env=env)
                outcomes.add(self.outcome)
            if "missing" in state["kernel"]:
                state["kernel"] = choices["kernel"][0]
        self.assertLessEqual({"unchanged", "partly_reused"}, outcomes)
        self.assertNotIn("passed_through", outcomes)

    def lay_out(self, state):
        source = """{remark}#include <n.h>
#if __has_include("optional.h")
#include "optional.h"
#endif
__global__ void kernel(int* x) {{ {kernel} }}
{remark}int host() {{ {host} }}
{extra}
""".format_map(state)
        files = {name: state[name] for name in ("first/n.h", "second/n.h", "optional.h", "rsp")}
        for name, text in {**files, "a.cu": source}.items():
            if text is None:
                (self.folder / name).unlink(missing_ok=True)
            else:
                self.write({name: text + "\n"})
