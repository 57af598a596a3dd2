"""Random RRULEs that RFC 5545 allows, as a dict of parts."""

# ruff: noqa: DTZ001 - wall times have no zone.

from datetime import datetime, timedelta

from case import some_of

DAYS = ["MO", "TU", "WE", "TH", "FR", "SA", "SU"]
SHORT = ["SECONDLY", "MINUTELY", "HOURLY"]
LONG = ["DAILY", "WEEKLY", "MONTHLY", "YEARLY"]


def signed(rng, most, count=3):
    """Places from either end, often the extreme ones."""
    sizes = rng.choice([range(1, most + 1), range(1, min(most, 4) + 1), range(max(1, most - 3), most + 1)])
    return [size * rng.choice([1, 1, -1]) for size in some_of(rng, sizes, count)]


def numbered_days(rng, parts):
    in_year = parts["FREQ"] == "YEARLY" and "BYMONTH" not in parts
    return [f"{place}{rng.choice(DAYS)}" for place in signed(rng, 53 if in_year else 5)]


def random_start(rng):
    year = rng.choice([rng.randint(1971, 2110), rng.randint(2020, 2030), 1969, 2399])
    return datetime(year, 1, 1) + timedelta(seconds=rng.randrange(366 * 86400))


def random_parts(rng, frequencies):
    freq = rng.choice(frequencies)
    parts = {"FREQ": freq}

    def maybe(name, odds, values):
        if rng.random() < odds:
            parts[name] = values

    maybe("INTERVAL", 0.5, rng.choice([2, 3, 4, 6, 7, rng.randint(1, 20), rng.randint(1, 100)]))
    maybe("WKST", 0.3, rng.choice(DAYS))
    maybe("BYMONTH", 0.3, some_of(rng, range(1, 13), 6))
    maybe("BYMONTHDAY", 0.25 * (freq != "WEEKLY"), signed(rng, 31, 6))
    maybe("BYYEARDAY", 0.15 * (freq in ("YEARLY", *SHORT)), signed(rng, 366, 4))
    has_numbers = freq in ("MONTHLY", "YEARLY") and rng.random() < 0.5
    maybe("BYDAY", 0.45, numbered_days(rng, parts) if has_numbers else some_of(rng, DAYS, 6))
    maybe("BYHOUR", 0.25, some_of(rng, range(24), 4))
    maybe("BYMINUTE", 0.2, some_of(rng, range(60), 4))
    maybe("BYSECOND", 0.15, some_of(rng, range(60), 4))
    if any(name.startswith("BY") for name in parts):
        maybe("BYSETPOS", 0.25, signed(rng, rng.choice([2, 6, 40])) + [rng.choice([1, -1])] * (freq in SHORT))
    return parts


def rule_text(parts):
    def value(given):
        return ",".join(map(str, given)) if isinstance(given, list) else given

    return ";".join(f"{name}={value(given)}" for name, given in parts.items())
