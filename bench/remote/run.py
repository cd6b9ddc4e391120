"""What a shared cache saves, and what a remote step and a dead server cost.

It uses the Valkey and the Ray that scripts/test installs, and ccache from PATH if it is there.
"""

import argparse
import io
import json
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from statistics import median

ROOT = Path(__file__).resolve().parents[2]
sys.path += [str(ROOT / "tests"), str(ROOT / "tests/remote"), str(ROOT / "python")]
os.environ.setdefault("CUWELD_TEST_TOOLS", os.environ.get("CUWELD_TOOLS", str(ROOT / ".tools")))

from checkouts import daemons_in, end_daemons  # noqa: E402
from cuweld_ray import zstd  # noqa: E402
from ray_cluster import Cluster, isolate  # noqa: E402
from valkey import Valkey  # noqa: E402

CUWELD = os.environ.get("CUWELD_PROGRAM", str(ROOT / "build/bin/cuweld"))
NVCC = shutil.which("nvcc") or "nvcc"
COMPILE = [NVCC, "-O3", "-gencode=arch=compute_90,code=sm_90", "-c", "a.cu", "-o", "a.o"]
EDITS: dict[str, Callable[[str], str]] = {
    "no edit": lambda text: text,
    "comment edit": lambda text: "// A remark.\n" + text,
    "kernel edit": lambda text: text.replace("1.25f; /*KERNEL*/", "1.75f; /*KERNEL*/"),
    "host edit": lambda text: text.replace("1001); /*HOST*/", "1002); /*HOST*/"),
}


def workload(name: str) -> str:
    return (ROOT / f"bench/compile/{name}.cu").read_text()


class Checkout:
    """With an empty local cache, and no daemon running."""

    def __init__(self, parent: Path, text: str, **settings: str) -> None:
        self.folder = Path(tempfile.mkdtemp(dir=parent))
        self.cache, self.runtime = self.folder / "cache", self.folder / "runtime"
        (self.folder / "a.cu").write_text(text)
        own = {"CUWELD_CACHE_DIR": self.cache, "CCACHE_DIR": self.cache}
        own |= {"XDG_RUNTIME_DIR": self.runtime, "CUWELD_LOG": self.folder / "log.json"}
        self.env = os.environ | {name: str(path) for name, path in own.items()} | settings

    def time(self, *command: str, warnings: int = 0) -> float:
        start = time.perf_counter()
        result = subprocess.run(
            command, cwd=self.folder, env=self.env, check=True, capture_output=True, text=True
        )
        seconds = time.perf_counter() - start
        assert result.stderr.count("cuweld: warning") == warnings, result.stderr
        return seconds

    def product(self) -> bytes:
        return (self.folder / "a.o").read_bytes()

    def step_times(self, niceness: int = 19) -> dict[str, float]:
        """Of a cold compile on one core, by stage."""
        shutil.rmtree(self.cache, ignore_errors=True)
        core = str(min(os.sched_getaffinity(0)))
        # Linux shares a core between sessions first, and the bridge has one of its own.
        meekly = f'echo {niceness} > /proc/self/autogroup; exec nice -n{niceness} "$@"'
        self.time("setsid", "-w", "sh", "-c", meekly, "sh", "taskset", "-c", core, CUWELD, *COMPILE)
        times: dict[str, float] = defaultdict(float)
        record = json.loads((self.folder / "log.json").read_text().splitlines()[-1])
        times["whole"] = record["seconds"]
        for step in record["steps"]:
            times[step["name"]] += step["seconds"]
        return times


def time_second_checkouts(top: Path, tool: str, address: str) -> dict[str, float]:
    text = workload("heavy")
    settings = {"CUWELD_REMOTE_CACHE": address, "CCACHE_REMOTE_STORAGE": address}
    first = Checkout(top, text, **settings)
    others = {name: Checkout(top, edit(text), **settings) for name, edit in EDITS.items()}
    time.sleep(1.1)  # ccache does not trust a file so new.
    times = {"first checkout": first.time(tool, *COMPILE)}
    first.time(CUWELD, "cache", "flush")
    for name, other in others.items():
        other.env |= {"CUWELD_REMOTE_CACHE_READ_ONLY": "1", "CCACHE_READONLY": "1"}
        times[name] = other.time(tool, *COMPILE)
    assert others["no edit"].product() == first.product()
    return times


def compare_caches(top: Path, server: Valkey, rounds: int) -> None:
    tools = [CUWELD, *filter(shutil.which, ["ccache"])]
    samples: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for _ in range(rounds):
        for tool in tools:
            server.ask("FLUSHALL")
            for scenario, seconds in time_second_checkouts(top, tool, server.address).items():
                samples[scenario][tool].append(seconds)
    first = median(samples["first checkout"][CUWELD])
    print("| Scenario | cuweld, s | First checkout over it | ccache over it |")
    for scenario, by_tool in samples.items():
        ours, *peers = map(median, by_tool.values())
        ratios = " | ".join(f"{other / ours:.2f}" for other in [first, *peers])
        print(f"| {scenario} | {ours:.3f} | {ratios} |")


