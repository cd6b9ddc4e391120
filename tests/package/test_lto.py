"""Which files take part in LTO, and that their instructions are those of one file."""

import random
import re

from projects import Project, Sketch, nvcc
from support import run, toolkit, write_files

LTO_CODE = "--generate-code=arch=compute_90,code=lto_90"


class Plans(Sketch):
    def with_lto(self, target, **options):
        commands = self.commands(" -c ", f"/{target}.dir/", **options)
        return [re.search(r"(\w+)\.cu\.o", c[-1])[1] for c in commands if LTO_CODE in c]

    def test_modes(self):
        self.configure(
            "".join(
                f"cuweld_add_executable({mode.lower()}_ a.cu DEVICE_LINK {mode})\n"
                for mode in ("AUTO", "LTO", "SEPARABLE", "OFF")
            )
        )
        for target in ("auto_", "lto_"):
            self.assertEqual(self.with_lto(target), ["a"])
            self.assertIn("-dlto", self.device_link(target))
        self.assertEqual(self.with_lto("separable_"), [])
        self.assertNotIn("-dlto", self.device_link("separable_"))
        self.assertEqual(self.commands(" -dlink ", "off_.dir"), [])

    def test_a_file_with_its_own_flags_goes_without(self):
        for flag in ("-G", "--fmad=false", "-use_fast_math", "-maxrregcount 32", "-Xptxas=-O1"):
            with self.subTest(flag):
                output = self.configure(f"""cuweld_add_executable(e a.cu b.cu)
                    cuweld_source_options(b.cu DEVICE_OPTIONS {flag})""")
                self.assertEqual(self.with_lto("e"), ["a"])
                self.assertIn("b.cu of e is linked without LTO", output)

    def test_flags_that_change_nothing_cost_nothing(self):
        self.configure("""cuweld_add_executable(e a.cu b.cu c.cu DEVICE_OPTIONS --ftz=true)
            cuweld_source_options(b.cu DEVICE_OPTIONS -ftz true -fmad=true -Xptxas -v)
            cuweld_source_options(c.cu DEVICE_OPTIONS $<$<CONFIG:Debug>:-G>
              HOST_OPTIONS -ffast-math)""")
        self.assertEqual(self.with_lto("e"), ["a", "b", "c"])

    def lto_of_each(self, flags):
        """Whether a library with each of the flags has LTO."""
        self.configure(
            "".join(
                f"cuweld_add_library(l{i} STATIC a.cu DEVICE_OPTIONS {flag})\n"
                for i, flag in enumerate(flags)
            )
        )
        with_lto = " ".join(command[-1] for command in self.commands(LTO_CODE))
        return {flag: f"/l{i}.dir/" in with_lto for i, flag in enumerate(flags)}

    def test_a_flag_that_lto_might_drop_rules_it_out(self):
        flags = [
            *("--device-stack-protector=true", "-device-stack-protector true", "-Ofc=max"),
            *("--sanitize memcheck", "-fdevice-sanitize=memcheck", "-jtd=0", "--entries=k"),
            *("--extra-device-vectorization", "-Xcicc -O1", "-Xptxas=-v,--sanitize=memcheck"),
            *("-Xcudafe=--unknown", "-optf flags.txt", "@flags.txt", "--not-yet-invented"),
            *("$<TARGET_PROPERTY:FLAGS>", "$<$<BOOL:$<TARGET_PROPERTY:ON>>:-fmad=false>"),
        ]
        self.assertEqual(self.lto_of_each(flags), dict.fromkeys(flags, False))

    def test_ordinary_flags_keep_it(self):
        flags = [
            *("-lineinfo", "--extended-lambda", "-std=c++17", "-Xcompiler -Ofast", "-O3 -g", "-t0"),
            *("-Werror all-warnings", "-march=native -fopenmp -pthread", "-Xfatbin -compress-all"),
            *("-Xcudafe --diag_suppress=177", "-Xptxas=-O3,-v", "-isystem /a", "-arch=sm_90"),
            *("-DA=$<TARGET_PROPERTY:A>", "$<$<CXX_COMPILER_ID:GNU>:-Xcompiler=-Wall>"),
        ]
        self.assertEqual(self.lto_of_each(flags), dict.fromkeys(flags, True))

    def test_order_and_spelling_do_not_change_a_signature(self):
        spellings = [
            ["--fmad=false", "-fmad false", "--fmad=true -fmad=false"],
            ["-maxrregcount=40", "--maxrregcount 40"],
            ["-Xptxas=-O1", "-Xptxas -O2,-v,--opt-level=1", "--ptxas-options=-O,1"],
            ["-Xptxas -dlcm=cg", "-Xptxas=--def-load-cache=cg"],
            ["", "-lineinfo", "-DA=-G", "-Xcompiler -G"],
        ]
        chance = random.Random(1)
        lists = "cuweld_add_executable(e a.cu)\n"
        for i in range(30):
            flags = [chance.choice(row) for row in chance.sample(spellings, len(spellings))]
            lists += f"cuweld_add_library(l{i} STATIC b.cu DEVICE_OPTIONS {' '.join(flags)})\n"
            lists += f"target_link_libraries(e l{i})\n"
        self.configure(lists)
        self.assertEqual(len(self.commands(LTO_CODE, "b.cu")), 30)
        late = [word for word in self.device_link("e") if word.startswith(("--max", "--ptxas"))]
        self.assertEqual(
            late, ["--maxrregcount=40", "--ptxas-options=-O=1", "--ptxas-options=-dlcm=cg"]
        )

    def test_flags_outside_the_targets_options(self):
        flag = "--device-stack-protector=true"
        program = "cuweld_add_executable(e a.cu)"
        self.configure(f"set(more -DA {flag})\nadd_definitions(-DB ${{more}})\n{program}")
        self.assertEqual(self.with_lto("e"), [])
        self.configure(program, env={"NVCC_APPEND_FLAGS": flag})
        self.assertEqual(self.with_lto("e"), [])
        self.configure(f"add_definitions(-DA -Wall) # {flag}\n{program}")
        self.assertEqual(self.with_lto("e"), ["a"])

    def test_a_link_does_not_give_its_directorys_flags_to_a_library(self):
        self.configure(
            """add_subdirectory(library)
            string(APPEND CMAKE_CUDA_FLAGS " -maxrregcount=24")
            add_executable(e x.cpp)
            target_link_libraries(e l)""",
            files={"library/CMakeLists.txt": "cuweld_add_library(l STATIC ../a.cu)"},
        )
        self.assertNotIn("-dlto", self.device_link("e"))

    def test_flags_count_wherever_they_were_set(self):
        ways = [
            "target_compile_options(odd PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:--use_fast_math>)",
            'set_target_properties(odd PROPERTIES COMPILE_FLAGS "-lineinfo --fmad false")',
            "set_source_files_properties(c.cu PROPERTIES COMPILE_FLAGS -G)",
            "target_link_libraries(odd PRIVATE fast)",
            "target_compile_options(odd PRIVATE $<$<BOOL:$<TARGET_PROPERTY:DEBUG_ME>>:-G>)",
        ]
        for way in ways:
            with self.subTest(way):
                self.configure(f"""cuweld_add_executable(e a.cu b.cu)
                    cuweld_add_library(odd STATIC c.cu)
                    add_library(fast INTERFACE)
                    target_compile_options(fast INTERFACE --use_fast_math)
                    target_link_libraries(e PRIVATE odd)
                    {way}""")
                self.assertEqual((self.with_lto("e"), self.with_lto("odd")), (["a", "b"], []))

    def test_flags_of_a_directory_and_of_its_imported_targets(self):
        self.configure(
            """cuweld_add_executable(e a.cu b.cu)
            add_subdirectory(by_variable)
            add_subdirectory(by_import)
            target_link_libraries(e PRIVATE by_variable by_import)""",
            files={
                "by_variable/CMakeLists.txt": """cuweld_add_library(by_variable STATIC ../c.cu)
                    string(APPEND CMAKE_CUDA_FLAGS_RELEASE " --fmad=false")""",
                "by_import/CMakeLists.txt": """add_library(their::flags INTERFACE IMPORTED)
                    target_compile_options(their::flags INTERFACE --use_fast_math)
                    cuweld_add_library(by_import STATIC ../d.cu)
                    target_link_libraries(by_import PRIVATE their::flags)""",
            },
        )
        self.assertEqual(self.with_lto("by_variable") + self.with_lto("by_import"), [])
        self.assertEqual(self.with_lto("e"), ["a", "b"])

    def test_the_larger_target_keeps_lto(self):
        self.configure("""cuweld_add_library(l STATIC a.cu b.cu DEVICE_OPTIONS -maxrregcount=40)
            cuweld_add_executable(e c.cu)
            target_link_libraries(e PRIVATE l)""")
        self.assertEqual((self.with_lto("l"), self.with_lto("e")), (["a", "b"], []))
        self.assertIn("--maxrregcount=40", self.device_link("e"))

    def test_one_file_in_two_targets(self):
        self.configure("""cuweld_add_executable(mixed a.cu b.cu)
            cuweld_add_executable(whole a.cu DEVICE_LINK OFF)
            cuweld_source_options(b.cu DEVICE_OPTIONS -G)""")
        self.assertEqual((self.with_lto("mixed"), self.with_lto("whole")), (["a"], []))

    def test_an_imported_library_decides(self):
        self.configure(
            """add_library(theirs STATIC IMPORTED)
            set_target_properties(theirs PROPERTIES IMPORTED_LOCATION ${PROJECT_SOURCE_DIR}/t.a
              CUDA_SEPARABLE_COMPILATION ON CUDA_ARCHITECTURES 90
              CUWELD_LTO_SIGNATURES --fmad=false)
            cuweld_add_executable(e a.cu b.cu)
            target_link_libraries(e PRIVATE theirs)""",
            files={"t.a": ""},
        )
        self.assertEqual(self.with_lto("e"), [])

    def test_virtual_architectures_alone(self):
        output = self.configure("cuweld_add_executable(e a.cu ARCHITECTURES 90-virtual)")
        self.assertIn("LTO needs a real architecture", output)
        self.assertNotIn("-dlto", self.device_link("e"))


