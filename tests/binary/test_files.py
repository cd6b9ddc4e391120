"""Each kind of file, as real tools write it, whole and damaged."""

import json
import random
import shutil
import unittest

from samples import CLANG_CL, build_windows, linux_samples
from support import cuweld, run, scratch, target_of, toolkit, write_files
from support.binaries import gencode, inspect
from test_cuobjdump import ZSTD_MODES, Differential, Release

KERNELS = ["demo::rotate<int, 64>(int*)", "idle()", "mix(float*)", "recurse"]


def names(entries):
    return sorted(entry["name"] for entry in entries)


def linkages(report):
    return sorted({(image["module"], image["linkage"]) for image in report["images"]})


class Cuda130(Release, Differential):
    version, modes, other_targets = "13.0", ZSTD_MODES, "sm_100f sm_120a"


class Files(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = linux_samples("13.0")
        build_windows(cls.folder)
        cls.samples = sorted(file for file in cls.folder.iterdir() if file.name != "thin.a")
        cls.libraries = target_of("13.0") / "lib"

    def link(self, *arguments):
        output = scratch(self) / "linked"
        run("c++", *arguments, f"-L{self.libraries}", "-o", output, cwd=self.folder)
        return output

    def test_kind_linking_and_runtime(self):
        expected = {
            "whole.o": ("elf", "object", False, False, "unresolved"),
            "kernels.o": ("elf", "object", True, False, "unresolved"),
            "link.o": ("elf", "object", False, True, "unresolved"),
            "program": ("elf", "executable", True, True, "static"),
            "library.so": ("elf", "shared-library", True, True, "shared"),
            "unlinked.a": ("archive", "static-library", True, False, "unresolved"),
            "linked.a": ("archive", "static-library", True, True, "unresolved"),
            "thin.a": ("thin-archive", "static-library", True, True, "unresolved"),
            "relocatable.fatbin": ("fatbin", "device-code", True, False, "unused"),
            "kernels.cubin": ("cubin", "device-code", True, False, "unused"),
            "kernels.ptx": ("ptx", "device-code", True, False, "unused"),
            "windows.obj": ("coff", "object", True, True, "unresolved"),
            "static.lib": ("archive", "static-library", True, True, "unresolved"),
            "windows.dll": ("pe", "shared-library", True, True, "shared"),
            "app.exe": ("pe", "executable", True, True, "shared"),
        }
        keys = ["format", "kind", "relocatable", "device_linked", "runtime"]
        for name, facts in expected.items():
            with self.subTest(name):
                report = inspect(self.folder / name)
                self.assertEqual(tuple(report[key] for key in keys), facts)
                self.assertEqual(names(report["overview"]["kernels"]), KERNELS)

    def test_machine_code_and_ptx_have_the_same_symbols(self):
        expected = {
            *[(name, "kernel") for name in KERNELS],
            *[("pick(float)", "function"), ("fibonacci(int)", "function")],
            *[("counter", "global"), ("calls", "global"), ("shared_with_host", "managed")],
            *[("table", "constant"), ("demo::rotate<int, 64>(int*)::tile", "shared")],
        }
        missing = ["elsewhere(float)", "far_counter", "far_table"]
        facts = []
        for name in ["kernels.o", "kernels.ptx"]:
            symbols = inspect(self.folder / name, "--symbols")["symbols"]
            defined = {(each["name"], each["kind"]): each for each in symbols["defined"]}
            self.assertEqual(set(defined), expected)
            self.assertEqual(defined["table", "constant"]["size"], 64)
            self.assertEqual(names(symbols["missing"]), missing)
            facts.append({key: each["binding"] for key, each in defined.items()})
        self.assertEqual(*facts)

    def test_nothing_is_missing_once_a_member_or_a_link_defines_it(self):
        for name in ["whole.o", "unlinked.a", "program"]:
            self.assertEqual(inspect(self.folder / name, "--symbols")["symbols"]["missing"], [])

    def test_cubin_tells_a_specific_target(self):
        for version in ["12.0", "13.0"]:
            folder = scratch(self)
            write_files(folder, {"k.ptx": ".version 8.0\n.target sm_90\n.entry k() { ret; }"})
            for target in ["sm_90", "sm_90a"]:
                run(toolkit(version) / "bin/ptxas", "-arch", target, "k.ptx", "-o", "k", cwd=folder)
                self.assertEqual(inspect(folder / "k", "--images")["images"][0]["target"], target)

    def test_device_link_is_found_whatever_links_the_host(self):
        objects = ["kernels.o", "definitions.o", "link.o", "-lcudart_static"]
        expected = linkages(inspect(self.folder / "program", "--images"))
        self.assertIn("linked", dict(expected).values())
        for options in ["-fuse-ld=lld", "-no-pie", "-s", "-Wl,--gc-sections", "-fuse-ld=gold"]:
            with self.subTest(options):
                report = inspect(self.link(*objects, options), "--images")
                self.assertCountEqual(dict(linkages(report)).values(), dict(expected).values())
                self.assertEqual((report["device_linked"], report["runtime"]), (True, "static"))
        self.assertTrue(inspect(self.link("-r", "-nostdlib", *objects[:3]))["device_linked"])

    def test_each_module_is_judged_by_its_own_device_link(self):
        folder = write_files(scratch(self), {"other.cu": "__global__ void other() {}"})
        nvcc = [toolkit("13.0") / "bin/nvcc", "-gencode=arch=compute_80,code=sm_80"]
        run(*nvcc, "-dc", "other.cu", cwd=folder)
        run(*nvcc, "-dlink", "other.o", "-o", "link.o", cwd=folder)
        objects = ["kernels.o", "definitions.o", "link.o", folder / "other.o", folder / "link.o"]
        program = self.link(*objects, "-lcudart_static")
        for gpu, failing in [("sm_90", 1), ("sm_80", 2)]:
            report = inspect(program, "--images", "--gpu", gpu, status=1)
            modules = report["gpus"][0]["failing_modules"]
            targets = {each["target"] for each in report["images"] if each["module"] in modules}
            self.assertEqual(len(modules), failing)
            self.assertNotIn(gpu, targets)
        output = cuweld("inspect", program, "--gpu=90", status=1).stdout
        self.assertRegex(output, r"cause: module \d \(with other\) has machine code for sm_80")

    def test_shared_library_that_lacks_its_device_link(self):
        library = self.link("-shared", "kernels.o", "definitions.o", "-lcudart")
        self.assertFalse(inspect(library)["device_linked"])
        output = cuweld("inspect", library, "--gpu", "sm_90", status=1).stdout
        self.assertIn("never device-linked", output)

    def test_stripped_program_with_a_runtime_and_no_device_code(self):
        source = 'extern "C" int cudaFree(void*); int main() { return cudaFree(0); }'
        folder = write_files(scratch(self), {"main.cpp": source})
        report = inspect(self.link(folder / "main.cpp", "-s", "-lcudart_static"))
        self.assertEqual((report["modules"], report["runtime"]), (0, "static"))

    def test_the_runtime_library_is_the_shared_runtime(self):
        self.assertEqual(inspect(self.libraries / "libcudart.so")["runtime"], "shared")

    def test_fatbin_kept_as_data_is_not_called_no_device_code(self):
        fatbin = (self.folder / "linked.fatbin").read_bytes()
        decoy = fatbin[:8] + b"\xff" * 100
        source = f"unsigned char code[] = {{{','.join(map(str, decoy + fatbin))}}};"
        data = write_files(scratch(self), {"data.cpp": source}) / "data.cpp"
        library = self.link("-shared", "-fPIC", data)
        for options in [[], ["--images"], ["--gpu=90"]]:
            output = cuweld("inspect", library, *options).stdout
            self.assertNotIn("no device code", output)
            self.assertIn("not examined: 1 fatbin", output)
        beside_modules = self.link("-shared", "-fPIC", data, "whole.o")
        self.assertEqual(inspect(beside_modules)["data_fatbins"], {"count": 1, "size": len(fatbin)})
        self.assertEqual(inspect(self.folder / "linked.a")["data_fatbins"]["count"], 0)

    def test_host_lto_is_not_called_no_device_code(self):
        sources = {"k.cu": "__global__ void k() {}", "host.cpp": "int f() { return 1; }"}
        folder = write_files(scratch(self), sources)
        for compiler in ["g++", "clang++"]:
            with self.subTest(compiler):
                nvcc = [toolkit("13.0") / "bin/nvcc", "-ccbin", compiler, "-Xcompiler=-flto"]
                run(*nvcc, "-c", *sources, cwd=folder)
                run("ar", "rcS", "host.a", "host.o", cwd=folder)
                run("ar", "rcS", "both.a", "host.o", "k.o", cwd=folder)
                self.assertEqual(inspect(folder / "host.a")["modules"], 0)
                error = cuweld("inspect", "both.a", "--gpu=90", status=2, cwd=folder).stderr
                self.assertIn("both.a(k.o) was compiled with -flto", error)

    def test_kernels_of_lto_code_are_unknown_not_none(self):
        fatbin = scratch(self) / "lto.fatbin"
        source = write_files(fatbin.parent, {"k.cu": "__global__ void k() {}"}) / "k.cu"
        nvcc = [toolkit("13.0") / "bin/nvcc", "-fatbin", "-rdc=true", *gencode("lto_90")]
        run(*nvcc, source, "-o", fatbin)
        self.assertRegex(cuweld("inspect", fatbin).stdout, "(?s)kernels unknown.*device-linked")
        self.assertIn("1 module with only LTO code", cuweld("inspect", fatbin, "--kernels").stdout)

    def test_python_module(self):
        source = 'extern "C" void* PyInit_demo() { return nullptr; }'
        folder = write_files(scratch(self), {"init.cpp": source})
        module = self.link("-shared", "-fPIC", folder / "init.cpp", "whole.o")
        self.assertRegex(cuweld("inspect", module).stdout, ": Python module, .*\n.* 4 kernels")
        self.assertFalse(inspect(self.folder / "library.so")["python_module"])

    def test_exports_are_what_the_loader_sees(self):
        library = self.folder / "library.so"
        listed = run("nm", "--dynamic", "--defined-only", "--just-symbols", library).stdout.split()
        report = inspect(library, "--symbols")
        self.assertEqual(report["symbols"]["exports"], sorted(listed))
        self.assertIn("libcudart.so.13", report["needed_libraries"])

    def test_windows_sections_and_exports(self):
        def images(report):
            keys = ["code", "target", "size", "stored_size"]
            return sorted([image[key] for key in keys] for image in report["images"])

        fatbins = [self.folder / f"{name}.fatbin" for name in ["linked", "relocatable"]]
        expected = sorted(image for file in fatbins for image in images(inspect(file, "--images")))
        for name in ["windows.obj", "windows.dll", "app.exe", "static.lib"]:
            with self.subTest(name):
                report = inspect(self.folder / name, "--images", "--symbols")
                self.assertEqual(images(report), expected)
                exports = set(report["symbols"]["exports"]) - {"cudaDeviceSynchronize"}
                self.assertEqual(exports, {"launch_with_a_long_name", "version"})
        libraries = inspect(self.folder / "windows.dll")["needed_libraries"]
        self.assertEqual(libraries, ["cudart64_13.dll"])
        self.assertEqual(inspect(self.folder / "cudart64_13.lib")["modules"], 0)

    def test_objects_with_more_sections_than_a_header_counts(self):
        sections = "".join(f'.section .s{index},"r"\n.byte 1\n' for index in range(66000))
        tail = f'.section .nv_fatbin,"r"\n.incbin "{self.folder}/linked.fatbin"\n'
        tail += ".globl last\nlast:\n"
        folder = write_files(
            scratch(self),
            {
                "coff.s": sections + tail + '.section .drectve,"yn"\n.ascii " /EXPORT:last,DATA"',
                "elf.s": (sections + tail).replace('"r"', '"a"'),
            },
        )
        run(*CLANG_CL, "coff.s", cwd=folder)
        run("clang", "-c", "elf.s", cwd=folder)
        for name in ["coff.obj", "elf.o"]:
            report = inspect(folder / name, "--kernels", "--symbols")
            self.assertEqual(names(report["kernels"]), KERNELS)
            self.assertEqual(report["symbols"]["exports"], ["last"])

    def test_name_that_stands_for_gigabytes(self):
        types = "".join(f"using T{n + 1} = Pair<T{n}, T{n}>;\n" for n in range(30))
        source = "template <class, class> struct Pair; using T0 = int;\n" + types
        folder = write_files(scratch(self), {"a.cpp": source + "void f(T30*) {} void g(T2*) {}"})
        run("g++", "-c", "a.cpp", cwd=folder)
        output = cuweld("inspect", folder / "a.o", "--symbols").stdout
        self.assertIn(" f(...)\n", output)
        self.assertIn(" g(Pair<Pair<int, int>, Pair<int, int> >*)\n", output)

    def test_32_bit_object(self):
        folder = write_files(scratch(self), {"a.c": "int f(void) { return 1; }"})
        run("clang", "--target=i386-linux-gnu", "-c", "a.c", cwd=folder)
        self.assertEqual(inspect(folder / "a.o", "--symbols")["symbols"]["exports"], ["f"])

    def test_thin_archive_names_files_and_members_of_archives(self):
        folder = scratch(self)
        (folder / "a folder").mkdir()
        shutil.copy(self.folder / "unlinked.a", folder)
        shutil.copy(self.folder / "link.o", folder / "a folder/é.o")
        run("ar", "rcT", "thin.a", "unlinked.a", "a folder/é.o", cwd=folder)
        report = inspect(folder / "thin.a", "--images")
        members = {image["member"] for image in report["images"]}
        self.assertEqual(members, {"kernels.o", "definitions.o", "a folder/é.o"})
        self.assertTrue(report["device_linked"])

        (folder / "a folder/é.o").unlink()
        error = cuweld("inspect", folder / "thin.a", status=2).stderr
        self.assertRegex(error, "thin.a is a thin archive: cannot read .*é.o: No such file")

    def test_truncated_files_are_refused(self):
        folder = scratch(self)
        generator = random.Random(1)
        for sample in self.samples:
            data = sample.read_bytes()
            # Between two declarations, PTX is whole.
            first = data.index(b"ret;") if sample.suffix == ".ptx" else 9
            last = first + 4 if sample.suffix == ".ptx" else len(data) - 1
            cuts = {generator.randrange(first, last) for _ in range(12)}
            files = {f"{sample.name}-{cut}": data[:cut] for cut in cuts}
            with self.subTest(sample.name):
                result = cuweld("inspect", *files, status=2, cwd=write_files(folder, files))
                self.assertEqual(result.stdout, "")
                self.assertEqual(result.stderr.count("cuweld: error: "), len(files))

    def test_changed_bytes_never_crash_it(self):
        folder = scratch(self)
        generator = random.Random(2)
        files = {}
        for sample in self.samples:
            for attempt in range(40 if sample.stat().st_size < 100_000 else 4):
                data = bytearray(sample.read_bytes())
                for _ in range(len(data) // 500 + 1):
                    data[generator.randrange(len(data))] = generator.randrange(256)
                files[f"{sample.name}-{attempt}"] = bytes(data)
        views = ["--images", "--kernels", "--symbols", "--gpu=90", "--format=json"]
        result = cuweld("inspect", *views, *files, status=2, cwd=write_files(folder, files))
        read = {report["path"] for report in json.loads(result.stdout)["files"]}
        self.assertTrue(read)
        for name in files.keys() - read:
            self.assertIn(name, result.stderr)
