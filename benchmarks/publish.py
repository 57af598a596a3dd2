#!/usr/bin/env python3
"""Rewrites the figures of docs/performance.md, and its chart, from the rows of a whole run.

usage: scripts/bench --json rows.json && benchmarks/publish.py rows.json
"""

import json
import math
import re
import sys
from collections.abc import Iterator
from dataclasses import replace
from html import escape
from pathlib import Path

from report import ROOT, Row, amount

BIG = "5,000,000 one-offs and 1,000,000 jobs stored, PostgreSQL"
DURABLE = "a durable tick, 10,000 jobs all due"

# For each heading: the rows that a user would ask for, and what to call them.
SECTIONS = {
    "Schedules and zones": {
        "next_fire, the mix, UTC": "next fire of a cron rule, UTC",
        "next_fire, the mix, New York": "next fire of a cron rule, New York",
        "schedule::next, the RRULE mix, New York": "next fire of an RRULE, New York",
        "schedule::next, business days with 100 holidays, New York": "next business day, with 100 holidays",
        "cron::parse": "parse a cron expression",
        "rrule::parse": "parse an RRULE",
        "wall time to instant": "turn a wall time into an instant",
        "first load of a zone": "load a zone",
    },
    "The scheduler": {
        "add 100,000 cron jobs from text, the mix": "add a job from text",
        "memory for each job, the mix": "memory for a job",
        "memory for each job, no two alike": "memory for a job whose schedule no other has",
        "a fire, 100,000 jobs all due, inline": "fire a job, 100,000 due at once, inline",
        "a fire, 100,000 jobs all due, thread pool": "fire a job, 100,000 due at once, on the pool",
        "median lateness, inline": "median lateness, inline",
        "median lateness, thread pool": "median lateness, on the pool",
        "share of a core at 200 ticks a second, thread pool": "share of a core at 200 ticks a second, on the pool",
        "share of a core, idle with 1,000,000 jobs": "share of a core, idle with 1,000,000 jobs",
        "timer_queue push, 100,000 timers": "set a timer of a timer_queue",
    },
    "Stores": {
        "run a one-off, of 100,000, with history": "run a one-off, PostgreSQL",
        "enqueue a one-off, of 100,000 in bulk": "enqueue a one-off in bulk, PostgreSQL",
        "from enqueue to the start, idle, median": "from enqueue to the start, PostgreSQL",
        f"{DURABLE}, PostgreSQL, 1 member": "run a job's tick, PostgreSQL",
        f"{DURABLE}, SQLite": "run a job's tick, SQLite",
        f"start-up, {BIG}": "start up with 6,000,000 rows stored, PostgreSQL",
        f"a member's memory, {BIG}": "a member's memory with 6,000,000 rows stored",
    },
    "Compiling, and the command": {
        "compile ten lines with the scheduler, compiled mode": "compile ten lines with the scheduler, compiled mode",
        "compile ten lines with the scheduler, header-only": "the same, header-only",
        "compile ten lines with schedule.hpp, schedule text": "compile ten lines with schedule text, header-only",
        "nextfire next, start to exit": "nextfire next, from start to exit",
    },
}

# The chart shows only the races against other projects.
PROJECTS = ("robfig", "libical", "date/tz", "cctz", "Asio", "graphile-worker", "a one-off of graphile-worker")

LABEL_WIDTH = 420
DECADE_WIDTH = 190
ROW_HEIGHT = 22
TOP = 44
TICKS = (0.2, 0.5, 1, 2, 5, 10, 20, 50, 100)


def chosen(rows: list[Row], labels: dict[str, str]) -> list[Row]:
    """The first row of each name, under its label."""
    by_name = {row.name: row for row in reversed(rows)}
    return [replace(by_name[name], name=label) for name, label in labels.items()]


def tables(sections: dict[str, list[Row]]) -> Iterator[str]:
    for heading, rows in sections.items():
        yield f"### {heading}\n\n| measure | nextfire | compared with | nextfire is |\n| --- | --- | --- | --- |"
        for row in rows:
            yield f"| {row.name} | {amount(row.ours, row.unit)} | {row.peer_cost()} | {row.ratio()} |"
        yield ""


def x_of(ratio: float) -> int:
    return round(LABEL_WIDTH + DECADE_WIDTH * math.log10(max(ratio, TICKS[0]) / TICKS[0]))


def text(x: int, y: int, words: str, anchor: str = "start") -> str:
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}">{escape(words)}</text>'


def bar(row: Row, lead: float, top: int) -> Iterator[str]:
    left, right = sorted((x_of(1), x_of(lead)))
    colour = "#2a7ab9" if lead >= 1 else "#d9822b"
    yield text(LABEL_WIDTH - 8, top + 13, f"{row.name} / {row.peer_name}", "end")
    yield f'<rect x="{left}" y="{top + 2}" width="{right - left}" height="14" fill="{colour}"/>'
    yield text(right + 6, top + 13, row.ratio())


def chart(rows: list[Row]) -> Iterator[str]:
    races = [
        (row, row.peer / row.ours)
        for row in rows
        if row.peer and row.unit == "ns" and row.peer_name.startswith(PROJECTS) and "compile" not in row.name
    ]
    width, height = x_of(TICKS[-1]) + 117, TOP + ROW_HEIGHT * len(races) + 8
    yield f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}"'
    yield '     font-family="sans-serif" font-size="12">'
    yield f'<rect width="{width}" height="{height}" fill="white"/>'
    yield text(width // 2, 16, "The speed of nextfire, as a multiple of its peer's", "middle")
    for tick in TICKS:
        yield f'<rect x="{x_of(tick)}" y="{TOP - 4}" width="1" height="{height - TOP}" fill="#ddd"/>'
        yield text(x_of(tick), TOP - 8, f"{tick}x", "middle")
    for index, (row, lead) in enumerate(races):
        yield from bar(row, lead, TOP + ROW_HEIGHT * index)
    yield "</svg>"


def main() -> None:
    rows = [Row(**fields) for fields in json.loads(Path(sys.argv[1]).read_text())]
    sections = {heading: chosen(rows, labels) for heading, labels in SECTIONS.items()}
    page = ROOT / "docs/performance.md"
    figures = "## Figures\n\n" + "\n".join(tables(sections)) + "\n"
    section = re.compile(r"^## Figures\n.*?(?=^## )", re.MULTILINE | re.DOTALL)
    page.write_text(section.sub(lambda _: figures, page.read_text()))
    published = [row for section in sections.values() for row in section]
    page.with_suffix(".svg").write_text("\n".join(chart(published)) + "\n")


if __name__ == "__main__":
    main()
