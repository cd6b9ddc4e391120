"""Builds, installs and uses the project that has every shape."""

import os
import re
import shutil
import sys
import unittest

from projects import FIXTURES, NO_GPU, Project, nvcc
from support import require_gpu, run, scratch

PROGRAMS = [
    *("without_cuda", "diamond", "wrapped_user", "both", "hidden_user", "late", "kernels_user"),
    *("per_file", "all_unfused", "all_fast"),
]


def device_links(log):
    """Each device link's command, by the name of its target."""
    lines = [line for line in log.splitlines() if " -dlink " in line]
    return [(re.search(r'-o "?[^"]*?([a-z_]+)\.(dir|[A-Za-z]+\.dlink)', x)[1], x) for x in lines]


class Shapes(unittest.TestCase):
    """What holds with or without a GPU."""

    @classmethod
    def build_all(cls, architectures, **options):
        # With Clang, nvcc garbles an accent in a dependency file, and nothing is ever up to date.
        has_clang = "clang" in os.environ.get("CXX", "")
        cls.folder = scratch(cls) / ("two words" if has_clang else "two wörds")
        cls.options = options
        shutil.copytree(FIXTURES / "shapes", cls.folder / "shapes")
        cls.project = Project(cls.folder / "shapes", cls.folder / "build", **options)
        cls.configured = cls.project.configure(
            f"-DPython_EXECUTABLE={sys.executable}", env={"CUDAARCHS": architectures}
        )
        cls.log = cls.project.build()
        cls.out = cls.project.build_folder / "out"

    def start(self, program, **options):
        self.assertIn(run(program, status=None, **options).returncode, self.statuses, program)

    def test_programs(self):
        for name in PROGRAMS:
            with self.subTest(name):
                self.start(self.out / name)

    def test_objects_link_outside_cmake(self):
        listed = (self.project.build_folder / f"objects-{self.project.config}.txt").read_text()
        program = self.folder / "linked by hand"
        run("c++", FIXTURES / "shapes/gpu/kernels_user.cpp", *listed.split(";"), "-o", program)
        self.start(program)

    def test_installed_and_moved(self):
        self.project.install(self.folder / "installed")
        prefix = (self.folder / "installed").rename(self.folder / "moved")
        self.start(prefix / "bin/wrapped_user")
        headers = sorted(path.name for path in (prefix / "include").iterdir())
        self.assertEqual(headers, ["hidden_export.h", "shapes.h"])
        for description in prefix.rglob("*.cmake"):
            self.assertNotIn(str(self.folder), description.read_text())

        for cuda_by in self.consumers:
            consumer = Project(
                FIXTURES / "consumer", self.folder / f"consumer {cuda_by}", **self.options
            )
            consumer.configure(
                f"-DCMAKE_PREFIX_PATH={prefix}",
                f"-DSHAPES={FIXTURES / 'shapes'}",
                f"-DCUDA_BY={cuda_by}",
                env={"CUDAARCHS": self.architectures},
            )
            self.assertEqual("nvcc" in consumer.build(), cuda_by != "nothing")
            for program in (consumer.build_folder / "out").iterdir():
                with self.subTest(program.name, cuda_by=cuda_by):
                    self.start(program)


class Build(Shapes):
    statuses = (0, NO_GPU)
    architectures = "90"

    @classmethod
    def setUpClass(cls):
        cls.has_lto = os.environ["TOOLKIT"] != "pip"
        cls.consumers = ["nothing", *os.environ.get("CONSUMERS", "").split()]
        cls.build_all(
            "sm_90",
            compiler=nvcc(os.environ["TOOLKIT"]),
            generator=os.environ["GENERATOR"],
            cmake_version=os.environ.get("CMAKE"),
        )

    def test_one_device_link_in_each_place_that_needs_one(self):
        expected = {*PROGRAMS, "wrapped", "kernels", "extension", "right_device_link"}
        expected -= {"wrapped_user", "hidden_user", "kernels_user"}
        self.assertCountEqual([name for name, _ in device_links(self.log)], expected)

    def test_lto_is_used_where_the_toolkit_can(self):
        reason = "LTO, as it is optimised" if self.has_lto else "SEPARABLE, as this toolkit cannot"
        self.assertIn(f"device link in Release: {reason}", self.configured)
        for name, command in device_links(self.log):
            self.assertEqual("-dlto" in command, self.has_lto, name)

    def test_nothing_warns(self):
        self.assertNotRegex(self.configured + self.log, r"[Ww]arning[ :]")

    def test_runtime_is_linked_as_asked(self):
        self.assertRegex(run("ldd", self.out / "libhidden.so").stdout, r"libcudart\S* => /")
        self.assertNotIn("libcudart", run("ldd", self.out / "both").stdout)

    def test_exports(self):
        def exported(library):
            return run("nm", "-DC", "--defined-only", self.out / library).stdout

        self.assertIn(" wrapped_value(int)", exported("libwrapped.so"))
        self.assertIn(" shown(int)", exported("libhidden.so"))
        self.assertNotIn("not_shown", exported("libhidden.so"))

    def test_module_imports(self):
        run(sys.executable, "-c", "from extension import value", cwd=self.out)

    def test_then_an_edit_rebuilds_what_holds_it(self):
        self.assertNotIn("nvcc", self.project.build())
        self.assertNotIn("compiling without LTO", self.log)

        # Its new kernel changes the name by which every device link registers the file.
        source = self.project.source / "gpu/libraries/base.cu"
        source.write_text("__global__ void added_by_edit() {}\n" + source.read_text())
        log = self.project.build()
        relinked = [name for name, _ in device_links(log)]
        holders = ["without_cuda", "diamond", "wrapped", "both", "kernels", "extension"]
        self.assertCountEqual(relinked, [*holders, "right_device_link"])
        self.assertEqual(len(re.findall(r"nvcc.* -(c|dc) ", log)), 1)
        self.test_programs()
        (merged,) = self.project.build_folder.rglob("kernels.o")
        self.assertIn("added_by_edit", run("nm", merged).stdout)


class Run(Shapes):
    statuses = (0,)
    consumers = ("nothing", "cmake", "cuweld")
    architectures = "native"

    @classmethod
    def setUpClass(cls):
        require_gpu()
        cls.build_all(None, config=os.environ["CONFIG"])

    def test_module_computes(self):
        result = run(
            sys.executable, "-c", "import extension; print(extension.value(2))", cwd=self.out
        )
        self.assertEqual(result.stdout, "109\n")

    def test_programs_run_by_jit(self):
        # The driver cannot compile dynamic parallelism from PTX, whoever built it.
        for name in set(PROGRAMS) - {"late"}:
            with self.subTest(name):
                self.start(self.out / name, env={"CUDA_FORCE_PTX_JIT": 1})
