#!/usr/bin/env python3
"""Runs the benchmarks of some areas and prints one table. scripts/bench builds them first, and calls this.

An area is a folder of benchmarks/ with three files:

    CMakeLists.txt  calls nextfire_benchmark(<area> <libraries>)
    packages.txt    the Debian packages that it needs
    rows.py         has rows(bench), which measures through a Bench and yields a Row for each line of the table
"""

from __future__ import annotations

import argparse
import json
import os
import resource
import runpy
import subprocess
import sys
from dataclasses import asdict, dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
REPEATS = 5
NANOSECONDS_IN = {"ns": 1, "us": 1e3, "ms": 1e6, "s": 1e9}
COMPARATIVES = {"ns": ("faster", "slower"), "bytes": ("smaller", "larger")}


@dataclass
class Row:
    """One line of the table. `ours` and `peer` are costs in `unit`, so less is better. Set at most one target."""

    name: str
    ours: float
    peer: float | None = None
    peer_name: str = ""
    unit: str = "ns"
    faster: float | None = None  # The peer must cost at least this many times as much.
    within: float | None = None  # Ours may cost at most this many times as much as the peer.
    at_most: float | None = None  # Ours may be at most this, in `unit`.

    def met(self) -> bool | None:
        if self.peer is not None and self.faster is not None:
            return self.peer >= self.faster * self.ours
        if self.peer is not None and self.within is not None:
            return self.ours <= self.within * self.peer
        return None if self.at_most is None else self.ours <= self.at_most

    def ratio(self) -> str:
        if not self.peer or not self.ours:
            return ""
        better, worse = COMPARATIVES.get(self.unit, ("lower", "higher"))
        times = max(self.peer / self.ours, self.ours / self.peer)
        return f"{times:.{2 if times < 2 else 1}f}x {better if self.ours <= self.peer else worse}"

    def peer_cost(self) -> str:
        return "" if self.peer is None else f"{amount(self.peer, self.unit)} ({self.peer_name})"

    def target(self) -> str:
        if self.faster is not None:
            return f"{self.faster:g}x faster"
        if self.within is not None:
            return f"within {self.within:g}x"
        return "" if self.at_most is None else f"at most {amount(self.at_most, self.unit)}"

    def cells(self) -> list[str]:
        verdict = {True: "yes", False: "NO", None: ""}[self.met()]
        return [self.name, amount(self.ours, self.unit), self.peer_cost(), self.ratio(), self.target(), verdict]


@dataclass
class Figure:
    """The best run of one benchmark: nanoseconds for each item, and whatever else it reported."""

    ns: float
    counters: dict = field(default_factory=dict)


