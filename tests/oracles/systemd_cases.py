"""Calendar events, with the times that systemd-analyze gives. Some are mistyped, and both must refuse those."""

# ruff: noqa: DTZ001 - wall times have no zone.

import os
import re
import subprocess
from datetime import datetime, timedelta

from case import FIRES, Case, some_of

DAYS = ["Mon", "Tuesday", "wed", "THU", "Fri", "Saturday", "Sun"]
SHORTCUTS = ["minutely", "hourly", "daily", "weekly", "monthly", "quarterly", "semiannually", "yearly", "annually"]
MISTAKES = ["Fri..Mon", "*:*/5", "24:00", "*:50/10", "*-*~29", "*-13-01", "9", "1969-01-01", "5..3:00", "*:0/0", "Mo"]

# Zones, with the days to start near: the end of a month or a year, or a change of the clocks.
STEADY = {"UTC": ["2027-12-31", "2028-02-28"], "Asia/Kolkata": ["2027-06-30"]}
CHANGES = {
    "Europe/Berlin": ["2027-03-28", "2027-10-31"],
    "America/New_York": ["2027-03-14", "2027-11-07"],
    "Australia/Sydney": ["2027-04-04", "2027-10-03"],
}


def item(rng, low, high):
    first, last = sorted(rng.sample(range(low, high + 1), 2))
    return rng.choice([f"{first}", f"{first:02}", f"{first}..{last}", f"{first}..{last}/{rng.randint(1, 9)}"])


def component(rng, low, high, star_odds, open_steps=()):
    """Version 252 goes wrong when a step overflows two fields at once, unless it stands alone and divides its field."""
    if rng.random() < star_odds:
        return "*"
    if open_steps and rng.random() < 0.25:
        step = rng.choice(open_steps)
        return f"{low + rng.randrange(step)}/{step}"
    return ",".join(item(rng, low, high) for _ in range(rng.choice([1, 1, 2, 3])))


def weekdays(rng):
    first, last = sorted(rng.sample(range(7), 2))
    return rng.choice([",".join(some_of(rng, DAYS)), f"{DAYS[first]}..{DAYS[last]}", f"{DAYS[first]}-{DAYS[last]}"])


def date(rng, has_changes):
    """With `~`, it strays from the first pass of a fold to the second."""
    year = rng.choice(["", "*-", "*-", component(rng, 2026, 2040, 0) + "-", component(rng, 27, 35, 0) + "-"])
    from_end = rng.choice([component(rng, 1, 20, 0), f"{rng.randint(8, 28)}/{rng.randint(1, 7)}"])
    day = "~" + from_end if not has_changes and rng.random() < 0.4 else "-" + component(rng, 1, 31, 0.4)
    return year + component(rng, 1, 12, 0.6, [2, 3, 4]) + day


def time(rng, has_changes):
    """It also goes wrong when a stepped hour starts in a gap."""
    hours = component(rng, 0, rng.choice([4, 23]), 0.3, [] if has_changes else [2, 3, 6])
    seconds = ":" + component(rng, 0, 59, 0.1, [10, 15]) if rng.random() < 0.3 else ""
    return f"{hours}:{component(rng, 0, 59, 0.1, [5, 20, 30])}{seconds}"


def event(rng, has_changes):
    if rng.random() < 0.05:
        return rng.choice(SHORTCUTS + MISTAKES)
    parts = [weekdays(rng)] * (rng.random() < 0.3) + [date(rng, has_changes)] * (rng.random() < 0.5)
    return " ".join(parts + [time(rng, has_changes)] * (not parts or rng.random() < 0.8))


def fires_of(text, after):
    command = ["systemd-analyze", "calendar", f"--iterations={FIRES}", f"--base-time={after} UTC", text]
    done = subprocess.run(command, env={**os.environ, "TZ": "UTC"}, capture_output=True, text=True, check=False)
    if "Failed to parse" in done.stderr:
        return None
    done.check_returncode()
    times = re.findall(r"(?:Next elapse|Iter\S* #\d+): \w+ (\S+ \S+) UTC", done.stdout)
    return [datetime.fromisoformat(each) for each in times]


def cases(rng):
    while True:
        zone, days = rng.choice(list((STEADY | CHANGES).items()))
        # Hours before any fold: started inside one, it counts from the pass that it is in.
        after = datetime.fromisoformat(rng.choice(days)) - timedelta(hours=12, seconds=rng.randrange(40_000))
        text = f"{event(rng, zone in CHANGES)} {zone}"
        yield Case(f"OnCalendar={text} gap skip fold first", after, fires_of(text, after), datetime(2199, 1, 1))
