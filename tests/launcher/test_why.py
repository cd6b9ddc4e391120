"""`cuweld cache why`, CUWELD_LOG and `cuweld cache stats --zero`."""

import json
import shutil

from launcher_case import COMPILE, SOURCE, LauncherCase
from support import cuweld


class Why(LauncherCase):
    def why(self, *arguments, status=0):
        result = cuweld("cache", "why", *arguments, cwd=self.folder, env=self.env, status=status)
        return result.stdout + result.stderr

    def assert_reason(self, reason, *arguments, **options):
        self.launch(*arguments, **options)
        self.assertEqual(self.record["reason"], reason)
        self.assertIn(reason, self.why("a.cu"))

    def test_each_kind_of_change_is_named(self):
        self.write({"a.cu": "#include <v.h>\n" + SOURCE, "late/v.h": "", "early/other.h": ""})
        command = ["-Iearly", "-Ilate", *COMPILE]
        self.assert_reason("no earlier build of it is on record", *command)
        self.launch(*command)
        self.assertEqual(
            self.why(self.folder / "a.cu"), f"{self.folder}/a.o came from the cache.\n"
        )

        self.write({"late/v.h": "// A remark.\n"})
        self.assert_reason("the header late/v.h changed", *command)
        self.write({"early/v.h": ""})
        self.assert_reason(
            "the header early/v.h was added; the header late/v.h is no longer used", *command
        )
        self.write({"a.cu": "#include <v.h>\n\n" + SOURCE})
        self.assert_reason("the source changed", *command)
        (self.folder / "early/sys").mkdir()
        self.assert_reason("a directory that is searched for headers or tools changed", *command)
        self.assert_reason("the flag -DUNUSED was added", "-DUNUSED", *command)
        self.assert_reason(
            "the variable CPATH was added", "-DUNUSED", *command, env={"CPATH": self.top}
        )
        self.assertIn("1  the header late/v.h changed\n", self.why())

    def test_a_tool_is_named(self):
        assembler = self.top / "bin/as"
        assembler.parent.mkdir()
        shutil.copy(shutil.which("as"), assembler)
        self.env["COMPILER_PATH"] = assembler.parent
        self.launch()
        assembler.write_bytes(assembler.read_bytes() + b"\0")
        self.assert_reason(f"the tool {assembler} changed")

    def test_what_can_never_be_a_hit_says_so(self):
        self.write({"a.cu": SOURCE + "const char* day = __DATE__;\n"})
        self.launch()
        self.assert_reason("a.cu has __DATE__")

    def test_a_pass_through_names_its_option_or_error(self):
        self.assert_reason("the option --keep", "--keep", *COMPILE)
        self.assertEqual(self.outcome, "passed_through")
        self.launch()
        self.assertNotIn("passed through", self.why("a.cu"))
        result = self.launch("--version", env={"CUWELD_DISABLE": 1})
        self.assertEqual((self.record["reason"], result.stderr), ("CUWELD_DISABLE", ""))

        # The launcher cannot make its scratch directory there.
        self.launch("-O1", *COMPILE, env={"TMPDIR": self.top / "missing"}, status=None)
        self.assertRegex(self.why("a.cu"), "passed through to nvcc, because of an internal error")

    def test_no_secret_reaches_a_record(self):
        env = {"NVCC_APPEND_FLAGS": "-DOTHER=hunter2", "MY_FLAGS": "hunter2"}
        self.launch()
        records = ""
        for options in (
            ["-DTOKEN=hunter2", "-Xcompiler", "-DKEY=hunter2"],
            ["--token=hunter2"],
            ["--token", "hunter2"],
            ["-Xcompiler=--token=hunter2"],
            ["-Xptxas=--token=hunter2"],
        ):
            self.launch(*options, *COMPILE, env=env, status=None)
            records += self.log.read_text() + self.why("a.cu", "--format", "json")
        records += self.why() + (self.cache / "v1/counters").read_text()
        self.assertIn("the flag -DTOKEN was added", records)
        self.assertNotIn("hunter2", records)

    def test_the_log_has_the_steps_and_the_counts_can_be_reset(self):
        self.launch()
        (cicc,) = (step for step in self.record["steps"] if step["name"] == "cicc")
        self.assertEqual(
            (self.record["file"], cicc["detail"]), (f"{self.folder}/a.cu", "compute_90")
        )
        self.assertLess(0, cicc["seconds"])
        self.assertLess(cicc["seconds"], self.record["seconds"])
        self.assertTrue(20e6 < cicc["peak_memory"] <= self.record["peak_memory"] < 4e9)

        cuweld("cache", "stats", "--zero", env=self.env)
        self.assertEqual(self.why(), "No miss is on record.\n")
        self.launch()
        counts = {name: count for name, count in self.statistics()["compiles"].items() if count}
        self.assertEqual(counts, {"unchanged": 1})
        self.assertEqual(
            json.loads(self.why("a.cu", "--format", "json"))[0]["outcome"], "unchanged"
        )

    def test_a_link_names_the_object_that_changed(self):
        for step in (1, 2):
            self.write({"a.cu": SOURCE.replace("+= 1", f"+= {step}")})
            self.launch("-dc", *COMPILE)
            self.launch("-arch=sm_90", "-dlink", "a.o", "-o", "link.o")
        self.assertEqual((self.record["kind"], self.outcome), ("link", "linked"))
        self.assertRegex(self.why("link.o"), "the device code of a.o changed.* a link without LTO")
        self.write({"b.cu": "extern __device__ int x; __global__ void k() { ++x; }"})
        self.launch("-arch=sm_90", "-dc", "b.cu")
        self.launch("-arch=sm_90", "-dlink", "b.o", "-o", "bad.o", status=None)
        self.assertIn("bad.o failed to build", self.why("bad.o"))

    def test_bad_requests(self):
        self.assertIn("no record of b.cu", self.why("b.cu", status=2))
        for arguments in (["trim", "--zero"], ["clear", "a.cu"]):
            self.assertIn("only", cuweld("cache", *arguments, env=self.env, status=2).stderr)