@dataclass
class Bench:
    """What an area's rows.py measures with."""

    area: str
    build: Path
    options: argparse.Namespace

    @property
    def source(self) -> Path:
        return ROOT / "benchmarks" / self.area

    @property
    def program(self) -> Path:
        return self.build / "benchmarks" / self.area / f"{self.area}_benchmark"

    def figures(self, *arguments: str) -> dict[str, float]:
        """Runs the area's program, which prints a JSON object a line, and gives the least `value` of each `name`."""
        print(f"  {' '.join(arguments)}", file=sys.stderr)
        least: dict[str, float] = {}
        for figure in map(json.loads, output_of([self.program, *arguments]).splitlines()):
            least[figure["name"]] = min(figure["value"], least.get(figure["name"], figure["value"]))
        return least

    def google(self, *arguments: str, only: str = ".", fresh: bool = False, seconds: float = 0.1) -> dict[str, Figure]:
        """Runs the area's Google Benchmark program, and gives the best of five for each benchmark matching `only`.

        A benchmark that does many items in an iteration sets the counter `items`. CPU time is used unless it asks
        for real or manual time. With `fresh`, each of the five runs is a new process.
        """
        command = [self.program, *arguments]
        command += [f"--benchmark_filter={only}", f"--benchmark_min_time={seconds}", "--benchmark_format=json"]
        command += [f"--benchmark_repetitions={1 if fresh else REPEATS}", "--benchmark_enable_random_interleaving"]
        best: dict[str, Figure] = {}
        for _ in range(REPEATS if fresh else 1):
            for run in json.loads(output_of(command))["benchmarks"]:
                if run.get("error_occurred"):
                    sys.exit(f"{run['name']}: {run['error_message']}")
                if run["run_type"] == "iteration":
                    keep_best(best, *read_google_run(run))
        return best

    def go(self, folder: str, *arguments: str) -> dict[str, Figure]:
        """Builds a Go peer offline against Debian's packages, runs it, and keeps the best of each name.

        It prints a JSON object a line, with `name`, `ns` and any counters.
        """
        program = self.build / f"{self.area}_{folder}"
        offline = {"GO111MODULE": "off", "GOPATH": "/usr/share/gocode", "GOCACHE": str(self.build / "go-cache")}
        subprocess.run(["go", "build", "-o", program], cwd=self.source / folder, env=os.environ | offline, check=True)
        best: dict[str, Figure] = {}
        for run in map(json.loads, output_of([program, *arguments]).splitlines()):
            keep_best(best, run["name"], Figure(run["ns"], run))
        return best

    def compile_ns(self, source: str, *flags: str, repeats: int = REPEATS) -> float:
        """The least CPU time that the compiler takes over a file of this area. Flags default to -O2."""
        command = [os.environ.get("CXX", "g++"), "-std=c++20", f"-I{ROOT / 'include'}", *(flags or ["-O2"])]
        return min(cpu_seconds([*command, "-c", self.source / source, "-o", os.devnull]) for _ in range(repeats)) * 1e9


def output_of(command: list) -> str:
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout


def cpu_seconds(command: list) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    output_of(command)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def read_google_run(run: dict) -> tuple[str, Figure]:
    parts = run["run_name"].split("/")
    clocks = {"real_time", "manual_time"}
    time = run["real_time" if clocks & set(parts) else "cpu_time"] * NANOSECONDS_IN[run["time_unit"]]
    settings = ("iterations:", "min_time:", "repeats:", "process_time", *clocks)
    return "/".join(part for part in parts if not part.startswith(settings)), Figure(time / run.get("items", 1), run)


def keep_best(best: dict[str, Figure], name: str, figure: Figure) -> None:
    if name not in best or figure.ns < best[name].ns:
        best[name] = figure


def amount(value: float, unit: str) -> str:
    if unit == "bytes" and value >= 10_000:
        unit, value = ("MB", value / 1e6) if value >= 1e6 else ("kB", value / 1e3)
    if unit == "ns":
        unit = next((name for name in ("s", "ms", "us") if value >= NANOSECONDS_IN[name]), "ns")
        value /= NANOSECONDS_IN[unit]
    return f"{value:.0f} {unit}" if value >= 100 else f"{value:.3g} {unit}"


def print_table(rows: list[Row]) -> None:
    lines = [["measure", "ours", "peer", "ratio", "target", "met"], *(row.cells() for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines)]
    lines.insert(1, ["-" * width for width in widths])
    for line in lines:
        print("| " + " | ".join(cell.ljust(width) for cell, width in zip(line, widths)) + " |")
    verdicts = [met for met in map(Row.met, rows) if met is not None]
    print(f"\n{sum(verdicts)} of {len(verdicts)} targets met.")


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/bench", description="Prints nextfire's speed beside its peers'.")
    parser.add_argument("areas", nargs="+", metavar="AREA", help="a folder of benchmarks/; all by default")
    parser.add_argument("--build", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--expressions", type=Path, metavar="FILE", help="also time these schedules, one a line")
    parser.add_argument("--json", type=Path, metavar="FILE", help="also write the rows here")
    options = parser.parse_args()

    rows: list[Row] = []
    for area in options.areas:
        print(f"Measuring {area}", file=sys.stderr)
        bench = Bench(area, options.build.resolve(), options)
        rows += runpy.run_path(str(bench.source / "rows.py"))["rows"](bench)
    print_table(rows)
    if options.json:
        options.json.write_text(json.dumps([asdict(row) for row in rows], indent=1) + "\n")


if __name__ == "__main__":
    main()
