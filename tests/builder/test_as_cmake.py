"""`cuweld build` builds what CMake would: presets, configurations, injected files, inputs."""

import json
import os
import unittest

from support import cmake_programs, cuweld, run, scratch, write_files

HEAD = "cmake_minimum_required(VERSION 3.22)\n"
PROJECT = "project(p NONE)\n"

# Each target leaves a file with the configuration that it was built in, and the variable COLOUR.
TARGETS = """
add_custom_target(main ALL sh -c "echo $<CONFIG>:$COLOUR > main.txt" VERBATIM)
add_custom_target(extra sh -c "echo $<CONFIG>:$COLOUR > extra.txt" VERBATIM)
"""
MULTI = "Ninja Multi-Config"


class AsCMake:
    release = None

    def setUp(self):
        self.env = dict.fromkeys(["CMAKE_GENERATOR", "CMAKE_BUILD_TYPE", "COLOUR"])
        if self.release:
            self.env["PATH"] = f"{cmake_programs(self.release)}:{os.environ['PATH']}"
        self.start(PROJECT)

    def start(self, lists, files=None):
        self.source = scratch(self) / "my prøject"
        self.write({"CMakeLists.txt": HEAD + lists + TARGETS, **(files or {})})

    def write(self, files):
        texts = {name: json.dumps(x) if isinstance(x, dict) else x for name, x in files.items()}
        write_files(self.source, texts)

    def build(self, *arguments, **env):
        return cuweld("build", *arguments, cwd=self.source, env=self.env | env).stdout

    def cmake(self, *arguments):
        return run("cmake", *arguments, cwd=self.source, env=self.env).stdout

    def built(self):
        """What the targets have left since the last call."""
        marks = [*self.source.rglob("main.txt"), *self.source.rglob("extra.txt")]
        found = {str(mark.relative_to(self.source)): mark.read_text().strip() for mark in marks}
        for mark in marks:
            mark.unlink()
        return found

    def test_a_build_preset_of_another_folder_is_not_used(self):
        presets = {
            "version": 3,
            "configurePresets": [{"name": n, "binaryDir": f"out/{n}"} for n in ("dev", "other")],
            "buildPresets": [{"name": "base", "hidden": True, "configurePreset": "other"}],
        }
        mine = {"version": 3, "buildPresets": [{"name": "dev", "inherits": "base"}]}
        self.write({"CMakePresets.json": presets, "CMakeUserPresets.json": mine})
        self.cmake("--preset", "other")
        self.assertIn("it builds the folder of other", self.build("--preset", "dev"))
        self.assertEqual(self.built(), {"out/dev/main.txt": "Release:"})
        self.assertTrue((self.source / "out/dev/build.ninja").exists())

    def test_a_build_preset_applies_whether_or_not_it_has_a_folder(self):
        for named, folder in (({"binaryDir": "${sourceDir}/out"}, "out"), ({}, "build/dev")):
            colour = {"COLOUR": "${sourceDirName} ${presetName} $env{SHADE}"}
            presets = {
                "version": 3,
                "configurePresets": [
                    {"name": "base", "hidden": True, "environment": {"SHADE": "dark"}, **named},
                    {"name": "dev", "inherits": "base", "generator": MULTI},
                ],
                "buildPresets": [
                    {"name": "a", "hidden": True, "configuration": "RelWithDebInfo"},
                    {"name": "b", "hidden": True, "configuration": "Debug", "targets": "extra"},
                    {"name": "dev", "inherits": ["a", "b"], "configurePreset": "dev"},
                ],
            }
            presets["buildPresets"][2]["environment"] = colour
            self.start(PROJECT, {"CMakePresets.json": presets})
            self.assertIn("Built in RelWithDebInfo", self.build("--preset", "dev"))
            mark = f"{folder}/extra.txt"
            self.assertEqual(self.built(), {mark: "RelWithDebInfo:my prøject dev dark"})
            self.build("--preset", "dev", "--config", "release")
            self.assertEqual(self.built(), {mark: "Release:my prøject dev dark"})

    def test_presets_in_included_files(self):
        dev = {"name": "dev", "configurePreset": "dev", "environment": {"COLOUR": "${fileDir}"}}
        self.write(
            {
                "CMakePresets.json": {"version": 4, "include": ["ci/build.json"]},
                "ci/build.json": {"version": 4, "include": ["more.json"], "buildPresets": [dev]},
                "ci/more.json": {"version": 3, "configurePresets": [{"name": "dev"}]},
            }
        )
        self.build("--preset", "dev")
        self.assertEqual(self.built(), {"build/dev/main.txt": f"Release:{self.source}/ci"})

    def test_the_configurations_of_a_multi_config_generator(self):
        sees = 'message(STATUS "<${CMAKE_BUILD_TYPE}>")'
        self.start("set(CMAKE_CONFIGURATION_TYPES Debug Fast Release)\n" + PROJECT + sees)
        output = self.build("--config", "Fast", "--", "-G", MULTI)
        self.assertEqual(self.built(), {"build/main.txt": "Fast:"})
        self.assertIn("<>", output.rpartition("afresh")[2])
        self.build()
        self.assertEqual(self.built(), {"build/main.txt": "Release:"})

        self.start(PROJECT + "set(CMAKE_CONFIGURATION_TYPES Release Fast)\n")
        self.assertIn(
            "Built in Fast", self.build("--", "-G", MULTI, "-DCMAKE_DEFAULT_BUILD_TYPE=Fast")
        )
        self.assertEqual(self.built(), {"build/main.txt": "Fast:"})

    def test_release_is_the_default_only_if_nothing_else_chooses(self):
        cached = 'set(CMAKE_BUILD_TYPE Debug CACHE STRING "")\n'
        default = f"if(NOT CMAKE_BUILD_TYPE)\n{cached[:-2]} FORCE)\nendif()\n"
        follows = 'set(FIRST "${CMAKE_BUILD_TYPE}" CACHE STRING "")\nmessage(STATUS "<${FIRST}>")\n'
        offers = "if(FALSE)\nset_property(CACHE CMAKE_BUILD_TYPE PROPERTY STRINGS a)\nendif()\n"
        preset = {"name": "p", "binaryDir": "build", "environment": {"CMAKE_BUILD_TYPE": "Debug"}}
        files = {
            "default.cmake": default,
            "cached.cmake": cached,
            "offers.cmake": offers,
            "CMakePresets.json": {"version": 3, "configurePresets": [preset]},
        }
        for lists, arguments, expected in [
            (default, [], "Debug"),
            ("include(default.cmake)\n", [], "Debug"),
            ("", ["--", "--toolchain", "cached.cmake"], "Debug"),
            ("", ["--", "-C", "cached.cmake"], "Debug"),
            ("", ["--preset", "p"], "Debug"),
            (default, ["--config", "MinSizeRel"], "MinSizeRel"),
            (offers, [], "Release"),
            ("include(offers.cmake)\n", [], "Release"),
        ]:
            with self.subTest(lists=lists, arguments=arguments):
                self.start(PROJECT + lists + follows, files)
                output = self.build(*arguments)
                self.assertEqual(self.built(), {"build/main.txt": f"{expected}:"})
                self.assertIn(f"<{expected}>", output.rpartition("afresh")[2])

    def test_a_failed_configure_does_not_settle_the_build_type(self):
        default = (
            'if(NOT CMAKE_BUILD_TYPE)\nset(CMAKE_BUILD_TYPE Debug CACHE STRING "" FORCE)\nendif()'
        )
        self.start(PROJECT + 'include(later.cmake)\nmessage(STATUS "<${KEPT}>")')
        cuweld("build", self.source, "--", "-DKEPT=yes", env=self.env, status=1)
        self.write({"later.cmake": default})
        self.assertIn("<yes>", self.build().rpartition("afresh")[2])
        self.assertEqual(self.built(), {"build/main.txt": "Debug:"})

    def test_an_overridden_configuration_is_named(self):
        self.start(PROJECT + "set(CMAKE_BUILD_TYPE Debug)")
        self.assertIn("--config Release was overridden", self.build("--config", "Release"))
        self.assertNotIn("overridden", self.build("--config", "Debug"))

    def test_the_defaults_do_not_reach_a_cmake_that_the_project_starts(self):
        self.start(PROJECT + 'message(STATUS "<$ENV{CMAKE_GENERATOR}|$ENV{CMAKE_BUILD_TYPE}>")')
        self.assertIn("<|>", self.build())
        mine = {"CMAKE_GENERATOR": "Unix Makefiles", "CMAKE_BUILD_TYPE": "Debug"}
        self.assertIn("<Unix Makefiles|Debug>", self.build("-B", "mine", **mine))

    def test_a_make_program_keeps_its_generator(self):
        preset = {"name": "p", "cacheVariables": {"CMAKE_MAKE_PROGRAM": "make"}}
        self.write({"CMakePresets.json": {"version": 3, "configurePresets": [preset]}})
        self.build("--preset", "p")
        self.build("-B", "b", "--", "-DCMAKE_MAKE_PROGRAM=make")
        self.assertEqual(set(self.built()), {"build/p/main.txt", "b/main.txt"})

    def test_injected_files_run_beside_the_launchers_hook(self):
        names = ["CMAKE_PROJECT_INCLUDE", "CMAKE_PROJECT_INCLUDE_BEFORE"]
        values = {name: f"${{CMAKE_CURRENT_LIST_DIR}}/{name}.cmake" for name in names}
        cached = "".join(f'set({name} "{values[name]}" CACHE FILEPATH "")\n' for name in names)
        appended = "".join(f'list(APPEND {name} "{values[name]}")\n' for name in names)
        files = {f"{name}.cmake": f'message(STATUS "<{name}>")' for name in names}
        files["cached.cmake"] = cached
        tail = (
            PROJECT
            + 'project(q NONE)\nif(COMMAND _cuweld_offer_launcher)\nmessage("hooked")\nendif()'
        )
        for lists, arguments in [
            ("", ["--toolchain", "cached.cmake"]),
            ("", ["-C", "cached.cmake"]),
            (cached, []),
            (appended, []),
        ]:
            with self.subTest(lists=lists, arguments=arguments):
                self.start(lists + tail, files)
                plain = self.cmake("-B", "plain", *arguments)
                output = self.build("--", *arguments)
                self.assertIn("hooked", output)
                for name in names:
                    self.assertGreater(plain.count(f"<{name}>"), 0)
                    self.assertEqual(output.count(f"<{name}>"), plain.count(f"<{name}>"))
                self.assertIn("hooked", self.build("-B", "plain"))

    def test_whatever_the_configure_read_makes_it_run_again(self):
        def replace_by_older():
            self.write({"value": "set(value new)"})
            os.utime(self.source / "value", (1, 1))

        def create():
            self.write({"new": ""})

        for lists, change, arguments in [
            ("set(value $ENV{VALUE})", lambda: self.env.update(VALUE="new"), []),
            ("file(GLOB value n*)", create, []),
            ('if(EXISTS "${PROJECT_SOURCE_DIR}/new")\nset(value new)\nendif()', create, []),
            ('find_file(value new "${PROJECT_SOURCE_DIR}" NO_DEFAULT_PATH)', create, []),
            (
                "set(ENV{PKG_CONFIG_PATH} ${PROJECT_SOURCE_DIR})\nfind_package(PkgConfig)\n"
                "pkg_check_modules(it QUIET it)\nset(value ${it_VERSION})",
                lambda: self.write({"it.pc": "Name: it\nDescription: it\nVersion: new\n"}),
                [],
            ),
            ("file(READ value value)", replace_by_older, []),
            ("execute_process(COMMAND cat value OUTPUT_VARIABLE value)", replace_by_older, []),
            ("include(./value)", replace_by_older, []),
            ("", lambda: self.write({"value": 'set(value new CACHE INTERNAL "")'}), ["-Cvalue"]),
        ]:
            with self.subTest(lists):
                shows = '\nmessage(STATUS "<${value}>")'
                self.start(PROJECT + lists + shows, {"value": ""})
                self.assertNotRegex(self.build("--", *arguments), "<.*new.*>")
                change()
                self.assertRegex(self.build("--", *arguments), "<.*new.*>")


class Installed(AsCMake, unittest.TestCase):
    pass


class Oldest(AsCMake, unittest.TestCase):
    release = "3.22"
    test_presets_in_included_files = None  # Includes came with CMake 3.23.


class Newest(AsCMake, unittest.TestCase):
    release = "4.4"
