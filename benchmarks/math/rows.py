"""Next-fire math, beside robfig/cron, date/tz, cctz and libical."""

import sys

from report import Row

ZONES = {"UTC": (35, 15), "New York": (50, 19.8)}  # The targets for the mix, and for each of its expressions.

# Each may cost 1.5 times what next_fire does on the mix.
VARIANTS = [
    "schedule::next, the mix",
    "schedule::previous, the mix",
    "previous_fire, the mix",
    "next_fire, frequency rules",
    "next_fire, `L W #`",
    "next_fire, the mix in 2054-2060",
    "next_fire, the mix in 9024-9030",
]

# How many times what schedule::next costs on the cron mix each may cost.
OTHER_KINDS = {
    "the RRULE mix": 2,
    "the RRULE mix from 1970": 2,
    "the RRULE mix with COUNT": 2,
    "OnCalendar": 1.2,
    "business days with 100 holidays": 4,
}


def beside(name, ours, peer, peer_name, faster):
    """A row for two benchmarks that were asked the same questions, and so must give the same answers."""
    if ours.counters.get("checksum") != peer.counters.get("checksum"):
        sys.exit(f"{name}: our answers differ from those of {peer_name}")
    return Row(name, ours.ns, peer.ns, peer_name, faster=faster)


def search_rows(ours, robfig, mix):
    for zone, (for_mix, _) in ZONES.items():
        name = f"next_fire, the mix, {zone}"
        yield beside(name, ours[name], robfig[name], "robfig", for_mix)
    for zone, (_, for_each) in ZONES.items():
        names = [f"next_fire, `{text}`, {zone}" for text in mix]
        each = [beside(name, ours.pop(name), robfig[name], "robfig", for_each) for name in names]
        worst = min(each, key=lambda row: row.peer / row.ours)
        worst.name += " (the least lead of the mix)"
        yield worst
    for zone in ZONES:
        base = ours.pop(f"next_fire, the mix, {zone}").ns
        for name in VARIANTS:
            yield Row(f"{name}, {zone}", ours.pop(f"{name}, {zone}").ns, base, "next_fire", within=1.5)


def other_kind_rows(ours):
    for zone in ZONES:
        cron = ours[f"schedule::next, the mix, {zone}"].ns
        for kind, within in OTHER_KINDS.items():
            name = f"schedule::next, {kind}, {zone}"
            yield Row(name, ours.pop(name).ns, cron, "the cron mix", within=within)
    yield beside("rrule::parse", ours.pop("rrule::parse"), ours.pop("rrule::parse, peer"), "libical", 2)


def rows(bench):
    mix_file = bench.source / "mix.txt"
    files = [mix_file, *filter(None, [bench.options.expressions])]
    robfig = bench.go("robfig", mix_file)
    ours = bench.google(*files, only="-first load", seconds=0.05)
    ours |= bench.google(*files, only="first load", fresh=True)

    yield from other_kind_rows(ours)
    yield from search_rows(ours, robfig, mix_file.read_text().splitlines())

    memory = ours.pop("cron::parse, memory").counters
    yield beside("cron::parse", ours.pop("cron::parse"), robfig["cron::parse"], "robfig", 15.6)
    yield Row("cron::parse, allocations", memory["allocations"], unit="calls", at_most=0)
    yield Row("sizeof(cron)", memory["bytes"], unit="bytes", at_most=80)

    for name, peer, target in [
        ("offset at an instant", "date/tz", 8),
        ("wall time to instant", "date/tz", 8),
        ("first load of a zone", "cctz", 5),
    ]:
        yield beside(name, ours.pop(name), ours.pop(f"{name}, peer"), peer, target)

    date_tz = bench.compile_ns("compile/with_date_tz.cpp")
    for name, source, within in [("schedule text", "with_schedule", 2.4), ("a _cron literal", "with_literal", 1.5)]:
        ours_ns = bench.compile_ns(f"compile/{source}.cpp")
        yield Row(f"compile ten lines with schedule.hpp, {name}", ours_ns, date_tz, "date/tz.h", within=within)

    for name, figure in sorted(ours.items()):
        yield Row(name, figure.ns)
