"""A traced configure says what a plain one says, under each release of CMake."""

import os
import re
import unittest

from support import cmake_programs, cuweld, run, scratch, write_files

# Each release has optional warnings for it, which a trace turns on.
OLD_PROJECT = {
    "CMakeLists.txt": """cmake_minimum_required(VERSION 3.10)
        project(p CXX)
        set(CMAKE_CXX_STANDARD 17)
        set(colour red)
        set(colour blue CACHE STRING "")
        add_library(part STATIC part.cpp)
        add_executable(app main.cpp)
        target_link_libraries(app part)""",
    "part.cpp": "",
    "main.cpp": "int main() {}\n",
}


PRINTS_POLICIES = """project(p CXX)
    foreach(number RANGE 10000 10999)
      string(SUBSTRING ${number} 1 4 digits)
      if(POLICY CMP${digits})
        cmake_policy(GET CMP${digits} setting)
        message(STATUS "CMP${digits}=${setting}")
      endif()
    endforeach()"""


def configure_lines(output):
    """Without what differs between two runs: times and the build folder."""
    return re.sub(r" \(\d+\.\d+s\)", "", output.partition("-- Build files")[0]).splitlines()


class TracedConfigure:
    def setUp(self):
        programs = cmake_programs(self.release)
        self.env = {"PATH": f"{programs}:{os.environ['PATH']}", "CMAKE_GENERATOR": "Ninja"}
        self.source = write_files(scratch(self), OLD_PROJECT)

    def build(self, *arguments):
        result = cuweld("build", self.source, "--", *arguments, env=self.env)
        return result.stdout + result.stderr

    def assert_as_plain(self):
        plain = run("cmake", self.source, "-B", scratch(self), env=self.env)
        self.assertEqual(configure_lines(self.build()), configure_lines(plain.stdout))

    def test_build_adds_no_line(self):
        self.assert_as_plain()

    def test_build_changes_no_policy(self):
        for minimum in ("3.10", self.release):
            with self.subTest(minimum):
                lists = f"cmake_minimum_required(VERSION {minimum})\n{PRINTS_POLICIES}"
                self.source = write_files(scratch(self), {"CMakeLists.txt": lists})
                self.assert_as_plain()

    def test_a_warning_that_is_asked_for_is_given(self):
        self.assertIn("Policy CMP0126", self.build("-DCMAKE_POLICY_WARNING_CMP0126=ON"))

    def test_check_finds_no_fault_where_warnings_are_errors(self):
        result = cuweld("check", self.source, "--", "-Werror=dev", env=self.env)
        self.assertNotIn("Policy", result.stdout)

    def test_a_refused_argument_is_quoted_alone(self):
        result = cuweld("check", self.source, "--", "--knit", env=self.env, status=2)
        self.assertRegex(result.stderr, r"argument --knit\n")


class Oldest(TracedConfigure, unittest.TestCase):
    release = "3.22"


class Middle(TracedConfigure, unittest.TestCase):
    release = "3.28"


class Newest(TracedConfigure, unittest.TestCase):
    release = "4.4"
