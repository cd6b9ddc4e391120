"""What the end-to-end tests share: where the tools are, how to run a command, and when to skip.

To add a test, write a unittest module tests/FOLDER/test_NAME.py, and register it in that folder's
CMakeLists.txt with add_python_test(NAME). `scripts/test -R FOLDER.NAME` runs it.
"""

import ctypes
import functools
import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

from support import detection_cache

ROOT = Path(__file__).resolve().parents[2]
CUWELD = Path(os.environ.get("CUWELD_TEST_PROGRAM", ROOT / "build/bin/cuweld"))
TOOLS = Path(os.environ.get("CUWELD_TEST_TOOLS", ROOT / ".tools"))
DETECTION_CACHE = CUWELD.parents[1] / "detection-cache"
PLATFORM_SKIP = "not on this platform: "

# Keeps links from taking another toolkit's runtime out of /usr/local/lib.
NO_OTHER_RUNTIME = {"NVCC_APPEND_FLAGS": "-Xlinker=-nostdlib", "LDFLAGS": "-Wl,-nostdlib"}


def run(*command, status=0, cwd=None, env=None, input=None):
    """Runs a command, and fails unless it exits with `status` (None: any).

    `env` is laid over the environment, where a value of None removes the variable.
    """
    merged = {**os.environ, **(env or {})}
    result = subprocess.run(
        [str(word) for word in command],
        cwd=cwd,
        env={name: str(value) for name, value in merged.items() if value is not None},
        input=input,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )
    if status is not None and result.returncode != status:
        raise AssertionError(
            f"{result.args} exited with {result.returncode}, not {status}\n"
            f"{result.stdout}{result.stderr}"
        )
    return result


def cuweld(*arguments, **options):
    return run(CUWELD, *arguments, **options)


def scratch(test):
    """A temporary folder, removed after the test, or after the class if given a class."""
    folder = tempfile.TemporaryDirectory(prefix="cuweld-test-")
    (test.addClassCleanup if isinstance(test, type) else test.addCleanup)(folder.cleanup)
    return Path(folder.name).resolve()


def write_files(folder, files):
    """Writes a dictionary of relative paths and texts, and returns the folder."""
    for name, text in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return folder


def toolkit(version):
    """The root of a toolkit that scripts/test has installed, or a skip.

    Each is complete but "pip": NVIDIA's wheels as they come, with no lib64 and no LTO.
    """
    root = TOOLS / f"cuda-{version}"
    if version == "pip":
        root = next(TOOLS.glob("pip/lib/python*/site-packages/nvidia/cu13"), root)
    if not (root / "bin/nvcc").exists():
        needs = ", given micromamba or conda" if version.startswith("12.") else ""
        raise unittest.SkipTest(f"no CUDA {version} in {TOOLS}; scripts/test installs it{needs}")
    return root.resolve()


def cmake_programs(release):
    """The bin/ of a CMake release that scripts/test has installed, or a skip."""
    folder = TOOLS / f"cmake-{release}/bin"
    if not folder.exists():
        raise unittest.SkipTest(f"CMake {release} is not in {TOOLS}; scripts/test installs it")
    if release == "3.18":  # Too old for cuweld, and for the detection cache.
        return folder
    return detection_cache.caching_cmake(folder / "cmake", DETECTION_CACHE)


def target_of(version):
    """The folder with that toolkit's include/ and lib/. NVIDIA's wheels have no targets/."""
    return next(toolkit(version).glob("targets/*"), toolkit(version))


@functools.cache
def real_nvcc(nvcc):
    """The real nvcc, if the given one is a script that forwards to it."""
    plan = run(nvcc, "--dryrun", "-c", "a.cu").stderr
    return Path(re.search(r"_HERE_=(.*)", plan)[1]) / "nvcc"


def default_toolkit_libraries():
    """The lib64/ of the nvcc on PATH. It has cuBLAS and the like, which those in TOOLS lack."""
    return real_nvcc("nvcc").resolve().parents[1] / "lib64"


@functools.cache
def has_gpu():
    try:
        return ctypes.CDLL("libcuda.so.1").cuInit(0) == 0
    except OSError:
        return False


def skip_on_this_platform(reason):
    """Skips a case for what no installation can change, such as the hardware, the kernel or the
    container. CI allows no other skip."""
    raise unittest.SkipTest(PLATFORM_SKIP + reason)


def require_gpu():
    if not has_gpu():
        skip_on_this_platform("there is no GPU")


def require_no_gpu():
    if has_gpu():
        skip_on_this_platform("there is a GPU")
