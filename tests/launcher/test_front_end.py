"""Header edits that stop at the declarations, or at cicc's front end."""

from launcher_case import COMPILE, SOURCE, LauncherCase

ARRAY = "struct S { int a[9]; };"
KERNEL = "__global__ void k(float* p) {{ {} }}\n"

# Pairs of kernels for which the front end writes the same C, though their PTX differs.
LOST_IN_THE_C = [
    ("const int n = @; __global__ void __maxnreg__(n) k() {}", "32", "40"),
    ("__global__ void __launch_bounds__(64, 2, @) k() {}", "4", "8"),
    (ARRAY + "__global__ void k(const @ S s, int* p) { *p = s.a[*p]; }", "", "__grid_constant__"),
    (KERNEL.format("if (p[0]) [[@]] { p[0] /= p[3]; } else p[1] = p[2];"), "likely", "unlikely"),
    ("constexpr float c = __builtin_nanf(@);" + KERNEL.format("*p = c;"), '"1"', '"2"'),
]


class HeaderEdits(LauncherCase):
    def setUp(self):
        super().setUp()
        self.write({"a.cu": '#include "a.h"\n' + SOURCE, "a.h": ""})

    def steps(self, reused):
        return {step["name"] for step in self.record["steps"] if step["reused"] == reused}

    def test_files_share_the_check_of_an_unused_declaration(self):
        self.write({"b.cu": '#include "a.h"\nint other() { return 1; }\n'})
        other = ("-arch=sm_90", "-c", "b.cu")
        self.launch(*other)
        self.launch()
        self.write({"a.h": "inline int unused(int x) { return x + 1; }\n"})
        self.launch(*other)
        self.assertIn("declaration check", self.steps(reused=False))
        self.assert_as_nvcc()
        self.assertEqual(self.outcome, "same_declarations")
        self.assertEqual(self.steps(reused=False), {"dry run", "preprocess"})

    def test_an_unused_declaration_still_warns_and_fails(self):
        self.launch()
        for body in ("int idle; return 1;", "return undeclared;"):
            self.write({"a.h": f"inline int unused() {{ {body} }}\n"})
            self.assertIn("a.h(1)", self.verify(status=None).stderr)

    def test_why_names_what_the_reader_does_not_understand(self):
        self.launch()
        self.write({"a.h": "inline void unused() <% %>\n"})
        self.launch()
        self.assertIn("as it has a digraph", self.record["reason"])
        self.assertIn("cicc", self.ran)

    def test_moved_host_code_needs_no_device_step(self):
        header = "void stop(const char*, int);\ninline void check() { stop(__FILE__, __LINE__); }\n"
        self.write({"a.cu": '#include "a.h"\n' + SOURCE + "void f() { check(); }\n", "a.h": header})
        self.launch()
        self.write({"a.h": "\n" + header})
        self.assert_as_nvcc()
        self.assertEqual(self.ran, {"cudafe++", "host compile"})

    def test_the_back_end_is_reused_and_the_front_end_still_warns(self):
        self.launch()
        self.write({"a.cu": "void idle() { int unused; }\n" + SOURCE.replace("100", "200")})
        self.launch()  # The first definition gives the module id.
        self.write({"a.cu": "\nvoid idle() { int unused; }\n" + SOURCE})
        self.assertIn("a.cu(2)", self.verify().stderr)
        self.assertEqual(self.steps(reused=True), {"cicc back end", "ptxas"})


class Attributes(LauncherCase):
    def test_what_the_c_does_not_show(self):
        for text, *values in LOST_IN_THE_C:
            objects = set()
            for value in values:
                self.write({"a.cu": text.replace("@", value)})
                self.launch("-std=c++20", *COMPILE)
                objects.add((self.folder / "a.o").read_bytes())
            self.assertEqual(len(objects), 2, text)
