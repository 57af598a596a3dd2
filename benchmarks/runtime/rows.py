"""The timer queue and the scheduler, beside Asio, libev and robfig/cron."""

from collections.abc import Iterator

from report import Bench, Figure, Row, output_of


def timer_rows(ours):
    def beside(name, peer, faster):
        return Row(name, ours[name].ns, ours.pop(f"{name}, {peer}").ns, peer, faster=faster)

    push, cancel = "timer_queue push, 100,000 timers", "timer_queue cancel, 100,000 timers"
    yield beside(push, "Asio", 3.6)
    yield beside(cancel, "Asio", 8)
    yield Row("timer_queue, memory for each timer", ours[push].counters["extra"], unit="bytes", at_most=40)
    for count, faster in [("1,000", 3.9), ("1,000 tied", 5), ("1,000,000", 2.5), ("1,000,000 tied", 2.5)]:
        name = f"timer_queue expire and re-arm, {count} timers"
        yield beside(name, "Asio", faster)
        yield beside(name, "libev", 2)


def add_rows(ours, robfig):
    for label, name, peer in [
        ("the mix", "add, 100,000 jobs", "add"),
        ("no two alike", "add, no two alike", "add, no two alike"),
        ("the mix, named", "add, named", "add"),
    ]:
        yield Row(f"add 100,000 cron jobs from text, {label}", ours[name].ns, robfig[peer].ns, "robfig", faster=3)
        memory = ours[name].counters["extra"], robfig[peer].counters["extra"]
        yield Row(f"memory for each job, {label}", *memory, "robfig", unit="bytes", at_most=256)


def scale_rows(ours):
    for name in [name.removesuffix(", 10 jobs") for name in sorted(ours) if name.endswith(", 10 jobs")]:
        small, medium, large = (ours[f"{name}, {count} jobs"].ns for count in ("10", "100,000", "1,000,000"))
        target = {"upcoming(100)": 2, "remove in random order": 3.9}.get(name, 3)
        yield Row(f"{name}, 10 jobs", small)
        yield Row(f"{name}, 1,000,000 jobs", large, medium, "at 100,000", within=target)


def real_clock_rows(ours, robfig):
    for executor, faster in [("inline", 3), ("thread pool", 1.5)]:
        name = f"a fire, 100,000 jobs all due, {executor}"
        yield Row(name, ours[f"burst, {executor}"].ns, robfig["burst"].ns, "robfig", faster=faster)
    asio = ours["lateness, Asio"]
    for executor, within, load_within in [("inline", 1, None), ("thread pool", 1.5, 1.3), ("asio_driver", None, None)]:
        figure = ours[f"lateness, {executor}"]
        yield Row(f"median lateness, {executor}", figure.ns, asio.ns, "Asio", within=within)
        load = figure.counters["extra"], asio.counters["extra"]
        yield Row(f"share of a core at 200 ticks a second, {executor}", *load, "Asio", unit="%", within=load_within)
    yield Row("share of a core, idle with 1,000,000 jobs", ours["idle"].counters["extra"], unit="%", at_most=0.1)


def step_row(ours: dict[str, Figure]) -> Row:
    step, second = (ours[f"{name}, 100,000 jobs"].ns for name in ("a 3 hour step", "an ordinary second"))
    return Row("100,000 per-second jobs after a 3 hour step", step, second, "an ordinary second", within=5)


def compile_rows(bench: Bench) -> Iterator[Row]:
    asio = bench.compile_ns("compile/with_asio.cpp")
    compiled = ("-O2", "-DNEXTFIRE_SEPARATE_COMPILATION")
    libpq = "-I" + output_of(["pg_config", "--includedir"]).strip()
    for name, source, flags, within in [
        ("the scheduler, compiled mode", "with_nextfire", compiled, 0.6),
        ("the scheduler and SQLite, compiled mode", "with_sqlite", compiled, 0.8),
        ("the scheduler and PostgreSQL, compiled mode", "with_postgres", (*compiled, libpq), 0.8),
        ("the scheduler, header-only", "with_nextfire", ("-O2",), 3),
    ]:
        ours = bench.compile_ns(f"compile/{source}.cpp", *flags)
        yield Row(f"compile ten lines with {name}", ours, asio, "asio.hpp", within=within)


def rows(bench):
    mix_file = bench.source.parent / "math" / "mix.txt"
    robfig = bench.go("robfig", mix_file)
    ours = bench.google(mix_file)

    yield from timer_rows(ours)
    yield from add_rows(ours, robfig)
    yield from real_clock_rows(ours, robfig)
    yield from scale_rows(ours)
    yield step_row(ours)
    for name in sorted(ours):
        if name.startswith(("history", "after", "a day", "thread_pool")):
            yield Row(name, ours[name].ns)

    yield from compile_rows(bench)
