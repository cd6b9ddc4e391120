"""The answers in docs/recipes.md do what they say."""

import re
import sys

from projects import Sketch
from support import ROOT, TOOLS, run

SECTIONS = re.split(r"(?m)^## ", (ROOT / "docs/recipes.md").read_text())
RECIPES = {
    text.partition("\n")[0]: re.findall(r"(?s)```cmake\n(.*?)```", text) for text in SECTIONS[1:]
}
DEVICE = "__device__ int twice(int x) { return 2 * x; }"
KERNEL = """__device__ int twice(int);
    __global__ void k(int* x) { *x = twice(*x); }
    void launch() { k<<<1, 1>>>(nullptr); }"""
MAIN = "void launch();\nint main() { launch(); }"


class Recipes(Sketch):
    folder_name = "two words"

    def follow(self, title, files, *arguments, **options):
        python = f"-DPython_EXECUTABLE={sys.executable}"
        self.configure(RECIPES[title][0], python, *arguments, files=files, **options)
        return self.project.build_folder

    def test_shared_library(self):
        files = {"field.cu": DEVICE, "nbody.cu": KERNEL, "main.cpp": MAIN}
        build = self.follow("Link a CUDA shared library", files)
        self.project.build()
        run(build / "app")

    def test_python_module(self):
        files = dict.fromkeys(["bindings.cpp", "particle.cu", "simulate.cu"], "")
        self.follow("Build a Python module from several `.cu` files", files)
        self.assertIn("-dlto", self.device_link("particles"))

    def test_python_module_takes_pybind11_from_wherever_python_does(self):
        folder = next(TOOLS.glob("python/lib/python*/site-packages/pybind11"), None)
        if not folder:
            self.skipTest(f"pybind11 is not in {TOOLS}; scripts/test installs it")
        files = dict.fromkeys(["bindings.cpp", "particle.cu", "simulate.cu"], "")
        title = "Build a Python module from several `.cu` files"
        self.follow(title, files, "-Upybind11_*", env={"PYTHONPATH": folder.parent})
        self.assertIn(f"{folder}/include", self.compile("particles", "bindings.cpp"))

    def test_outside_libraries(self):
        title = "Lay out a project with outside libraries"
        files = dict.fromkeys(["main.cpp", "filters/blur.cu", "filters/report.cpp"], "")
        self.follow(title, {**files, "filters/CMakeLists.txt": RECIPES[title][1]})
        self.assertIn("-DFMT_SHARED", self.compile("filters", "blur.cu"))
        self.assertIn("filters/libfilters.a", self.device_link("app"))

    def test_object_files(self):
        files = {"square.cu": DEVICE, "sum.cu": KERNEL, "main.cpp": MAIN}
        build = self.follow("Get object files", files)
        self.project.build()
        main = self.project.source / "main.cpp"
        run("c++", main, "@kernels-Release.rsp", "-o", "by_hand", cwd=build)
        run(build / "by_hand")

    def test_extensions(self):
        names = ["add.cu.cc", "scan.gpu", "sort.cpp"]
        self.follow("Use another file extension", dict.fromkeys(names, ""))
        for name in names:
            self.assertIn("-x cu", " ".join(self.compile("ops", name)))
