"""RRULEs, with the wall times that dateutil gives. What it gets wrong is left to rrule_model_cases.py."""

# ruff: noqa: DTZ001 - wall times have no zone.

import datetime as datetime_module
import itertools
from datetime import datetime, timedelta
from unittest import mock

from case import FIRES, Case
from dateutil.rrule import rrulestr
from random_rrule import DAYS, LONG, SHORT, random_parts, random_start, rule_text

YEARS_SEARCHED = {"YEARLY": 30, "MONTHLY": 8, "WEEKLY": 3}


def avoid_its_faults(rng, parts, start):
    """It has no BYWEEKNO and no mixed BYDAY to begin with. Gives the start."""
    if parts["FREQ"] == "YEARLY" and "BYMONTHDAY" in parts and not {"BYMONTH", "BYDAY", "BYYEARDAY"} & set(parts):
        parts["BYMONTH"] = [rng.randint(1, 12)]
    if parts["FREQ"] == "WEEKLY" and "BYSETPOS" in parts:
        return start - timedelta(days=(start.weekday() - DAYS.index(parts.get("WKST", "MO"))) % 7)
    return start


def add_end(rng, parts, start):
    if rng.random() < 0.2:
        parts["COUNT"] = rng.randint(1, 2 * FIRES)
    elif rng.random() < 0.2:
        parts["UNTIL"] = f"{start + timedelta(seconds=10 ** rng.uniform(1, 8)):%Y%m%dT%H%M%S}"


def fires_of(text, after, last_year):
    # It would look for a match until the year 9999, which takes minutes.
    with mock.patch.object(datetime_module, "MAXYEAR", last_year):
        fires = []
        try:
            fires.extend(itertools.islice((fire for fire in rrulestr(text) if fire > after), FIRES))
        except ValueError as error:  # It raises where INTERVAL never meets the times.
            if "empty" not in str(error):
                raise
        return fires


def cases(rng):
    while True:
        parts = random_parts(rng, SHORT + 3 * LONG)
        start = avoid_its_faults(rng, parts, random_start(rng))
        if parts["FREQ"] in SHORT:
            start = max(start, datetime(1970, 1, 1))  # It would visit each second up to 1970.
        add_end(rng, parts, start)
        text = f"DTSTART:{start:%Y%m%dT%H%M%S} RRULE:{rule_text(parts)}"
        after = max(start - timedelta(days=400), datetime(1969, 12, 31, 23, 59, 59))
        last_year = start.year + YEARS_SEARCHED.get(parts["FREQ"], 1)
        yield Case(text, after, fires_of(text, after, last_year), datetime(last_year, 12, 1))
