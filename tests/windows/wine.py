"""Running Windows programs, in the Wine that scripts/windows has set up."""

import os
import shutil
from pathlib import Path

from support import CUWELD, TOOLS, run, write_files

CUWELD_EXE = CUWELD.with_suffix(".exe")
WHEELS = TOOLS / "windows"
TOOLKIT = TOOLS / "windows cuda/nvidia/cu13"
FIXTURES = Path(__file__).parent / "fixtures"
LLVM = Path(shutil.which("clang")).resolve().parent


def windows_path(path):
    return "Z:" + str(path).replace("/", "\\")


def wine(program, *arguments, **options):
    words = [windows_path(word) if isinstance(word, Path) else word for word in arguments]
    return run("wine", program, *words, **options)


def exports(dll):
    listing = run(LLVM / "llvm-readobj", "--coff-exports", dll).stdout
    return [line.split()[1] for line in listing.splitlines() if line.startswith("  Name: ")]


def fake_msvc(folder):
    """Lays out tools, headers and libraries as Visual Studio's, and returns their environment."""
    tools = folder / "VC/Tools/MSVC/14.38/bin/Hostx64/x64"
    tools.mkdir(parents=True)
    for name in ("cl", "link", "lib"):
        shutil.copy(CUWELD.parents[1] / "tests/windows/msvc_tool.exe", tools / f"{name}.exe")
    write_files(folder / "VC/Auxiliary/Build", {"vcvars64.bat": "", "vcvarsall.bat": ""})

    headers = "assert.h corecrt.h crtdefs.h ctype.h limits.h math.h stddef.h stdio.h stdlib.h"
    headers += " string.h time.h cmath cstdarg cstdlib new utility"
    include = write_files(
        folder / "include", dict.fromkeys(headers.split(), '#include "headers.h"\n')
    )
    shutil.copy(FIXTURES / "msvc/headers.h", include)

    libraries = folder / "lib"
    libraries.mkdir()
    runtime = folder / "runtime.obj"
    run(
        "clang", "--target=x86_64-pc-windows-msvc", "-c", FIXTURES / "msvc/runtime.c", "-o", runtime
    )
    for name in ("libcmt", "libcmtd", "libcpmt", "msvcrt", "msvcrtd"):
        run(LLVM / "llvm-lib", f"/out:{libraries / name}.lib", runtime)
    system = "kernel32 user32 gdi32 winspool shell32 ole32 oleaut32 uuid comdlg32 advapi32"
    for name, source in [(name, name) for name in system.split()] + [("oldnames", "ucrt")]:
        (libraries / f"{name}.lib").symlink_to(f"/usr/x86_64-w64-mingw32/lib/lib{source}.a")

    return {
        "WINEPATH": f"{windows_path(tools)};{os.environ['WINEPATH']}",
        "INCLUDE": windows_path(include),
        "LIB": windows_path(libraries),
        "ZIG": windows_path(WHEELS / "ziglang/zig.exe"),
        "LDFLAGS": "/manifest:no",
    }
