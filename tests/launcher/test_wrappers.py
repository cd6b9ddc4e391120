"""Whatever stands around nvcc or the host compiler is run, and what it starts is cached."""

import os
import shutil
from pathlib import Path

from launcher_case import COMPILE, SOURCE, LauncherCase, wait_for
from support import CUWELD, real_nvcc, run

LEVEL = SOURCE + "#include <level.h>\nint level = LEVEL, internal = 1;\n"
GXX = shutil.which("g++")


class Wrapped(LauncherCase):
    def setUp(self):
        super().setUp()
        self.real = real_nvcc(self.nvcc)

    def meddler(self, name, program):
        """It reads a file, exports a variable, and works on the object afterwards."""
        self.write({"a.cu": LEVEL, "1/level.h": "#define LEVEL 1", "2/level.h": "#define LEVEL 2"})
        self.write({"site.conf": "CPATH=1 FLAGS=-O0\n"})
        text = f""". ./site.conf; export CPATH
            "{program}" $FLAGS "$@" || exit
            case " $* " in *" -c "*a.cu*) objcopy -L internal a.o && chmod 640 a.o;; esac
            """
        return self.script(name, text)

    def steps_run(self, *arguments):
        """Compares with the wrapper alone. Returns the compilers that the launcher ran."""
        before = self.statistics()["steps_run"]
        self.assertTrue(self.assert_as_nvcc(*arguments))
        after = self.statistics()["steps_run"]
        stages = ("cudafe++", "cicc", "ptxas", "host compile")
        return {stage for stage in stages if after.get(stage) != before.get(stage)}

    def assert_run_and_cached(self, *options):
        self.assertIn("cicc", self.steps_run(*options, *COMPILE))
        self.assertEqual(self.steps_run(*options, *COMPILE), set())
        self.launch(*options, *COMPILE)
        self.assertIn(" d internal", run("nm", self.folder / "a.o").stdout)
        self.assertEqual((self.folder / "a.o").stat().st_mode & 0o777, 0o640)
        for settings in ("CPATH=2 FLAGS=-O0", "CPATH=2 FLAGS=-O2"):
            self.write({"site.conf": settings})
            self.assertIn("host compile", self.steps_run(*options, *COMPILE))


class AroundNvcc(Wrapped):
    def test_a_script(self):
        self.nvcc = self.meddler("bin/nvcc", self.real)
        self.assert_run_and_cached()

    def test_a_binary_that_starts_a_script(self):
        script = self.script("inner/nvcc", f'exec {self.real} -O2 "$@"')
        code = f'#include <unistd.h>\nint main(int, char** v) {{ execv("{script}", v); }}\n'
        self.nvcc = self.top / "nvcc"
        run(GXX, "-x", "c++", "-", "-o", self.nvcc, input=code)
        self.launch()
        self.assertEqual(self.steps_run(), set())

    def test_its_libraries_and_sanitised_helpers_do_not_meet_the_launcher(self):
        self.write({"lib/libstdc++.so.6": "not a library", "helper.c": "int main() {}"})
        run("gcc", "-fsanitize=address", "helper.c", "-o", "helper", cwd=self.folder)
        text = f'./helper && LD_LIBRARY_PATH=lib exec {self.real} "$@"'
        self.nvcc = self.script("bin/nvcc", text)
        self.launch()
        self.assertEqual(self.outcome, "compiled")

    def test_one_that_clears_the_environment_is_only_slow(self):
        self.nvcc = self.script("bin/nvcc", f'exec env -i PATH="$PATH" {self.real} -O2 "$@"')
        self.assertTrue(self.assert_as_nvcc())
        self.assertEqual(self.statistics()["steps_run"], {"nvcc wrapper": 1})

    def test_one_that_only_forwards_is_passed_over(self):
        self.nvcc = self.script("bin/nvcc", f'exec {self.real} "$@"\n')
        self.launch()
        self.assertNotIn("nvcc wrapper", self.statistics()["steps_run"])


