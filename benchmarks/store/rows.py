"""One-offs beside graphile-worker; recurring ticks; and whether a store slows down as it fills or as time passes."""

from collections.abc import Iterator

from report import Bench, Row

PEER = "graphile-worker"
LEVEL = 1.2  # The most that a figure may grow by, and still be called level.


def rate_row(name: str, unit: str, ours_ns: float) -> Row:
    return Row(name, 1e9 / ours_ns, unit=unit)


def one_off_rows(bench: Bench, run: dict[str, float]) -> Iterator[Row]:
    yield Row("run a one-off, of 100,000, with history", run["run"], run[f"run, {PEER}"], PEER, faster=2)
    yield rate_row("one-offs run a second", "runs", run["run"])

    enqueue = bench.figures("enqueue")
    ours = enqueue.pop("enqueue")
    name = "enqueue a one-off, of 100,000 in bulk"
    yield Row(name, ours, enqueue[f"enqueue, {PEER}'s addJobs"], f"{PEER}'s addJobs", faster=3)
    yield Row(name, ours, enqueue[f"enqueue, {PEER}'s SQL"], f"{PEER}'s SQL function")
    yield rate_row("one-offs enqueued a second", "runs", ours)

    latency = bench.figures("latency")
    name = "from enqueue to the start, idle, median"
    yield Row(name, latency["latency"], latency[f"latency, {PEER}"], PEER, within=1)

    group = bench.figures("group")
    name = "the same in a group, while 1,000,000 runs wait in a full one"
    yield Row(name, group["latency, beside a full group"], group["latency, idle"], "idle", within=2)


def tick_rows(bench: Bench, peer_one_off: float) -> Iterator[Row]:
    name = "a durable tick, 10,000 jobs all due"
    postgres = bench.figures("ticks")
    alone, fleet = postgres["tick, 1 member"], postgres["tick, 4 members"]
    yield Row(f"{name}, PostgreSQL, 1 member", alone, peer_one_off, f"a one-off of {PEER}", faster=1)
    yield Row(f"{name}, PostgreSQL, 4 members", fleet, alone, "1 member", within=1 / 0.8)
    yield rate_row("durable ticks a second, PostgreSQL, 1 member", "ticks", alone)

    sqlite = bench.figures("ticks-sqlite")
    yield Row(f"{name}, SQLite", sqlite["tick"], sqlite["tick, one by one"], "2 transactions a tick", faster=20)
    yield rate_row("durable ticks a second, SQLite", "ticks", sqlite["tick"])


def level_rows(bench: Bench) -> Iterator[Row]:
    level = bench.figures("level")
    for label, name, unit in [("a tick", "tick", "ns"), ("the tables", "tables", "bytes")]:
        late, early = level[f"{name}, late"], level[f"{name}, early"]
        title = f"{label}, in the last 10 minutes of an hour of 1,000 ticks a second"
        yield Row(title, late, early, "minutes 11-20", unit=unit, within=LEVEL)


def big_store_rows(bench: Bench, measure: str, store: str) -> Iterator[Row]:
    figures = bench.figures(measure)
    where = f"5,000,000 one-offs and 1,000,000 jobs stored, {store}"
    for label, name, unit in [
        ("start-up", "start-up", "ns"),
        ("a member's memory", "memory", "bytes"),
        ("run a one-off", "run", "ns"),
        ("the first page of jobs", "page of jobs", "ns"),
        ("a middle page of jobs", "middle page of jobs", "ns"),
        ("the first page of runs", "page of runs", "ns"),
        ("a middle page of runs", "middle page of runs", "ns"),
    ]:
        big, small = figures[f"{name}, big"], figures[f"{name}, small"]
        yield Row(f"{label}, {where}", big, small, "1,000 of each", unit=unit, within=1.5)
    if store == "PostgreSQL":
        yield Row(f"an edit reaches another member, {where}", figures["edit, big"], at_most=1e9)


def rows(bench: Bench) -> Iterator[Row]:
    run = bench.figures("run")
    yield from one_off_rows(bench, run)
    yield from tick_rows(bench, run[f"run, {PEER}"])
    yield from level_rows(bench)
    yield from big_store_rows(bench, "big", "PostgreSQL")
    yield from big_store_rows(bench, "big-sqlite", "SQLite")
