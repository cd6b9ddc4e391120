"""The manual's links lead somewhere, and what a script puts in the README is current."""

import re
import sys
import unittest

from support import CUWELD, ROOT, run, scratch


def prose(page):
    return re.sub(r"(?s)```.*?```", "", page.read_text())


def links(page):
    return re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", re.sub(r"`[^`]*`", "", prose(page)))


def anchors(page):
    titles = re.findall(r"(?m)^#+ (.*)", prose(page))
    return [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles]


class Links(unittest.TestCase):
    def assert_each_leads_to_a_file_and_a_heading(self, top):
        pages = [*top.glob("*.md"), *(top / "docs").rglob("*.md")]
        self.assertTrue(pages)
        for page in pages:
            for name, anchor in links(page):
                with self.subTest(page=page.name, link=name):
                    target = page.parent / name if name else page
                    self.assertTrue(target.exists())
                    if anchor:
                        self.assertIn(anchor, anchors(target))

    def test_in_the_checkout(self):
        self.assert_each_leads_to_a_file_and_a_heading(ROOT)

    def test_once_installed(self):
        build, prefix = scratch(self), scratch(self)
        run("cmake", ROOT, "-B", build, "-DCUWELD_BUILD_PROGRAM=OFF", "-DBUILD_TESTING=OFF")
        run("cmake", "--install", build, "--prefix", prefix)
        self.assert_each_leads_to_a_file_and_a_heading(prefix / "share/doc/cuweld")

    def test_the_readme_leads_to_every_page(self):
        linked = {ROOT / name for name, _ in links(ROOT / "README.md")}
        self.assertLessEqual(set((ROOT / "docs").glob("*.md")), linked)


class Readme(unittest.TestCase):
    def test_its_diagnosis_and_chart_are_current(self):
        run(sys.executable, ROOT / "scripts/readme.py", "--check", "--cuweld", CUWELD)
