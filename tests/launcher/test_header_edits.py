"""Random edits to a header. Whatever the launcher reuses must be what nvcc gives."""

import os
import random
import re
from collections import Counter

from launcher_case import LauncherCase, masked
from support import run, toolkit

# Each declaration, with its use in host code or in a kernel if it has one. `#` stands for a number
# that makes its names unique, and `$` for a digit that an edit may change. Some digits are errors.
DECLARATIONS = [
    # Those that act only where they are named.
    ("int proto#(const char* text, int n = $);", "total += proto#(0);", ""),
    ("inline int twice#(int x) { return x * $; }", "total += twice#(total);", ""),
    ("static int local#(int x) { return x + $; }", "total += local#(total);", ""),
    ("static inline int small#(int x) { return x - $; }", "total += small#(total);", ""),
    ("static __device__ int dev#(int x) { return x ^ $; }", "", "*p += dev#(*p);"),
    ("__device__ __forceinline__ float root#(float x) { return sqrtf(x) + $; }", "", "*p += root#(*p);"),
    ('__device__ inline void say#() { printf("a$"); }', "", "say#();"),
    ("__host__ __device__ inline int both#(int x) { return x | $; }", "total += both#(total);", "*p += both#(*p);"),
    ("template <class T> T pick#(T a) { return a < $ ? a : T(); }", "total += pick#(total);", ""),
    ("template <int N> __global__ void fill#(int* p) { *p = N + $; }", "fill#<2><<<1, 1>>>(q);", ""),
    ("template <class T> __device__ T sum#(T x) { __shared__ T s[$ + 1]; s[x] = x; return s[0]; }", "", "*p += sum#(*p);"),
    ("struct Plain# { int a[$ + 1]; };", "total += sizeof(Plain#);", "*p += ((Plain#*)p)[*p].a[0];"),
    ("struct Pair# { int a; int first() { return a; } int other#() { return a + $; } };", "total += Pair#{total}.first();", ""),
    ("template <class T> struct Box# { T a; T read() { return a; } T more#() { return a + $; } };", "total += Box#<int>{total}.read();", ""),
    ("struct Holder# { Tree<char[$ + 1]> tree; };", "total += sizeof(Holder#);", ""),
    ("enum Mode# { off#, on#, @ last# };", "total += on#;", "*(Mode#*)p = on#;"),
    ("enum Size# { @ big# = 40 };", "total += *(Size#*)q / 3;", "*p = *(Size#*)p / 3;"),
    ("typedef enum { red#, @ blue# } Colour#;", "total += blue#;", "*(Colour#*)p = blue#;"),
    ("constexpr int limit# = $;", "total += limit#;", "*p += limit#;"),
    ("static const int count# = $;", "total += count#;", ""),
    ("using Row# = int[$ + 1];", "total += sizeof(Row#);", ""),
    ("namespace more# { inline int inner#() { return $; } }", "total += more#::inner#();", ""),
    ('extern "C" { void in_c#(int a$); }', "in_c#(1);", ""),
    ("inline void checks#(int x) { if (x) fail(__FILE__, __LINE__); shared(x); }", "checks#(total);", ""),
    ("struct Lines# { int a; void stop#() { fail(__FILE__, __LINE__); } };", "total += sizeof(Lines#);", ""),
    ("static __device__ void lines#() { printf(\"%s %d\", __FILE__, __LINE__); }", "", "lines#();"),
    # Those that act without being named, or through what they instantiate.
    ("int defined#() { return $; }", "", ""),
    ("static int started# = start($);", "", ""),
    ("static Starter starter#($);", "", ""),
    ("static Starter by_name#(seven);", "", ""),
    ("inline void launches#() { kernel<$><<<1, 1>>>(); }", "", ""),
    ("inline void takes#() { launch<$>(); }", "", ""),
    ("inline int registers#() { return Registered<$>::done; }", "", ""),
    ("struct Derived# : SelfRegistering<$> {};", "", ""),
    ("using Address# = Pointer<kernel<$>>;", "", ""),
    ("inline long orders#() { return shared<long>($) + shared<char>(1); }", "", ""),
    ("inline void lambda#() { apply([] __device__() { printf(\"%d\", __LINE__ + $); }); }", "", ""),
    ("inline void copies#(int* q) { cudaMemcpyToSymbol(table, q, $); }", "", ""),
    ("__attribute__((used)) static int kept#() { return $; }", "", ""),
    ("__attribute__((constructor)) inline void early#() { start($); }", "", ""),
    ("static __device__ int data# = $;", "", ""),
    ("__global__ void whole#(int* p) { *p = $; }", "", ""),
    ("struct Op# { int a; }; inline int operator+(Op# x, int) { return x.a + $; }", "total += Op#{1} + 2;", ""),
    ("struct Cast# { operator int() const { return $; } };", "total += Cast#();", ""),
    ("struct Guard# { ~Guard#() { fail(__FILE__, __LINE__ + $); } };", "{ Guard# guard; }", ""),
    ("struct Base# { int a; virtual int never#() { return $; } };", "keep(new Base#);", ""),
    ("struct Range# { int a[9]; int* begin() { return a + $; } int* end() { return a + 9; } };", "for (int x : *(Range#*)q) total += x;", ""),
    ("template <class T> struct All# { int unnamed#() { return $; } }; template struct All#<int>;", "", ""),
    ("template <> struct Traits<Tree<char[#]>> { static const int value = $; };", "total += Traits<Tree<char[#]>>::value;", ""),
    ("struct Probe# { int a; ? };", "total += HasProbe<Probe#>::value;", ""),
    ("enum { unnamed# = $ };", "total += shared(unnamed#);", ""),
    ("template <class T> struct Strict# { typename Tree<T>::type$ f#(); };", "total += sizeof(Strict#<int>);", ""),
    ("enum Few# { one#, @ two# }; inline int all#(Few# f) { switch (f) { case one#: case two#: return 1; } return 0; }", "total += all#(Few#(total));", ""),
    ("constexpr int registers#_ = 32 + 8 * $; __global__ void MAXNREG(registers#_) limited#() {}", "", ""),
    ("constexpr int blocks# = 1 + $; __global__ void __launch_bounds__(32, blocks#) bound#() {}", "", ""),
    ("constexpr int times# = 1 + $; __device__ inline void loop#(int* p) {\n#pragma unroll times#\nfor (int i = 0; i < p[0]; ++i) p[i + 1] = i; }", "", "loop#(p);"),
    # Those that nvcc may refuse or warn about.
    ("inline int warns#() { int unused[$]; return 1; }", "", ""),
    ("inline int calls#() { return helper$(); }", "", ""),
    ("inline int helper$();", "", ""),
    ("inline char helper$(int x#);", "", ""),
    ("inline unsigned char narrow#() { return 50 * $; }", "", ""),
    ("__device__ inline int space#() { return $ > 6 ? start(1) : 0; }", "", ""),
]  # fmt: skip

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
    text = re.sub(r"#(?!pragma)", str(number), text).replace("$", str(digit))
    text = text.replace("@", "".join(f"extra{number}_{n}, " for n in range(digit)))
    return text.replace("; ? ", "; void probe(); " if digit % 2 else "; ")


class Header:
    def __init__(self, rng):
        self.rng, self.count = rng, 0
        self.used = [self.new(DECLARATIONS[:-6], digits=3) for _ in range(7)]
        self.lines = [*self.used, *(self.new(DECLARATIONS[:26]) for _ in range(4))]
        rng.shuffle(self.lines)

    def new(self, choices, digits=9):
        self.count += 1
        return [self.rng.choice(choices), self.count, self.rng.randrange(digits)]

    def edit(self):
        """Returns what it did."""
        rng, action = self.rng, self.rng.choice(["add"] * 4 + ["change"] * 3 + ["remove", "move"])
        line = rng.choice(self.lines)
        if action == "add":
            line = self.new(DECLARATIONS)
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
                before = [list(line) for line in header.lines], list(header.lines)
                edit = header.edit()
                self.write(header.files())
                with self.subTest(seed=seed, flags=flags, edit=edit):
                    result = self.launch(*command, status=None)
                    reuses[self.compare_if_reused(command, result)] += 1
                if result.returncode != 0 or result.stderr:
                    for line, content in zip(*reversed(before)):
                        line[:] = content
                    header.lines = before[1]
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