class Configurations(Sketch):
    generator = "Ninja Multi-Config"

    def test_auto_is_lto_only_where_optimised(self):
        output = self.configure("""cuweld_add_executable(auto a.cu)
            cuweld_add_executable(asks a.cu DEVICE_LINK LTO)
            cuweld_add_executable(debugs a.cu DEVICE_OPTIONS $<$<CONFIG:RelWithDebInfo>:-G>)""")
        self.assertIn("device link in Debug: SEPARABLE, as it is not an optimised", output)
        expected = {
            "Debug": ["asks"],
            "Release": ["auto", "asks", "debugs"],
            "RelWithDebInfo": ["auto", "asks"],
        }
        for config, targets in expected.items():
            for target in ("auto", "asks", "debugs"):
                manifest = f"build-{config}.ninja"
                found = (
                    LTO_CODE in self.compile(target, "a.cu", manifest=manifest),
                    "-dlto" in self.device_link(target, manifest=manifest),
                )
                self.assertEqual(found, (target in targets,) * 2, (config, target))


ARITHMETIC = "__device__ float f(float a, float b) { return a * b + sinf(a) / sqrtf(b); }\n"
KERNEL = """__device__ float f(float, float);
__global__ void k(float* x) { x[0] = f(x[1], x[2]); }
int main() { k<<<1, 1>>>(nullptr); }
"""


