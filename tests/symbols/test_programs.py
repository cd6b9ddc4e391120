"""Whole programs, linked by islands and by nvcc."""

import os
import re

from programs import FEATURES, Program
from support import ROOT, has_gpu, require_gpu, run
from support.linking import LinkTest, in_parallel, partition

WORKLOADS = ROOT / "tests/package/fixtures/workloads"
JIT = {"CUDA_FORCE_PTX_JIT": 1, "CUDA_CACHE_DISABLE": 1}

# The files that may share an island. Any other is alone.
SHARING = {
    "child-kernels-in-two-files": ["main", "other"],
    "cross-file-nbody": ["field", "nbody"],
    "extern-template-chain": ["main", "power", "table"],
    "function-pointer-table": ["main", "operations"],
    "inline-variables": ["add", "main"],
    "static-local-in-inline-function": ["early", "main"],
    "template-kernel-with-state": ["branch", "main"],
    "virtual-call": ["main", "square"],
}


# Each file takes a second to compile, so these seeds were chosen to cover every feature cheaply.
# PROGRAMS=n tries the first n seeds as well.
SEEDS = [906, 1742, 2762, 3801, 4511, *range(int(os.environ.get("PROGRAMS", 0)))]


class Comparing(LinkTest):
    def setUp(self):
        if os.environ.get("ON_GPU"):
            require_gpu()
        super().setUp()

    def link_both(self, folder, objects):
        """Returns the islands and whether the link was split, as it must be where it can."""
        found = self.inspect(folder, "--islands", *objects)
        env = {"CUWELD_VERIFY": 1, "CUWELD_CACHE_DIR": folder / "cache"}
        self.link(folder, *objects, "-o", "ours", env=env)
        self.assertEqual(self.modules(folder, "ours"), 1)
        reasons = self.statistics(env)["linked_as_one"]
        if not self.can_split or found["obstacle"]:
            self.assertTrue(reasons)
        elif len(found["islands"]) == 1 or any(
            link["namesakes"] or link["constants"] for link in found["links"]
        ):
            self.assertLessEqual(set(reasons), {"one island, or islands that are cheaper together"})
        else:
            self.assertEqual(reasons, {}, folder.name)
        if has_gpu():
            self.link(folder, *objects, "-o", "theirs", launcher=())
        return found["islands"], not reasons

    def outputs(self, folder, env=None):
        results = [run(folder / name, env=env, status=None) for name in ("ours", "theirs")]
        return [result.stdout if result.returncode == 0 else None for result in results]


class Workloads(Comparing):
    def test_each_splits_and_prints_what_is_expected(self):
        names = sorted(path.parent.name for path in WORKLOADS.glob("*/expected.txt"))
        names = [name for name in names if re.search(os.environ.get("ONLY", ""), name)]
        self.assertTrue(names)
        for name, result in zip(names, in_parallel(self.try_workload, names), strict=True):
            with self.subTest(name):
                islands, linked, compiled_by_driver = result
                shared = [island for island in partition(islands) if len(island) > 1]
                self.assertEqual(shared, [SHARING[name]] if name in SHARING else [])
                if has_gpu():
                    expected = (WORKLOADS / name / "expected.txt").read_text()
                    self.assertEqual(linked, [expected, expected])
                    if compiled_by_driver[1] is None:
                        print(f"{name}: nvcc's own link fails under CUDA_FORCE_PTX_JIT")
                    else:
                        self.assertEqual(compiled_by_driver[0], expected)

    def try_workload(self, name):
        files = {path.name: path.read_text() for path in sorted((WORKLOADS / name).iterdir())}
        folder, objects = self.build(name, files, *self.codes, f"-I{WORKLOADS}")
        islands, _ = self.link_both(folder, objects)
        return islands, *(has_gpu() and self.outputs(folder, env) for env in (None, JIT))


class Generated(Comparing):
    def test_each_splits_as_built_and_prints_what_one_link_does(self):
        results = in_parallel(self.try_program, SEEDS)
        features = {feature for program, *_ in results for feature in program.features}
        self.assertCountEqual(features, FEATURES)
        for seed, (program, islands, _, outputs) in zip(SEEDS, results, strict=True):
            with self.subTest(seed=seed, features=program.features):
                self.assertEqual(partition(islands), program.islands)
                for ours, theirs in outputs:
                    self.assertEqual(ours, theirs)
                    self.assertIsNotNone(theirs)
        split = sum(is_split for _, _, is_split, _ in results)
        borrowing = sum(any(each["borrows"] for each in islands) for _, islands, _, _ in results)
        print(f"Of {len(SEEDS)} programs {split} were split, and {borrowing} borrow.")
        self.assertGreaterEqual(split, len(SEEDS) / 2 * self.can_split)
        self.assertGreaterEqual(borrowing, len(SEEDS) / 4)

    def try_program(self, seed):
        program = Program(seed)
        folder, objects = self.build(str(seed), program.files)
        islands, is_split = self.link_both(folder, objects)
        outputs = [self.outputs(folder, env) for env in (None, JIT) if has_gpu()]
        return program, islands, is_split, outputs
