"""Builds one small file of each kind that the readers take.

`python -m samples FOLDER` leaves them there, as seeds for the fuzzer.
"""

import atexit
import functools
import shutil
import sys
import tempfile
from pathlib import Path

from support import run, target_of, toolkit
from support.binaries import gencode

FIXTURES = Path(__file__).parent / "fixtures"
CLANG_CL = ["clang", "--driver-mode=cl", "--target=x86_64-pc-windows-msvc", "/c", "/Zl", "/GS-"]


def build_linux(folder, version):
    def nvcc(targets, output, *arguments):
        command = [toolkit(version) / "bin/nvcc", *gencode(targets), *arguments]
        run(*command, "-Xcompiler=-fPIC", "-o", output, cwd=folder)

    kernels, definitions = FIXTURES / "kernels.cu", FIXTURES / "definitions.cu"
    nvcc("sm_80 sm_90a compute_80", "whole.o", "-c", kernels)
    nvcc("sm_90 compute_90 lto_90", "kernels.o", "-dc", kernels)
    nvcc("sm_90 compute_90 lto_90", "definitions.o", "-dc", definitions)
    objects = ["kernels.o", "definitions.o"]
    nvcc("sm_90", "link.o", "-dlink", *objects)
    nvcc("sm_90", "lto-link.o", "-dlink", "-dlto", *objects)
    nvcc("sm_90", "linked.fatbin", "-dlink", "-fatbin", *objects)
    nvcc("compute_90", "kernels.ptx", "-ptx", "-rdc=true", kernels)
    nvcc("sm_90", "kernels.cubin", "-cubin", "-rdc=true", "kernels.ptx")
    nvcc("sm_90 compute_90", "relocatable.fatbin", "-fatbin", "-rdc=true", "kernels.ptx")

    libraries = f"-L{target_of(version)}/lib"
    program = ["c++", *objects, "link.o", libraries]
    run(*program, "-lcudart_static", "-o", "program", cwd=folder)
    run(*program, "-lcudart", "-shared", "-o", "library.so", cwd=folder)
    run("ar", "rcs", "unlinked.a", *objects, cwd=folder)
    run("ar", "rcs", "linked.a", *objects, "link.o", cwd=folder)
    run("ar", "rcsT", "thin.a", *objects, "link.o", cwd=folder)


@functools.cache
def linux_samples(version):
    """Returns a directory with the files of build_linux(), which is run once in each process."""
    folder = Path(tempfile.mkdtemp(prefix="cuweld-test-")).resolve()
    atexit.register(shutil.rmtree, folder)
    build_linux(folder, version)
    return folder


def build_windows(folder):
    """Needs the fatbins of build_linux()."""
    for name in ["linked", "relocatable"]:
        data = (folder / f"{name}.fatbin").read_bytes()
        (folder / f"{name}.inc").write_text(",".join(map(str, data)))
    (folder / "runtime.c").write_text(
        "__declspec(dllexport) int cudaDeviceSynchronize(void) { return 0; }\n"
    )
    shutil.copy(FIXTURES / "windows.c", folder)
    run(*CLANG_CL, "runtime.c", "windows.c", cwd=folder)

    link = ["lld-link", "/nodefaultlib"]
    run(*link, "/dll", "/noentry", "runtime.obj", "/out:cudart64_13.dll", cwd=folder)
    inputs = ["windows.obj", "cudart64_13.lib", "/opt:noref"]
    run(*link, "/dll", "/noentry", *inputs, "/out:windows.dll", cwd=folder)
    run(*link, "/entry:not_exported", "/subsystem:console", *inputs, "/out:app.exe", cwd=folder)
    run("lld-link", "/lib", "runtime.obj", "windows.obj", "/out:static.lib", cwd=folder)
    for source in [*folder.glob("*.inc"), *folder.glob("*.c")]:
        source.unlink()


if __name__ == "__main__":
    for release in ["12.0", "13.0"]:  # LZ4 and the old cubin header; zstd and the new.
        seeds = Path(sys.argv[1]) / release
        seeds.mkdir(parents=True, exist_ok=True)
        build_linux(seeds, release)
        build_windows(seeds)