class Instructions(Sketch):
    def instructions(self, program):
        tools = toolkit("13.0") / "bin"
        listing = run(
            *(tools / "cuobjdump", "-sass", "-fun", "_Z1kPf", self.project.build_folder / program),
            env={"NVDISASM_PATH": tools},
        ).stdout
        return [
            name for name in re.findall(r"\*/ +(?:@\S+ )?([A-Z][\w.]+)", listing) if name != "NOP"
        ]

    def test_two_files_compile_to_what_one_does(self):
        modes = {"plain": "-DPLAIN", "unfused": "--fmad=false", "fast": "--use_fast_math"}
        self.configure(
            "".join(
                f"cuweld_add_executable({name}_one one.cu DEVICE_LINK OFF DEVICE_OPTIONS {flag})\n"
                f"cuweld_add_executable({name}_two k.cu f.cu DEVICE_OPTIONS {flag})\n"
                for name, flag in modes.items()
            ),
            files={"one.cu": ARITHMETIC + KERNEL, "k.cu": KERNEL, "f.cu": ARITHMETIC},
        )
        self.project.build()
        whole = {name: self.instructions(f"{name}_one") for name in modes}
        self.assertEqual(len({tuple(code) for code in whole.values()}), len(modes))
        for name in modes:
            self.assertEqual(self.instructions(f"{name}_two"), whole[name], name)


