"""Records what the real CMake, Ninja and nvcc make of a small project, for unit tests.

A recording is one text file, in which a line `==> NAME <==` starts each part. The parts `options`
and `source/...` are the input. This script replaces all other parts, so to change a recording, edit
its input and run the script on it again. tests/project/recorded_project.h loads the result.

`options` is one line: `--build` to build as well as configure, and any arguments for CMake.
"""

import argparse
import json
import os
import re
import shlex
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Parts = dict[str, str]

# A trace has thousands of calls inside CMake's modules. Only these are recorded.
TARGET_COMMAND = re.compile(r"(add|target)_|set_(target_|source_files_)?propert|\w+_directories")
TOOL_VARIABLE = re.compile(
    r"CMAKE_(C|CXX|CUDA)_(COMPILER(_ID|_VERSION|_TOOLKIT_(ROOT|VERSION))?|HOST_\w+|ARCHITECTURES"
    r"|FLAGS(_DEBUG|_RELEASE)?|STANDARD\w*|\w+_INCLUDE_DIRECTORIES)|CMAKE_BUILD_TYPE"
    r"|CUDA(Toolkit)?_[A-Z_]+"
)
UNUSED_CACHE_ENTRY = re.compile(r"-ADVANCED:|_(MINSIZEREL|RELWITHDEBINFO):|^FIND_PACKAGE_MESSAGE")


def split_parts(text: str) -> Parts:
    pieces = re.split(r"^==> (.*) <==\n", text, flags=re.MULTILINE)
    return dict(zip(pieces[1::2], pieces[2::2], strict=True))


def compact(value: object) -> str:
    return json.dumps(value, separators=(",", ":")) + "\n"


def run(*command: str | Path) -> subprocess.CompletedProcess[str]:
    env = {**os.environ, "LANGUAGE": "en", "NINJA_STATUS": "[%f/%t] ", "CMAKE_GENERATOR": "Ninja"}
    return subprocess.run(
        command, env=env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False
    )


def short_trace(trace: Path, source: Path) -> str:
    """The project's calls, the modules' calls that matter, and the calls that led to those."""
    calls = [call for call in map(json.loads, trace.read_text().splitlines()) if "cmd" in call]
    stack: list[int] = []
    stacks: dict[object, list[int]] = {}  # Of a module's set() calls, a variable's last one stays.
    last_own = 0
    for index, call in enumerate(calls):
        while stack and calls[stack[-1]]["global_frame"] >= call["global_frame"]:
            stack.pop()
        stack.append(index)
        if any(calls[each]["cmd"] in ("try_compile", "try_run") for each in stack[:-1]):
            continue
        command, name = call["cmd"].lower(), "".join(call["args"][:1])
        if Path(call["file"]).is_relative_to(source):
            stacks[last_own := index] = stack.copy()
        elif TARGET_COMMAND.match(command) and name not in ("CACHE", "GLOBAL"):
            stacks[index] = stack.copy()
        elif command == "set" and TOOL_VARIABLE.fullmatch(name):
            stacks[last_own, name, "CACHE" in call["args"]] = stack.copy()
    kept = {index for each in stacks.values() for index in each}
    called = {calls[index]["cmd"].lower() for index in kept}
    for index, call in enumerate(calls):
        if call["cmd"].lower() in ("function", "macro") and call["args"][0].lower() in called:
            kept.update(callers(calls, index))
    fields = ("file", "line", "global_frame", "cmd", "args", "defer")
    return "".join(
        compact({field: calls[index][field] for field in fields if field in calls[index]})
        for index in sorted(kept)
    )


def callers(calls: list[dict[str, Any]], index: int) -> Iterator[int]:
    """A call, and each call that led to it."""
    depth = calls[index]["global_frame"] + 1
    for earlier in range(index, -1, -1):
        if calls[earlier]["global_frame"] < depth:
            depth = calls[earlier]["global_frame"]
            yield earlier


def short_cache(text: str) -> str:
    entries = re.findall(r"((?:^//.*\n)*)(^[^#/\n].*\n)", text, re.MULTILINE)
    return "".join(
        (comment if "CUDA" in entry or not entry.startswith("CMAKE_") else "") + entry
        for comment, entry in entries
        if not UNUSED_CACHE_ENTRY.search(entry)
    )