def compare_local_hits(top: Path, server: Valkey, before: str | None) -> None:
    both = {"CUWELD_REMOTE_CACHE": server.address, "CUWELD_REMOTE_EXEC": "ray://127.0.0.1:1"}
    ways = {"with nothing set": (CUWELD, {}), "with both set": (CUWELD, both)}
    ways |= {"by the other program": (before, {})} if before else {}
    checkouts = {name: Checkout(top, workload("light")) for name in ways}
    for name, (program, settings) in ways.items():
        del checkouts[name].env["CUWELD_LOG"]
        checkouts[name].time(program, *COMPILE)
        checkouts[name].env |= settings
    turns = [[checkouts[name].time(ways[name][0], *COMPILE) for name in ways] for _ in range(400)]
    for name, times in zip(ways, zip(*turns, strict=True), strict=True):
        print(f"A local hit {name}: {median(times) * 1000:.2f} ms")


def time_dead_servers(top: Path, server: Valkey, rounds: int) -> None:
    """Make compiles four files, one at a time. The servers accept, and say nothing."""
    makefile = (
        "all: 1 2 3 4\n1 2 3 4:\n\techo 'int f$@() { return 0; }' > a.cu\n"
        f"\t{CUWELD} {' '.join(COMPILE)}\n"
    )
    server.process.send_signal(signal.SIGSTOP)
    mute = socket.create_server(("127.0.0.1", 0))
    cache = {"CUWELD_REMOTE_CACHE": server.address}
    cluster = {"CUWELD_REMOTE_EXEC": f"ray://127.0.0.1:{mute.getsockname()[1]}"}
    ways = {"none": {}, "cache": cache, "cluster": cluster, "both": cache | cluster}
    samples = defaultdict(list)
    for _ in range(rounds):
        for name, settings in ways.items():
            checkout = Checkout(top, "", CUWELD_REMOTE_PYTHON=sys.executable, **settings)
            (checkout.folder / "Makefile").write_text(makefile)
            samples[name].append(checkout.time("make", warnings=len(settings)))
    for name, times in samples.items():
        extra = median(times) - median(samples["none"])
        print(f"Dead: {name}. The build takes {median(times):.2f} s, {extra:.2f} s more")


def cpu_seconds(process: int) -> float:
    fields = Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def compare_steps(top: Path, files: list[str], rounds: int) -> None:
    """The head and the bridge share the launcher's core, and go first. The worker has the rest."""
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    cluster = Cluster(top)
    os.sched_setaffinity(0, cores - {min(cores)} or cores)
    cluster.add_worker()
    os.sched_setaffinity(0, cores)
    checkout = Checkout(top, workload("light"), **cluster.env)
    cold, warm = (checkout.step_times(niceness=0)["whole"] for _ in range(2))
    print(f"The first compile, which connects, takes {cold - warm:.1f} s more")
    (bridge,) = daemons_in(checkout.runtime)
    for name in files:
        (checkout.folder / "a.cu").write_text(workload(name))
        turns, cpu_before = [], cpu_seconds(bridge)
        for _ in range(rounds):
            there, product = checkout.step_times(), checkout.product()
            checkout.env["CUWELD_REMOTE_EXEC"] = ""
            turns.append((checkout.step_times(), there))
            checkout.env["CUWELD_REMOTE_EXEC"] = cluster.address
            assert checkout.product() == product
        bridge_cpu = (cpu_seconds(bridge) - cpu_before) / rounds
        here = {stage: median(turn[0][stage] for turn in turns) for stage in turns[0][0]}
        extra = {s: median(b[s] - a[s] for a, b in turns) for s in ("cicc", "ptxas")}
        stream = subprocess.check_output([*COMPILE[:3], "-E", "a.cu"], cwd=checkout.folder)
        sent = sum(map(len, zstd.compress(io.BytesIO(stream))))
        print(f"{name}: {here['whole']:.2f} s; bridge {bridge_cpu:.3f} s; {sent / 1e6:.2f} MB sent")
        (log,) = checkout.runtime.glob("cuweld/*/log")
        for stage, seconds in extra.items():
            tool = map(float, re.findall(rf"{stage} took (\S+)", log.read_text())[-rounds:])
            around = median(b[stage] - own for (_, b), own in zip(turns, tool, strict=True))
            print(
                f"  {stage}: {here[stage]:.2f} s here, {seconds * 1000:+.0f} ms there;"
                f" {around * 1000:.0f} ms around the tool"
            )
    cluster.stop()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["cache", "hit", "dead", "steps"])
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--files", default="light,heavy,thrust", help="for `steps`")
    parser.add_argument("--before", help="for `hit`: another build of cuweld")
    options = parser.parse_args()
    if options.what == "steps" and not isolate():
        sys.exit("this needs the Ray that scripts/test installs, and a network namespace")
    with tempfile.TemporaryDirectory() as folder:
        top = Path(folder)
        server = Valkey(top)
        try:
            if options.what == "cache":
                compare_caches(top, server, options.rounds)
            elif options.what == "hit":
                compare_local_hits(top, server, options.before)
            elif options.what == "dead":
                time_dead_servers(top, server, options.rounds)
            else:
                compare_steps(top, options.files.split(","), options.rounds)
        finally:
            end_daemons(top)
            server.stop()


if __name__ == "__main__":
    main()
