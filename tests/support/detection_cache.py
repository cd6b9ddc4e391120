"""Lets CMake detect each compiler once for all the tests, and not once for each build folder.

Identifying nvcc and its ABI takes several times as long as building a test's project. So the tests
run a copy of CMake whose two detection functions first look in a cache; detection_cache.cmake has
that part. Neither cuweld nor the project gets an extra argument.

`check`, `fix` and `migrate` run CMake in a sandbox that discards what it writes, so CMake reaches
the cache over HTTP. Each test process serves the same folder on a loopback port of its own.

To have the compilers really detected, run a command with `env={"DETECTION_CACHE_URL": None}`.
"""

import functools
import hashlib
import os
import secrets
import shutil
import subprocess
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

CACHE_MODULE = Path(__file__).with_suffix(".cmake")

# What is appended to each module. After a redefinition, CMake keeps the old function as `_NAME`.
OVERRIDES = {
    "CMakeDetermineCompilerId.cmake": """
function(CMAKE_DETERMINE_COMPILER_ID)
  _detection_cache_run(CMAKE_DETERMINE_COMPILER_ID "" ${ARGV})
  cmake_language(EVAL CODE "${_code}")
endfunction()
""",
    "CMakeDetermineCompilerABI.cmake": """
function(CMAKE_DETERMINE_COMPILER_ABI)
  foreach(_number 0056 0065 0066 0067 0083 0104 0128)
    cmake_policy(GET CMP${_number} _state)
    string(APPEND _policies "${_state},")
  endforeach()
  _detection_cache_run(CMAKE_DETERMINE_COMPILER_ABI "${_policies}" ${ARGV})
  cmake_language(EVAL CODE "${_code}")
endfunction()
""",
}


@functools.cache
def caching_cmake(cmake: Path, folder: Path) -> Path:
    """The bin/ of a copy of that CMake which uses the cache. It is made in `folder`, once."""
    additions = {name: CACHE_MODULE.read_text() + text for name, text in OVERRIDES.items()}
    identity = f"{cmake.resolve()} {cmake.stat().st_mtime} {additions}"
    copy = folder / hashlib.sha1(identity.encode()).hexdigest()[:12]
    if not copy.exists():
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder) as temporary:
            draft = Path(temporary, "cmake")
            modules = copy_cmake(cmake, draft)
            for name, text in additions.items():
                (modules / name).write_text((modules / name).read_text() + text)
            try:
                draft.rename(copy)
            except OSError:
                if not copy.exists():  # Otherwise another test has just made it.
                    raise
    return copy / "bin"


def copy_cmake(cmake: Path, copy: Path) -> Path:
    """Copies an installation of CMake, and returns the copy's Modules/."""
    script = copy.with_name("locate.cmake")
    script.write_text('message("${CMAKE_COMMAND}\n${CMAKE_ROOT}")')
    printed = subprocess.run([cmake, "-P", script], check=True, capture_output=True, text=True)
    program, root = (Path(line).resolve() for line in printed.stderr.splitlines())
    prefix = program.parents[1]
    data = shutil.copytree(root, copy / root.relative_to(prefix), ignore_dangling_symlinks=True)
    (copy / "bin").mkdir()
    shutil.copy(program, copy / "bin")  # It finds its modules from its real path.
    # CMake also searches its own prefix for packages, and those in lib/ refer to include/.
    for shared in ("bin/cpack", "bin/ctest", "include", "lib"):
        (copy / shared).symlink_to(prefix / shared)
    return data / "Modules"


def serve(folder: Path) -> str:
    """Serves the entries in a folder until this process ends, and returns their URL."""
    folder.mkdir(parents=True, exist_ok=True)
    secret = secrets.token_hex(8)  # An entry is code, which other users must not supply.

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def entry(self) -> Path | None:
            parent, _, name = self.path.rpartition("/")
            return folder / name if parent == f"/{secret}" else None

        def reply(self, status: int, body: bytes = b"") -> None:
            self.send_response(status)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def do_GET(self) -> None:
            entry = self.entry()
            if entry and entry.is_file():
                self.reply(200, entry.read_bytes())
            else:
                self.reply(404)

        def do_PUT(self) -> None:
            size = int(self.headers["Content-Length"])
            body, entry = self.rfile.read(size), self.entry()
            if not entry or len(body) != size:
                return self.reply(400)
            draft = folder / secrets.token_hex(8)
            draft.write_bytes(body)
            draft.replace(entry)
            self.reply(200)

        def log_message(self, *_: object) -> None:
            pass

    class Server(ThreadingHTTPServer):
        def handle_error(self, *_: object) -> None:
            pass  # Some tests kill CMake, and it copes with a failed request.

    server = Server(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.server_port}/{secret}"


def enable(folder: Path) -> None:
    """Makes `cmake` use the cache in a folder, for every command that this process starts."""
    if "DETECTION_CACHE_URL" not in os.environ:  # Otherwise an outer runner has set PATH.
        programs = caching_cmake(Path(shutil.which("cmake")), folder)
        os.environ["PATH"] = f"{programs}{os.pathsep}{os.environ['PATH']}"
    os.environ["DETECTION_CACHE_URL"] = serve(folder / "entries")
    os.environ["no_proxy"] = ",".join(filter(None, ["127.0.0.1", os.environ.get("no_proxy")]))