class DroppedByLto(Sketch):
    instructions = Instructions.instructions
    flag = "--sanitize=memcheck"

    def test_the_default_gives_the_instructions_of_separable_compilation(self):
        self.configure(
            f"""cuweld_add_executable(plain one.cu DEVICE_LINK SEPARABLE)
            cuweld_add_executable(wanted one.cu DEVICE_LINK SEPARABLE DEVICE_OPTIONS {self.flag})
            cuweld_add_executable(by_option one.cu DEVICE_OPTIONS {self.flag})
            cuweld_add_executable(by_environment one.cu)
            cuweld_add_executable(by_ptxas one.cu DEVICE_OPTIONS -Xptxas -dscm=wt)
            add_subdirectory(below)""",
            files={
                "one.cu": ARITHMETIC + KERNEL,
                "below/CMakeLists.txt": "include(flags.cmake)\ncuweld_add_executable(e ../one.cu)",
                "below/flags.cmake": f"add_definitions({self.flag})",
            },
        )
        self.project.build("--target", "plain", "wanted", "by_option", "by_ptxas", "e")
        self.project.env["NVCC_APPEND_FLAGS"] = self.flag  # The configure has not seen it.
        self.project.build("--target", "by_environment")
        self.assertNotEqual(self.instructions("plain"), self.instructions("wanted"))
        for name in ("by_option", "by_environment", "below/e"):
            self.assertEqual(self.instructions(name), self.instructions("wanted"), name)
        self.assertIn("-dlto", self.device_link("by_ptxas"))
        self.assertIn("STG.E.STRONG.SYS", self.instructions("by_ptxas"))

    def test_definitions_that_the_configure_cannot_see(self):
        self.configure(
            """include(flags.cmake)
            cuweld_add_library(exact STATIC f.cu)
            add_subdirectory(fast)
            add_subdirectory(cached)""",
            files={
                "flags.cmake": "function(give)\nadd_definitions(${ARGN})\nendfunction()",
                "fast/CMakeLists.txt": """give(--use_fast_math)
                    cuweld_add_executable(fast ../k.cu)
                    target_link_libraries(fast PRIVATE exact)""",
                "cached/CMakeLists.txt": """give(-Xptxas=-dscm=wt)
                    cuweld_add_executable(cached ../k.cu)
                    target_link_libraries(cached PRIVATE exact)""",
                "k.cu": KERNEL,
                "f.cu": ARITHMETIC,
            },
        )
        output = self.project.build()
        self.assertEqual(output.count("compiling without LTO"), 2)
        self.assertIn("its flags (--use_fast_math) are not those", output)
        self.assertIn("STG.E.STRONG.SYS", self.instructions("cached/cached"))

    def test_flags_in_a_response_file(self):
        self.configure(
            """set(CMAKE_NINJA_FORCE_RESPONSE_FILE ON)
            add_compile_definitions([[TEXT="it's -G"]])
            cuweld_add_executable(planned one.cu DEVICE_OPTIONS --fmad=false)
            add_subdirectory(hidden)""",
            files={
                "one.cu": ARITHMETIC + KERNEL,
                "hidden/CMakeLists.txt": "include(flags.cmake)\ncuweld_add_executable(e ../one.cu)",
                "hidden/flags.cmake": "add_definitions(-Xptxas=-dscm=wt)",
            },
        )
        output = self.project.build()
        self.assertIn("one.cu.o.rsp", output)
        self.assertEqual(output.count("compiling without LTO"), 1)
        self.assertIn("STG.E.STRONG.SYS", self.instructions("hidden/e"))

    def test_a_flag_that_a_wrapper_adds(self):
        folder = self.project.source.parent
        wrapper = f'#!/bin/sh\nexec "{nvcc(self.toolkit)}" {self.flag} "$@"\n'
        (write_files(folder, {"bin/nvcc": wrapper}) / "bin/nvcc").chmod(0o755)
        self.project = Project(self.project.source, folder / "wrapped", folder / "bin/nvcc")
        self.assertIn("its nvcc adds -sanitize", self.configure("cuweld_add_executable(e a.cu)"))
        self.assertNotIn("-dlto", self.device_link("e"))


class InstructionsOfAnEarlyNvlink(Instructions):
    toolkit = "12.0"
