"""The docs' code samples compile, and their links lead somewhere.

A ```cpp block is a whole program if it has a main. Otherwise it is statements that stand alone in a function.
Programs are header-only, as a newcomer builds them. The statements take the compiled mode, which is quicker.
"""

import os
import re
import subprocess
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
PRELUDE = """
#include <iostream>
#include <nextfire/nextfire.hpp>
namespace nf = nextfire;
using namespace nf::literals;
using namespace std::chrono;
"""
INCLUDE = re.compile(r"^#include .*$", re.MULTILINE)


def samples():
    """Each sample, behind a #line that makes the compiler name the page."""
    for page in PAGES:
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
        compiled = subprocess.run(command, input=source, text=True, capture_output=True)
        self.assertEqual(compiled.returncode, 0, compiled.stderr)

    def test_each_whole_program_compiles_as_it_stands(self):
        programs = [sample for sample in samples() if "int main(" in sample]
        self.assertTrue(programs)
        for program in programs:
            self.assert_compiles(program)

    def test_each_fragment_compiles_inside_a_function(self):
        fragments = [sample for sample in samples() if "int main(" not in sample]
        self.assertTrue(fragments)
        includes = "\n".join(line for fragment in fragments for line in INCLUDE.findall(fragment))
        functions = (f"void sample_{n}() {{\n{INCLUDE.sub('', fragment)}}}" for n, fragment in enumerate(fragments))
        self.assert_compiles(includes + PRELUDE + "\n".join(functions), "-DNEXTFIRE_SEPARATE_COMPILATION")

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
