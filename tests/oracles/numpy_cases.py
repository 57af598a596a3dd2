"""Rolls and business days, with the dates that numpy's busday_offset gives."""

from datetime import datetime, timedelta

import numpy as np
from case import FIRES, Case, some_of

DAYS = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"]
ROLLS = {"following": "following", "preceding": "preceding", "modified_following": "modifiedfollowing"}
DAYS_LISTED = 500


def random_calendar(rng, first):
    """Its clauses, and numpy's calendar."""
    weekend = rng.choice([["sat", "sun"], ["fri", "sat"], some_of(rng, DAYS, 6)])
    starts = [first + rng.randrange(DAYS_LISTED) for _ in range(rng.choice([0, 3, 30, 100]))]
    spans = [(start, start + rng.choice([0, 0, 0, 0, 1, 3, 40 * (len(starts) < 5)])) for start in starts]
    clauses = "" if weekend == ["sat", "sun"] else f" weekend {','.join(weekend)}"
    if spans:
        clauses += " holidays " + ",".join(f"{start}" if start == end else f"{start}/{end}" for start, end in spans)
    holidays = [day for start, end in spans for day in np.arange(start, end + 1)]
    return clauses, np.busdaycalendar([day not in weekend for day in DAYS], np.array(holidays, "datetime64[D]"))


def at_hour(days, hour):
    return [datetime.combine(day, datetime.min.time()) + timedelta(hours=hour) for day in days.tolist()]


def rolled_rule(rng, days, calendar):
    roll = rng.choice(list(ROLLS))
    if rng.random() < 0.3:  # Each day has other times, so those that roll together must be merged.
        hours = rng.randint(5, 100)
        times = [at_hour(days[:1], hours * index)[0] for index in range(24 * len(days) // hours)]
        text = f"every {hours} hours from {days[0]}"
    else:
        dates = some_of(rng, rng.choice([range(1, 32), [1, 2, 28, 29, 30, 31]]), 4)
        times = [time for time in at_hour(days, 9) if time.day in dates]
        text = f"0 9 {','.join(map(str, dates))} * *"
    dates = np.array([time.date() for time in times], "datetime64[D]")
    moved = np.busday_offset(dates, 0, roll=ROLLS[roll], busdaycal=calendar).tolist()
    return f"{text} roll {roll}", [datetime.combine(day, time.time()) for day, time in zip(moved, times, strict=True)]


def business_day_rule(rng, days, calendar):
    places = some_of(rng, [*range(-23, 0), *range(1, 24), 1, 2, 3, -1, -1])
    months = np.unique(days.astype("datetime64[M]"))
    fires = []
    for place in places:
        edges = (months + (place < 0)).astype("datetime64[D]")
        found = np.busday_offset(edges, place - (place > 0), roll="following", busdaycal=calendar)
        fires += at_hour(found[found.astype("datetime64[M]") == months], 17)
    return f"every month on business day {','.join(map(str, places))} at 17:00", fires


def cases(rng):
    while True:
        first = np.datetime64("2020-01-01") + rng.randrange(30_000)
        days = np.arange(first, first + DAYS_LISTED)
        clauses, calendar = random_calendar(rng, first)
        text, fires = rng.choice([rolled_rule, rolled_rule, business_day_rule])(rng, days, calendar)
        # Far enough from both ends that no fire rolls in from a day that was not listed.
        after, horizon = at_hour(days[[130, -130]], rng.randrange(24))
        yield Case(text + clauses, after, sorted({fire for fire in fires if fire > after})[:FIRES], horizon)
