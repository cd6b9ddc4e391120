"""A seeded generator of programs whose files share device code and variables in many ways.

Each file has a kernel that updates one number, and a host function that launches it. A feature adds
statements to some of the files, and records which of them must then be in one island.
"""

import random
from dataclasses import dataclass, field

HEADER = """\
#pragma once
typedef unsigned (*Step)(unsigned);
struct Box { unsigned value; void* slots[16]; };
"""

MAIN = """\
#include <cstdio>
#include <initializer_list>
{declarations}
int main() {{
  Box* box;
  cudaMalloc(&box, sizeof *box);
  cudaMemset(box, 0, sizeof *box);
  for (auto run : {{{order}}}) {{
    unsigned value = 0;
    run(box);
    cudaMemcpy(&value, &box->value, sizeof value, cudaMemcpyDeviceToHost);
    if (cudaError_t error = cudaGetLastError())
      return std::printf("%s\\n", cudaGetErrorName(error));
    std::printf("%u\\n", value);
  }}
}}
"""

FILE = """\
#include "all.h"
{top}
__global__ void update{index}(Box* box) {{
  unsigned x = box->value * 31 + {index};
  {device}
  box->value = x;
}}
void run{index}(Box* box) {{
  {host}
  update{index}<<<1, 1>>>(box);
}}
"""


@dataclass
class Parts:
    top: list = field(default_factory=list)
    device: list = field(default_factory=list)
    host: list = field(default_factory=list)