def file_api_parts(build: Path) -> Iterator[tuple[str, str]]:
    for file in sorted(build.glob(".cmake/api/v1/reply/[cit]*.json")):
        reply = json.loads(file.read_text())
        for unused in ("backtraceGraph", "cmake", "objects", "link", "sourceGroups"):
            reply.pop(unused, None)
        yield str(file.relative_to(build)), compact(reply)


def build_parts(source: Path, build: Path) -> Parts:
    parts = {".cuweld/trace.json": short_trace(build / "trace.json", source)}
    if (build / "CMakeCache.txt").exists():
        parts["CMakeCache.txt"] = short_cache((build / "CMakeCache.txt").read_text())
    parts.update(file_api_parts(build))
    for file in sorted(build.rglob("*")):
        name = str(file.relative_to(build))
        if not file.is_file() or re.match(r"CMakeFiles/\d", name):
            continue
        if file.name in ("link.txt", "dlink.txt") or file.suffix == ".rsp":
            parts[name] = file.read_text()
        elif file.match("*_generated_*.cmake"):  # FindCUDA's script starts with its settings.
            parts[name] = "".join(re.findall(r"^set\(.*\n", file.read_text(), re.MULTILINE))
        elif file.suffix in (".o", ".a", ".ptx") or os.access(file, os.X_OK):
            parts[name] = ""  # The model only asks whether an output exists.
    return {f"build/{name}": text for name, text in parts.items()}


def compilation_database(build: Path) -> str:
    if (build / "build.ninja").exists():
        entries = json.loads(run("ninja", "-C", build, "-t", "compdb", "-x").stdout)
    else:
        entries = json.loads((build / "compile_commands.json").read_text())
    used = [
        e for e in entries if e["command"] and not e["file"].endswith(("CMakeLists.txt", ".util"))
    ]
    return "[\n" + ",".join(map(compact, used)) + "]\n"


def without_local_paths(text: str, root: Path) -> str:
    """The tools get paths that exist nowhere, so that no test can run one by accident."""
    names = {str(root): "@ROOT@", str(Path.home()): "/host/home"}
    for program, name in (("nvcc", "/toolkit"), ("cmake", "/host")):
        if found := shutil.which(program):
            for prefix in (Path(found).parents[1], Path(found).resolve().parents[1]):
                names.setdefault(str(prefix), name)
    names["/usr"] = "/host"
    for path in sorted(names, key=len, reverse=True):
        within = "/(?=bin|lib|share|include)" if path == "/usr" else r"(?![\w.-])"
        text = re.sub(re.escape(path) + within, names[path] + "/" * (path == "/usr"), text)
    return text


def record(inputs: Parts, root: Path) -> Parts:
    source, build = root / "source", root / "build"
    queries = build / ".cmake/api/v1/query/client-cuweld"
    queries.mkdir(parents=True)
    (queries / "codemodel-v2").touch()
    for name, text in inputs.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    options = shlex.split(inputs["options"])
    trace = ["--trace-expand", "--trace-format=json-v1", f"--trace-redirect={build}/trace.json"]
    arguments = ["-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", *(o for o in options if o != "--build")]
    steps = {"configure": run("cmake", "-S", source, "-B", build, *trace, *arguments)}
    parts = {}
    if steps["configure"].returncode == 0:
        parts["commands"] = compilation_database(build)
        if "--build" in options:
            keep_going = ["-k", "0"] if (build / "build.ninja").exists() else ["-k"]
            steps["build"] = run("cmake", "--build", build, "-j1", "--", *keep_going)
    for name, step in steps.items():
        parts[f"{name} output"] = f"{step.returncode}\n{step.stdout}"
    parts |= build_parts(source, build)
    return inputs | {name: without_local_paths(text, root) for name, text in parts.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recordings", nargs="+", type=Path)
    for file in parser.parse_args().recordings:
        parts = split_parts(file.read_text()).items()
        inputs = {"options": ""} | {n: t for n, t in parts if re.match("options$|source/", n)}
        with tempfile.TemporaryDirectory() as folder:
            recorded = record(inputs, Path(folder).resolve())
        text = "".join(
            f"==> {name} <==\n{body}" + "\n" * (body[-1:] not in ("", "\n"))
            for name, body in recorded.items()
        )
        file.with_suffix(".new").write_text(text)
        file.with_suffix(".new").replace(file)


if __name__ == "__main__":
    main()
