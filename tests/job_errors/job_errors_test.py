"""What the compiler says first about a job of the wrong type."""

import os
import subprocess
import unittest
from pathlib import Path

INCLUDE = Path(__file__).resolve().parents[2] / "include"
PROGRAM = """
#include <nextfire/nextfire.hpp>
void use(nextfire::basic_scheduler& jobs) {{ {call}; }}
"""


def first_error(call):
    command = [os.environ["COMPILER"], "-std=c++20", f"-I{INCLUDE}", "-fsyntax-only", "-Wfatal-errors", "-xc++", "-"]
    compiled = subprocess.run(command, input=PROGRAM.format(call=call), capture_output=True, text=True,
                              env={**os.environ, "LC_ALL": "C"})
    return next((line for line in compiled.stderr.splitlines() if "error:" in line), "no error")


class ReturnType(unittest.TestCase):
    def test_the_first_error_for_a_job_that_returns_a_value_says_what_a_job_returns(self):
        for call in [
            'jobs.add("@daily", [] { return true; })',
            '(void)jobs.try_add("@daily", [](const nextfire::run&) { return true; }, {.name = "job"})',
            "jobs.after(std::chrono::seconds{1}, [] { return true; })",
            'jobs.handle("mail", [](const nextfire::run&) { return nextfire::result<int>{1}; })',
        ]:
            with self.subTest(call=call):
                self.assertIn("a job returns void or nextfire::result<void>", first_error(call))


if __name__ == "__main__":
    unittest.main()
