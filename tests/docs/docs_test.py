"""The docs' code samples compile, and their links lead somewhere.

A ```cpp block is a whole program if it has a main. Of a page's other blocks the first opens a file, and each of the
rest is statements that stand alone in a function of it. Nothing is added that a reader would not paste.
Programs are header-only, as a newcomer builds them. The statements take the compiled mode, which is quicker.
"""

import os
import re
import subprocess
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PAGES = [page for pattern in ("*.md", "docs/*.md", "benchmarks/*.md") for page in sorted(ROOT.glob(pattern))]


def samples(page):
    """Each sample, behind a #line that makes the compiler name the page."""
    text = page.read_text()
    for block in re.finditer(r"^```cpp\n(.*?)^```", text, re.MULTILINE | re.DOTALL):
        line = text.count("\n", 0, block.start(1)) + 1
        yield f'#line {line} "{page}"\n{block[1]}'


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)$", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


class Docs(unittest.TestCase):
    def assert_compiles(self, source, *flags):
        command = [os.environ["CXX"], "-std=c++20", "-fsyntax-only", "-Wall", "-Wextra", "-Werror", "-Wno-unused"]
        command += [*flags, "-I", ROOT / "include", "-isystem", os.environ["EXTRA_INCLUDE"], "-x", "c++", "-"]
        compiled = subprocess.run(command, input=source, text=True, capture_output=True, check=False)
        self.assertEqual(compiled.returncode, 0, compiled.stderr)

    def test_each_whole_program_compiles_as_it_stands(self):
        programs = [sample for page in PAGES for sample in samples(page) if "int main(" in sample]
        self.assertTrue(programs)
        for program in programs:
            self.assert_compiles(program)

    def test_each_fragment_compiles_in_a_function_after_the_opening_that_its_page_gives(self):
        by_page = {page: [sample for sample in samples(page) if "int main(" not in sample] for page in PAGES}
        self.assertTrue(any(by_page.values()))
        for page, (opening, *fragments) in ((page, found) for page, found in by_page.items() if found):
            with self.subTest(page=page.name):
                functions = (f"void sample_{n}() {{\n{fragment}}}" for n, fragment in enumerate(fragments))
                self.assert_compiles(opening + "\n".join(functions), "-DNEXTFIRE_SEPARATE_COMPILATION")

    def test_each_relative_link_leads_to_a_file_and_a_heading(self):
        for page in PAGES:
            prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.DOTALL)
            for path, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", prose):
                with self.subTest(page=page.name, link=f"{path}#{anchor}"):
                    target = page.parent / path if path else page
                    self.assertTrue(target.exists())
                    self.assertTrue(not anchor or anchor in anchors_of(target))


if __name__ == "__main__":
    unittest.main()
