"""A mistake that the compiler catches gets a first error that says what to change."""

import os
import re
import subprocess
import unittest
from pathlib import Path

INCLUDE = Path(__file__).resolve().parents[2] / "include"


def errors_of(source, standard="c++20"):
    command = [os.environ["CXX"], f"-std={standard}", "-fsyntax-only", f"-I{INCLUDE}", "-xc++", "-"]
    output = subprocess.run(command, input=source, text=True, capture_output=True, check=False).stderr
    # The quotes in a message are escaped, and clang shows it in parts.
    output = re.sub(r'"}, words<\w+>{"', " ", output.replace("\\'", "'"))
    return [line for line in output.splitlines() if "error: " in line]


class Diagnostics(unittest.TestCase):
    def test_an_older_standard_is_told_the_flag_and_little_else(self):
        extensions = [f"ext/{header.name}" for header in sorted(INCLUDE.glob("nextfire/ext/*.hpp"))]
        for header in ["nextfire.hpp", "schedule.hpp", "zones/tzdata.hpp", *extensions]:
            with self.subTest(header=header):
                errors = errors_of(f"#include <nextfire/{header}>\n", "c++17")
                self.assertIn("compile with -std=c++20", errors[0])
                self.assertLessEqual(len(errors), 2)

    def test_a_mistake_in_a_literal_is_named_with_its_place_and_its_fix(self):
        mistakes = {
            "0 25 * * *": "at column 3, change 25: hour 25 is outside 0-23",
            "0 24 * * *": "hour 24 is outside 0-23; write 0 for midnight",
            "0 9 * *": "found 4 fields, but standard cron has 5",
            "0 9 * * mnd": "'mnd' is not a weekday",
            "9:30 * * * *": "so 09:30 is '30 9 * * *'",
        }
        source = "#include <nextfire/schedule.hpp>\nusing namespace nextfire::literals;\n"
        source += "".join(f'auto rule_{index} = "{text}"_cron;\n' for index, text in enumerate(mistakes))
        errors = errors_of(source)

        self.assertIn(mistakes["0 25 * * *"], errors[0])
        self.assertLessEqual(len(errors), 2 * len(mistakes))
        for words in mistakes.values():
            self.assertIn(words, "\n".join(errors))


if __name__ == "__main__":
    unittest.main()
