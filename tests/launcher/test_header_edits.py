"""Random edits to a header. Whatever the launcher reuses must be what nvcc gives."""

import os
import random
from collections import Counter
from copy import deepcopy
from pathlib import Path

from launcher_case import LauncherCase, masked
from support import run, toolkit

NAMED, UNNAMED, FAULTY = (
    [(line + " => =>").split("=>")[:3] for line in group.splitlines() if not line.startswith("//")]
    for group in (Path(__file__).parent / "fixtures/declarations.txt").read_text().split("\n\n")
)

PROLOGUE = """\
#include <cstdio>
void fail(const char*, int);
void keep(void*);
int start(int);
const int seven = 7;
static __device__ int table[9];
struct Starter { Starter(int); };
template <class T> struct Tree { T* left; using type0 = T; using type1 = T; using type2 = T; };
template <class T> struct Traits { static const int value = 11; };
template <class T> __attribute__((noinline)) int shared(T x) { return start(x); }
template <int N> __global__ void kernel() { table[0] = N; }
template <int N> void launch() { kernel<N><<<1, 1>>>(); }
template <class F> __global__ void applies(F f) { f(); }
template <class F> void apply(F f) { applies<<<1, 1>>>(f); }
template <void (*F)()> struct Pointer {};
template <int N> struct Registered { static int done; };
template <int N> int Registered<N>::done = start(N);
template <int*> struct Uses {};
template <int N> struct SelfRegistering { Uses<&Registered<N>::done> uses; };
template <class T, class = void> struct HasProbe { static const int value = 0; };
template <class T> struct HasProbe<T, decltype(T().probe())> { static const int value = 1; };
#ifdef __maxnreg__
#define MAXNREG __maxnreg__
#else
#define MAXNREG __launch_bounds__
#endif
"""

FLAGS = [
    ["-O3", "-Xcompiler=-Wall,-Wno-unused-function"],
    ["-O0"],
    ["-O3", "-rdc=true"],
    ["-O2", "-lineinfo"],
    ["-O2", "-g"],
    ["-O0", "-rdc=true", "-Xcompiler=-Wall"],
    ["-O3", "-rdc=true", "-gencode=arch=compute_90,code=lto_90"],
]


def spelled(text, number, digit=0):
    text = text.replace("#", str(number)).replace("$", str(digit))
    text = text.replace("@", "".join(f"extra{number}_{n}, " for n in range(digit)))
    return text.replace("; ? ", "; void probe(); " if digit % 2 else "; ")


class Header:
    def __init__(self, rng):
        self.rng, self.count = rng, 0
        self.used = [self.new(NAMED + UNNAMED, digits=3) for _ in range(7)]
        self.lines = [*self.used, *(self.new(NAMED) for _ in range(4))]
        rng.shuffle(self.lines)

    def new(self, choices, digits=9):
        self.count += 1
        return [self.rng.choice(choices), self.count, self.rng.randrange(digits)]

    def edit(self):
        """Returns what it did."""
        rng, action = self.rng, self.rng.choice(["add"] * 4 + ["change"] * 3 + ["remove", "move"])
        line = rng.choice(self.lines)
        if action == "add":
            line = self.new(NAMED + UNNAMED + FAULTY)
            self.lines.insert(rng.randrange(len(self.lines) + 1), line)
        elif action == "change":
            line[2] = (line[2] + rng.randrange(1, 4)) % 9
        else:
            self.lines.remove(line)
            if action == "move" or line in self.used:
                self.lines.insert(rng.randrange(len(self.lines) + 1), line)
        return f"{action} {spelled(line[0][0], *line[1:])}"

    def files(self):
        host, device = (" ".join(spelled(d[i], n) for d, n, _ in self.used) for i in (1, 2))
        return {
            "a.h": PROLOGUE + "".join(spelled(d[0], n, digit) + "\n" for d, n, digit in self.lines),
            "a.cu": f"""#include "a.h"
__global__ void uses(int* p) {{ {device} }}
int host(int total, int* q) {{
  {host}
  launch<3>();
  return total + shared<char>(seven) + shared<long>(2);
}}
""",
        }


class Random(LauncherCase):
    def test_edits(self):
        self.nvcc = toolkit(os.environ.get("TOOLKIT", "13.0")) / "bin/nvcc"
        first, projects = int(os.environ.get("SEED", 0)), int(os.environ.get("PROJECTS", 2))
        reuses = Counter()
        for seed in range(first, first + projects):
            flags = FLAGS[seed % len(FLAGS)]
            command = [*flags, "-std=c++17", "--extended-lambda", "-arch=sm_90", "-c", "a.cu"]
            header = Header(random.Random(seed))
            self.write(header.files())
            self.launch(*command)
            for _ in range(int(os.environ.get("EDITS", 6))):
                before = deepcopy((header.used, header.lines))
                edit = header.edit()
                self.write(header.files())
                with self.subTest(seed=seed, flags=flags, edit=edit):
                    result = self.launch(*command, status=None)
                    reuses[self.compare_if_reused(command, result)] += 1
                if result.returncode != 0 or result.stderr:
                    header.used, header.lines = before
        print(dict(reuses))
        self.assertGreater(reuses.total(), reuses["neither"])

    def compare_if_reused(self, command, result):
        reused = {step["name"] for step in self.record["steps"] if step["reused"]}
        if self.outcome != "same_declarations" and not reused & {"cicc", "cicc back end"}:
            return "neither"
        ours = self.results(result)
        plain = run(self.nvcc, *command, cwd=self.folder, env=self.env, status=None)
        self.assertEqual(ours[:3], (plain.returncode, plain.stdout, masked(plain.stderr.encode())))
        reuse = min(reused & {"cicc", "cicc back end"}, default=self.outcome)
        if ours != self.results(plain):
            self.verify(*command)  # It allows for a random module id, and fails for anything else.
        return reuse