class Program:
    """`files` maps names to texts. `islands` is the partition that cuweld must find."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.parts = [Parts() for _ in range(self.random.randint(3, 6))]
        self.header, self.groups, self.features = [], [], []
        self.pointer_files, self.address_takers = [], []
        features = [getattr(self, name) for name in FEATURES]
        chosen = self.random.choices(features, k=self.random.randint(2, 5))
        if self.random.random() < 0.5:
            chosen.append(self.add_pure_call)
        for self.number, feature in enumerate(chosen):
            self.features.append(feature.__name__)
            self.indices = self.random.sample(range(len(self.parts)), 3)
            feature(f"v{self.number}", *(self.parts[index] for index in self.indices))
        self.files = self.write()
        if self.pointer_files:
            self.groups.append(self.pointer_files + self.address_takers)
        self.islands = self.partition(self.groups)

    def join_first(self, count):
        self.groups.append(self.indices[:count])

    def inlining(self):
        return self.random.choice(["", "__noinline__ "])

    def constant(self):
        return self.random.randrange(3, 1000, 2)

    def set_from_host(self, part, variable):
        value = f"static unsigned n = {self.constant()}; ++n;"
        part.host.append(f"{{ {value} cudaMemcpyToSymbol({variable}, &n, 4); }}")

    def define_function(self, part, name, body):
        self.header.append(f"__device__ unsigned {name}(unsigned x);")
        part.top.append(f"{self.inlining()}__device__ unsigned {name}(unsigned x) {{ {body} }}")

    def define_variable(self, part, name, space="__device__"):
        self.header.append(f"extern {space} unsigned {name};")
        part.top.append(f"{space} unsigned {name} = {self.constant()};")

    @staticmethod
    def in_each(statement, *parts):
        for part in parts:
            part.device.append(statement)

    def add_pure_call(self, name, a, b, c):
        body = self.random.choice(
            [
                f"return x * {self.constant()} + 1;",
                "return x + unsigned(1000 * sinf(x % 97));",
                'return x + "letters"[x % 7];',
                "__shared__ volatile unsigned s[4]; s[x % 4] = x; return s[x % 4] * 5;",
                "return x / (x % 13 + 2ull) + x;",
            ]
        )
        self.define_function(a, name, body)
        self.in_each(f"x = {name}(x);", b, c)

    def add_chain_of_pure_calls(self, name, a, b, c):
        self.define_function(a, f"{name}_inner", f"return x * {self.constant()};")
        self.define_function(b, name, f"return {name}_inner(x + 1) + 2;")
        c.device.append(f"x = {name}(x);")

    def add_pure_call_beside_state(self, name, a, b, c):
        self.define_variable(b, f"{name}_count")
        self.define_function(a, name, f"return x * {self.constant()};")
        self.in_each(f"x += ++{name}_count;", a, b)
        c.device.append(f"x = {name}(x);")
        self.join_first(2)

    def add_call_that_reaches_state(self, name, a, b, c):
        if self.random.random() < 0.5:
            a.top.append(f"static __device__ unsigned {name}_count;")
            self.define_function(a, f"{name}_inner", f"return x + ++{name}_count;")
        else:
            self.define_function(a, f"{name}_inner", "static unsigned count; return x + ++count;")
        self.define_function(b, name, f"return {name}_inner(x) * 3;")
        a.device.append(f"x = {name}_inner(x);")
        c.device.append(f"x = {name}(x);")
        self.join_first(3)

    def add_extern_variable(self, name, a, b, c):
        self.define_variable(a, name)
        self.in_each(f"x += {name} += x % 8;", a, b)
        self.join_first(2)

    def add_variable_set_by_host(self, name, a, b, c):
        self.define_variable(a, name, self.random.choice(["__constant__", "__device__"]))
        a.device.append(f"x += {name};")
        self.set_from_host(b, name)

    def add_constant_behind_a_call(self, name, a, b, c):
        self.define_variable(a, f"{name}_scale", "__constant__")
        self.define_function(a, name, f"return x + {name}_scale;")
        b.device.append(f"x = {name}(x);")
        self.set_from_host(c, f"{name}_scale")
        self.join_first(2)

    def add_managed_variable(self, name, a, b, c):
        self.define_variable(a, name, "__managed__")
        a.device.append(f"x += ++{name};")
        b.host.append(f"{name} += 5;")

    def add_template_variable(self, name, a, b, c):
        self.header.append(f"template <int> __device__ unsigned {name};")
        a.device.append(f"x += ++{name}<1>;")
        if self.random.random() < 0.5:
            b.device.append(f"x += ++{name}<1>;")
        else:
            self.set_from_host(b, f"{name}<1>")
        c.device.append(f"x += ++{name}<2>;")
        self.join_first(2)

    def add_inline_variable(self, name, a, b, c):
        for part in (a, b):
            part.top.append(f"inline __device__ unsigned {name} = 7;")
            part.device.append(f"x += ++{name};")
        self.join_first(2)

    def add_static_local_of_inline_function(self, name, a, b, c):
        body = "static unsigned n; return ++n;"
        self.header.append(f"inline {self.inlining()}__device__ unsigned {name}() {{ {body} }}")
        self.in_each(f"x += {name}();", a, b)
        self.join_first(2)

    def add_file_local_variables(self, name, a, b, c):
        for part in (a, b):
            part.top.append(f"static __device__ unsigned {name} = {self.constant()};")
            part.device.append(f"x += ++{name};")

    def add_inline_function_over_file_local(self, name, a, b, c):
        kind = self.random.choice(["inline", "__forceinline__", "inline __noinline__"])
        self.header.append(f"static __device__ unsigned {name}_count;")
        self.header.append(f"{kind} __device__ unsigned {name}() {{ return ++{name}_count; }}")
        self.in_each(f"x += {name}();", a, b)
        if "noinline" in kind:
            self.join_first(2)

    def add_template_kernel(self, name, a, b, c):
        has_state = self.random.random() < 0.5
        step = f"++{name}_count<N>" if has_state else "N"
        self.header.append(f"template <int> __device__ unsigned {name}_count;")
        self.header.append(
            f"template <int N> __global__ void {name}(Box* box) {{ box->value += {step}; }}"
        )
        for part, argument in ((a, 1), (b, 1), (c, 2)):
            part.host.append(f"{name}<{argument}><<<1, 1>>>(box);")
        if has_state:
            self.join_first(2)

    def add_kernel_launched_elsewhere(self, name, a, b, c):
        self.header.append(f"__global__ void {name}(Box* box);")
        a.top.append(f"__global__ void {name}(Box* box) {{ box->value += {self.constant()}; }}")
        a.top.append(f"__global__ void {name}_unused(Box* box) {{ box->value = 0; }}")
        b.host.append(f"{name}<<<1, 1>>>(box);")

    def add_function_pointer(self, name, a, b, c):
        slot = f"box->slots[{self.number}]"
        a.top.append(f"static __device__ unsigned {name}(unsigned x) {{ return x * 7 + 3; }}")
        a.device.append(f"{slot} = (void*){name};")
        b.device.append(f"if ({slot}) x = Step({slot})(x);")
        self.pointer_files += self.indices[:2]

    def add_compared_pointers(self, name, a, b, c):
        slot = f"box->slots[{self.number}]"
        self.header.append(f"inline __device__ unsigned {name}(unsigned x) {{ return x + 9; }}")
        self.in_each(f"x += {slot} == (void*){name}; {slot} = (void*){name};", a, b)
        self.join_first(2)
        self.address_takers += self.indices[:2]

    def add_virtual_call(self, name, a, b, c):
        slot = f"box->slots[{self.number}]"
        self.header.append(f"struct {name} {{ __device__ virtual unsigned f(unsigned) = 0; }};")
        a.top.append(
            f"struct {name}_kind : {name} {{"
            f" __device__ unsigned f(unsigned x) override {{ return x * {self.constant()}; }} }};"
        )
        a.device.append(f"if (!{slot}) {slot} = static_cast<{name}*>(new {name}_kind);")
        b.device.append(f"if ({slot}) x = static_cast<{name}*>({slot})->f(x);")
        self.pointer_files += self.indices[:2]

    def write(self):
        count = len(self.parts)
        order = [index for _ in range(3) for index in self.random.sample(range(count), count)]
        files = {"all.h": HEADER + "\n".join(self.header) + "\n"}
        for index, part in enumerate(self.parts):
            files[f"f{index}.cu"] = FILE.format(
                index=index,
                top="\n".join(part.top),
                device="\n  ".join(part.device),
                host="\n  ".join(part.host),
            )
        files["f0.cu"] += MAIN.format(
            declarations="\n".join(f"void run{index}(Box*);" for index in range(count)),
            order=", ".join(f"run{index}" for index in order),
        )
        return files

    def partition(self, groups):
        islands = [{index} for index in range(len(self.parts))]
        for group in groups:
            joined = [island for island in islands if island & set(group)]
            islands = [island for island in islands if island not in joined]
            islands.append(set().union(*joined))
        return sorted(sorted(f"f{index}" for index in island) for island in islands)


FEATURES = [name for name in dir(Program) if name.startswith("add_")]
