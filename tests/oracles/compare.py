#!/usr/bin/env python3
"""Compares the library with another implementation, on seeded rules.

usage: compare.py FIRES_PROGRAM dateutil|rrule_model|systemd|numpy COUNT [SEED]
"""

import importlib
import itertools
import random
import subprocess
import sys


def main(program, oracle, count, seed="1"):
    cases = list(itertools.islice(importlib.import_module(f"{oracle}_cases").cases(random.Random(seed)), int(count)))
    questions = "".join(case.question() for case in cases)
    answers = subprocess.run([program], input=questions, stdout=subprocess.PIPE, text=True, check=True).stdout
    pairs = zip(cases, answers.splitlines(), strict=True)
    wrong = [(case, answer) for case, answer in pairs if not case.accepts(answer)]
    for case, answer in wrong[:10]:
        print(f"{case.question()}  {oracle}: {case.expected()}\n  library: {answer}")
    firing = sum(bool(case.fires) for case in cases)
    print(f"{oracle}: {len(cases) - len(wrong)} of {len(cases)} agree; {firing} have fires")
    return int(bool(wrong) or firing < len(cases) / 2)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if len(sys.argv) in (4, 5) else __doc__)