class WaysIntoCuweld(Wrapped):
    def nvcc_on_path(self, text, status=0, env=None, path=os.environ["PATH"]):
        script = self.script("bin/nvcc", f"echo >>entered\n{text}")
        (self.folder / "entered").write_text("")
        env = self.env | {"PATH": f"{script.parent}:{path}", "IT": CUWELD} | (env or {})
        return run(script, *COMPILE, cwd=self.folder, env=env, status=status)

    def test_a_script_named_nvcc_is_entered_once(self):
        self.nvcc_on_path('"$IT" nvcc "$@"; exit')
        self.assertEqual((self.folder / "entered").read_text(), "\n")
        self.assertEqual(self.statistics()["compiles"]["compiled"], 1)

    def test_its_options_count_once_however_it_is_reached(self):
        self.write({"once.h": "int defined_once = 1;\n"})
        self.nvcc_on_path('exec "$IT" nvcc -include once.h "$@" -O2')
        (self.folder / "a.o").unlink()
        self.nvcc = "nvcc"
        self.launch(env={"PATH": f"{self.top}/bin:{os.environ['PATH']}", "IT": CUWELD})
        self.assertIn(b"defined_once", (self.folder / "a.o").read_bytes())

    def test_one_that_clears_the_environment_does_not_recurse(self):
        guard = '[ "$(wc -l <entered)" -lt 5 ] || exit 9\n'
        self.nvcc_on_path(
            guard + 'exec env -i PATH="$PATH" IT="$IT" CUWELD_DISABLE=1 "$IT" nvcc "$@"'
        )
        self.assertTrue((self.folder / "a.o").exists())

    def test_with_no_other_nvcc_the_error_says_so(self):
        said = self.nvcc_on_path('exec "$IT" nvcc "$@"', status=2, path="/nowhere").stderr
        self.assertIn("only one that starts cuweld", said)
        said = self.nvcc_on_path('exec "$IT" "$0" "$@"', status=2).stderr
        self.assertIn("told to start it again", said)


class AroundTheHostCompiler(Wrapped):
    def test_a_script(self):
        self.assert_run_and_cached("-ccbin", self.meddler("bin/g++", GXX))

    def test_its_own_path_temporary_files_and_background_work(self):
        (self.top / "private").mkdir()
        (self.top / "private/private-g++").symlink_to(GXX)
        self.env["TMPDIR"] = self.folder
        self.write({"site.flags": "-g"})
        text = f"""export PATH="{self.top}/private:$PATH"
            private-g++ $(cat "$TMPDIR/site.flags" 2>&-) "$@" || exit
            case "$*" in *a.o) (until [ -e go ]; do sleep 0.1; done; touch uploaded) >&- 2>&- & esac
            """
        options = ("-ccbin", self.script("bin/g++", text), *COMPILE)
        self.addCleanup((self.folder / "go").touch)
        self.launch(*options)
        self.assertIn(b".debug_info", (self.folder / "a.o").read_bytes())
        self.write({"go": ""})
        wait_for((self.folder / "uploaded").exists)
        self.launch(*options)
        self.assertEqual(self.statistics()["steps_reused"]["host compile"], 1)

    def test_mpicxx_and_the_flags_in_its_environment(self):
        if not shutil.which("mpicxx"):
            self.skipTest("no mpicxx")
        options = ("-ccbin", "mpicxx", *COMPILE)
        self.launch(*options)
        self.assertEqual(self.steps_run(*options), set())
        self.env["OMPI_CXXFLAGS"] = "-O2"
        self.assertIn("host compile", self.steps_run(*options))
        self.verify("-g", *options)

    def test_one_that_only_forwards_is_passed_over(self):
        options = ("-ccbin", self.script("bin/g++", f'exec {GXX} "$@"'), *COMPILE)
        self.launch(*options)
        self.launch(*options)
        self.assertEqual(self.outcome, "unchanged")

    def test_a_wrapper_around_the_assembler_or_ptxas_is_run_each_time(self):
        toolkit = Path(self.real).parents[1]
        copy = self.top / "toolkit"
        (copy / "bin").mkdir(parents=True)
        for entry in [*toolkit.iterdir(), *toolkit.glob("bin/*")]:
            if entry.name not in ("bin", "ptxas"):
                (copy / entry.relative_to(toolkit)).symlink_to(entry)
        self.env["COMPILER_PATH"] = self.top / "programs"
        for name, program, nvcc in (
            ("programs/as", shutil.which("as"), self.real),
            ("toolkit/bin/ptxas", toolkit / "bin/ptxas", copy / "bin/nvcc"),
        ):
            self.nvcc = nvcc
            self.script(name, f'echo "$0 $*" >>log\nexec {program} "$@"')
            self.launch()
            self.write({"log": ""})
            self.launch()
            self.assertRegex((self.folder / "log").read_text(), f"{name} .*(a.o|cubin)")
