"""Each reason to join objects into an island, on two or three files that have only that reason."""

import struct

from support import write_files
from support.linking import LinkTest, partition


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
JOINED = {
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

# The sources, which are an island each, and the indices of those from which the last borrows.
APART = {
    "function beside state": ([TWICE + "__device__ int n;" + kernel("a", "++n;"), CALLER], [0]),
    "function beside a large variable": (
        [TWICE + "__device__ char large[5 << 20];", CALLER],
        [0],
    ),
    "function with literals": ([LITERALS, CALLER], [0]),
    "chain of functions": (
        [
            "__device__ int inner(int x) { return x * x; }",
            "__device__ int inner(int);\n__device__ int twice(int x) { return inner(x); }",
            CALLER,
        ],
        [0, 1],
    ),
    "function that only its own file points to": (
        [TWICE + kernel("a", "*(void**)p = (void*)twice;"), CALLER],
        [0],
    ),
    "pointers that nothing calls": ([POINTER_MAKER, POINTER_MAKER.replace("_maker", "")], []),
}


def without_machine_code(data):
    """Returns an object whose SASS images have an unknown kind, so that only its PTX is read."""
    data = bytearray(data)
    start = data.index(b"\x50\xed\x55\xba\1\0\x10\0")
    entry = start + 16
    end = entry + struct.unpack_from("<Q", data, start + 8)[0]
    while entry < end:
        kind, header_size, payload_size = struct.unpack_from("<HxxIQ", data, entry)
        if kind == 2:
            struct.pack_into("<H", data, entry, 0xFFFF)
        entry += header_size + payload_size
    return bytes(data)


class Rule(LinkTest):
    def setUp(self):
        super().setUp()
        self.files = {}

    def objects_for(self, texts):
        """Names the objects of a case. Cases that have the same source share its object."""
        keys = [(text, texts[:index].count(text)) for index, text in enumerate(texts)]
        return [self.files.setdefault(key, f"{len(self.files)}.o") for key in keys]

    def test_each_case_from_machine_code_and_from_ptx(self):
        objects = {name: self.objects_for(texts) for name, (texts, _) in (JOINED | APART).items()}
        sources = {name.replace(".o", ".cu"): text + "\n" for (text, _), name in self.files.items()}
        sass, names = self.build("sass", sources)
        patched = {name: without_machine_code((sass / name).read_bytes()) for name in names}
        ptx = write_files(self.top / "ptx", patched)

        for folder, expected in [(sass, {"lto", "ptx", "sass"}), (ptx, {"lto", "ptx"})]:
            for file in self.inspect(folder, "--images", *names)["files"]:
                self.assertEqual({image["code"] for image in file["images"]}, expected)
            for name, (_, clause) in JOINED.items():
                with self.subTest(name, code=folder.name):
                    islands = self.islands(folder, objects[name])
                    self.assertEqual(len(islands), 1, partition(islands))
                    self.assertEqual({tie["clause"] for tie in islands[0]["ties"]}, {clause})
            for name, (texts, borrowed) in APART.items():
                with self.subTest(name, code=folder.name):
                    islands = self.islands(folder, objects[name])
                    self.assertEqual([island["ties"] for island in islands], [[]] * len(texts))
                    self.assertEqual(islands[-1]["borrows"], [objects[name][i] for i in borrowed])
