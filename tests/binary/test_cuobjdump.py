"""Compares images, kernels and resources with what NVIDIA's cuobjdump reports."""

import os
import re
import unittest
from collections import Counter
from pathlib import Path

from samples import FIXTURES, linux_samples
from support import default_toolkit_libraries, run, scratch, target_of, toolkit
from support.binaries import gencode, inspect

CODES = {"elf": "sass", "ptx": "ptx", "nvvm": "lto"}
IMAGE = re.compile(r"Fatbin (\w+) code:\n=+\n(.*?)(?=\nFatbin |\Z)", re.DOTALL)
FUNCTION = re.compile(r"^ Function (\S+):\n(.*)", re.MULTILINE)


def dump(reader, file, *options):
    """The kind, architecture and text of each image."""
    for kind, text in IMAGE.findall(run(reader, *options, file).stdout):
        yield CODES[kind], re.search(r"arch = sm_(\w+)", text)[1], text


def their_images(reader, file):
    return Counter(
        (code, target, re.search(r"version = \[(.*)\]", text)[1], "\ncompressed\n" in text)
        for code, target, text in dump(reader, file, "-all")
    )


def our_images(report):
    return Counter(
        (
            image["code"],
            image["target"].split("_")[1],
            image["version"].replace(".", ","),
            image["compression"] != "none",
        )
        for image in report["images"]
    )


def constant_bytes(usage):
    return sum(map(int, re.findall(r"CONSTANT\[\d+\]:(\d+)", usage)))


def their_kernels(text, target):
    common = re.search(r" Common:\n(.*)", text)
    for name, usage in FUNCTION.findall(text):
        if "CONSTANT[0]" in usage:  # The bank of parameters, which only kernels have.
            field = dict(re.findall(r"(\w+):(\w+)", usage))
            needs = [field[key] for key in ["REG", "STACK", "SHARED", "LOCAL"]]
            numbers = [None if amount == "UNKNOWN" else int(amount) for amount in needs]
            yield target, name, *numbers, constant_bytes(usage), constant_bytes(common[1])


def our_kernels(report):
    keys = ["registers", "stack", "shared", "local", "constant", "module_constant"]
    return Counter(
        (kernel["target"][3:], kernel["symbol"], *(kernel["resources"][key] for key in keys))
        for kernel in report["kernels"]
        if kernel["resources"]
    )


class Differential(unittest.TestCase):
    def assert_same(self, ours, theirs):
        self.assertEqual(list(ours - theirs)[:5], list(theirs - ours)[:5])

    def compare(self, file, reader):
        """Returns how many images and kernels both found."""
        report = inspect(file, "--images", "--kernels")
        images, kernels = our_images(report), our_kernels(report)
        self.assert_same(images, their_images(reader, file))
        usage = dump(reader, file, "-res-usage")
        theirs = [kernel for _, target, text in usage for kernel in their_kernels(text, target)]
        self.assert_same(kernels, Counter(theirs))
        return images.total(), kernels.total()


class Release:
    """Everything that one toolkit writes."""

    reader_version = None

    @classmethod
    def setUpClass(cls):
        cls.folder = linux_samples(cls.version)
        cls.nvcc = toolkit(cls.version) / "bin/nvcc"
        cls.reader = toolkit(cls.reader_version or cls.version) / "bin/cuobjdump"

    def test_each_kind_of_file(self):
        kernels = {"whole.o": 8, "definitions.o": 0}
        for name in [
            *kernels,
            *["kernels.o", "link.o", "lto-link.o", "program", "library.so", "unlinked.a"],
            *["linked.fatbin", "relocatable.fatbin"],
        ]:
            with self.subTest(name):
                images, found = self.compare(self.folder / name, self.reader)
                self.assertGreater(images, 0)
                self.assertEqual(found, kernels.get(name, 4))

    def test_cubin(self):
        cubin = self.folder / "kernels.cubin"
        theirs = Counter(their_kernels(run(self.reader, "-res-usage", cubin).stdout, "90"))
        self.assertEqual(theirs.total(), 4)
        self.assert_same(our_kernels(inspect(cubin, "--kernels")), theirs)

    def test_every_compression_mode(self):
        for options, compression in self.modes.items():
            with self.subTest(options):
                folder = scratch(self)
                file = folder / "packed.fatbin"
                inputs = ["-rdc=true", self.folder / "kernels.ptx", *options.split()]
                run(self.nvcc, "-fatbin", *gencode("sm_90 compute_90"), *inputs, "-o", file)
                self.assertEqual(self.compare(file, self.reader), (2, 4))

                images = inspect(file, "--images")["images"]
                ptx, sass = sorted(images, key=lambda image: image["code"])
                self.assertEqual([sass["compression"], ptx["compression"]], [compression] * 2)
                run(self.reader, "-xelf", "all", file, cwd=folder)
                self.assertEqual(sass["size"], next(folder.glob("*.cubin")).stat().st_size)

    def test_debug_code_and_other_architectures(self):
        for targets in ["-G sm_80", self.other_targets]:
            with self.subTest(targets):
                file = scratch(self) / "other.fatbin"
                run(self.nvcc, "-fatbin", *gencode(targets), FIXTURES / "kernels.cu", "-o", file)
                self.assertEqual(self.compare(file, self.reader)[1], 4 * targets.count("sm_"))

    def test_device_runtime(self):
        library = target_of(self.version) / "lib/libcudadevrt.a"
        self.assertGreater(self.compare(library, self.reader)[1], 100)


LZ4_MODES = {"--no-compress": "none", "-Xfatbin=-compress-all": "lz4"}
ZSTD_MODES = {
    "--compress-mode=none": "none",
    "--compress-mode=speed": "lz4",
    "--compress-mode=default": "zstd",
    "--compress-mode=balance": "zstd",
    "--compress-mode=size": "zstd",
}


# test_files.py does CUDA 13.0, because it needs the same samples.
class Cuda120(Release, Differential):
    version, modes, other_targets = "12.0", LZ4_MODES, "sm_50"
    reader_version = "12.6"  # conda-forge has no cuobjdump 12.0.


class Cuda126(Release, Differential):
    version, modes, other_targets = "12.6", LZ4_MODES, "sm_61"


class Cuda132(Release, Differential):
    version, modes, other_targets = "13.2", ZSTD_MODES, "sm_103a sm_110"


class Libraries(Differential):
    """The smaller libraries of the toolkit on PATH, or all of those in CUWELD_TEST_LIBRARIES."""

    def test_each(self):
        chosen = os.environ.get("CUWELD_TEST_LIBRARIES")
        folders = chosen or str(default_toolkit_libraries())
        found = [file for each in folders.split(":") for file in Path(each).glob("lib*.so.*")]
        files = sorted({file.resolve() for file in found if chosen or file.stat().st_size < 140e6})
        listings = {file: inspect(file, "--images")["images"] for file in files}
        if not any(listings.values()):
            self.skipTest(f"no library in {folders} has device code")
        for file in filter(listings.get, files):
            with self.subTest(file.name):
                # cuobjdump 13 calls the sm_90 code of CUDA 12.0's libraries invalid.
                is_new = any(image["version"] == "1.8" for image in listings[file])
                reader = toolkit("13.2" if is_new else "12.6") / "bin/cuobjdump"
                images, kernels = self.compare(file, reader)
                print(f"{file.name}: {images} images, {kernels} kernels", flush=True)
