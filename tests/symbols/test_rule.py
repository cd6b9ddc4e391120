"""Each clause of the rule, on two or three files that only it ties together."""

from support.linking import Linking, partition, side_by_side


def kernel(name, statement):
    return f"__global__ void {name}(int* p) {{ {statement} }}\n"


TWICE = "__device__ int twice(int x) { return 2 * x; }\n"
CALLER = "__device__ int twice(int);\n" + kernel("caller", "*p = twice(*p);")
POINTER_CALLER = kernel("pointer_caller", "*p = (*(int (**)(int))p)(1);")
POINTER_MAKER = "static " + TWICE + kernel("pointer_maker", "*(void**)p = (void*)twice;")
WEAK = "template <int> __device__ int total;\n"
CHILD = "template <int> __global__ void child(int* p) { *p = 1; }\n"
HIDDEN = "static __device__ int n;\ntemplate <int> __global__ void count(int* p) { *p = ++n; }\n"

# The sources, and the clause that makes them one island.
TIED = {
    "variable": (
        ["__device__ int n;", "extern __device__ int n;" + kernel("b", "++n;")],
        "reference",
    ),
    "function over a variable": (
        ["__constant__ int n;\n__device__ int twice(int x) { return n * x; }", CALLER],
        "reference",
    ),
    "function over a static local": (
        ["__device__ int twice(int x) { static int n; return x + n++; }", CALLER],
        "reference",
    ),
    "function over a function over a variable": (
        [
            "__device__ int n;\n__device__ int inner() { return n; }",
            "__device__ int inner();\n__device__ int twice(int x) { return inner() * x; }",
            CALLER,
        ],
        "reference",
    ),
    "address of a function": (
        [TWICE, "__device__ int twice(int);\n__device__ int (*pointer)(int) = twice;"],
        "reference",
    ),
    "function that gives an address": (
        [
            "static __device__ void f() {}\n__device__ int twice(int) { return (long)f; }",
            CALLER,
        ],
        "reference",
    ),
    "function that calls through a pointer": (
        ["__device__ int twice(int x) { return ((int (*)())(long)x)(); }", CALLER],
        "reference",
    ),
    "two definitions": ([TWICE, TWICE], "duplicate"),
    "weak variable": (
        [WEAK + kernel("a", "++total<1>;"), WEAK + kernel("b", "++total<1>;")],
        "weak-variable",
    ),
    "weak variable and the host": (
        [
            WEAK + kernel("a", "++total<1>;"),
            WEAK + "void b() { cudaMemcpyToSymbol(total<1>, 0, 4); }",
        ],
        "weak-variable",
    ),
    "address of a weak function": (
        ["inline " + TWICE + kernel(name, "*(void**)p = (void*)twice;") for name in "ab"],
        "function-address",
    ),
    "pointer": ([POINTER_MAKER, POINTER_CALLER], "indirect-call"),
    "child launches": (
        [CHILD + kernel(f"k{n}", f"child<{n}><<<1, 1>>>(p);") for n in (1, 2)],
        "device-runtime",
    ),
    "address of a kernel": (
        [
            CHILD + kernel("a", "(*(void (**)(int*))p)<<<1, 1>>>(p);"),
            CHILD + kernel("b", "*(void**)p = (void*)child<2>;"),
        ],
        "device-runtime",
    ),
    "weak kernel that is launched from the device": (
        [
            CHILD + kernel("a", "child<1><<<1, 1>>>(p);"),
            CHILD + "void b() { child<1><<<1, 1>>>(0); }",
        ],
        "device-runtime",
    ),
    "weak kernel over a file-local variable": (
        [HIDDEN + f"void {name}() {{ count<1><<<1, 1>>>(0); }}" for name in "ab"],
        "private-state",
    ),
}

LITERALS = """\
#include <cassert>
#include <cstdio>
__device__ int twice(int x) {
  __shared__ volatile int scratch[8];
  const int table[] = {3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8, 9, 7, 9, 3, 2, 3, 8, 4, 6, 2, 6, 4};
  assert(x > 0);
  printf("%s\\n", __func__);
  scratch[x % 8] = table[x % 24];
  return scratch[0] + sin(double(x)) + sinf(x) / x + *new int(1);
}
"""

# The sources, which are an island each, and those from which the last borrows.
APART = {
    "function beside state": ([TWICE + "__device__ int n;" + kernel("a", "++n;"), CALLER], ["0.o"]),
    "function beside a large variable": (
        [TWICE + "__device__ char large[5 << 20];", CALLER],
        ["0.o"],
    ),
    "function with literals": ([LITERALS, CALLER], ["0.o"]),
    "chain of functions": (
        [
            "__device__ int inner(int x) { return x * x; }",
            "__device__ int inner(int);\n__device__ int twice(int x) { return inner(x); }",
            CALLER,
        ],
        ["0.o", "1.o"],
    ),
    "function that only its own file points to": (
        [TWICE + kernel("a", "*(void**)p = (void*)twice;"), CALLER],
        ["0.o"],
    ),
    "pointers that nothing calls": ([POINTER_MAKER, POINTER_MAKER.replace("_maker", "")], []),
}


class Rule(Linking):
    def islands_of(self, cases):
        def islands(name):
            files = {f"{index}.cu": text + "\n" for index, text in enumerate(cases[name][0])}
            return self.islands(*self.build(name, files))

        return zip(cases, side_by_side(islands, cases), strict=True)

    def test_each_clause_ties(self):
        for name, islands in self.islands_of(TIED):
            with self.subTest(name):
                self.assertEqual(len(islands), 1, partition(islands))
                self.assertEqual({tie["clause"] for tie in islands[0]["ties"]}, {TIED[name][1]})

    def test_what_is_stateless_is_borrowed(self):
        for name, islands in self.islands_of(APART):
            with self.subTest(name):
                self.assertEqual([island["ties"] for island in islands], [[]] * len(APART[name][0]))
                self.assertEqual(islands[-1]["borrows"], APART[name][1])
