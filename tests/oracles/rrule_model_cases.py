"""The RRULEs that dateutil gets wrong or lacks, against a plain model that lists each period and tests each day.

They are BYWEEKNO, BYSETPOS in a first week, mixed BYDAY, YEARLY with BYMONTHDAY alone, and SKIP.
"""

# ruff: noqa: DTZ001 - wall times have no zone.

import calendar
import itertools
from datetime import date, datetime, time, timedelta

from case import FIRES, Case, some_of
from random_rrule import DAYS, LONG, numbered_days, random_parts, random_start, rule_text, signed

YEARS_SEARCHED = 12


def days_from(first, end):
    return [first + timedelta(days=offset) for offset in range((end - first).days)]


def is_at(places, index, size):
    return index + 1 in places or index - size in places


class Model:
    def __init__(self, parts, start):
        self.parts, self.start, self.freq = dict(parts), start, parts["FREQ"]
        self.week_start = DAYS.index(parts.get("WKST", "MO"))
        named = {"BYDAY", "BYMONTHDAY", "BYYEARDAY", "BYWEEKNO"} & set(parts)
        if named == {"BYWEEKNO"} or (self.freq == "WEEKLY" and not named):
            self.parts["BYDAY"] = [DAYS[start.weekday()]]
        if self.freq in ("MONTHLY", "YEARLY") and not named:
            self.parts["BYMONTHDAY"] = [start.day]
        if self.freq == "YEARLY" and named <= {"BYMONTHDAY"}:
            self.parts.setdefault("BYMONTH", [start.month])

    def start_of_week(self, day):
        return day - timedelta(days=(day.weekday() - self.week_start) % 7)

    def start_of_year(self, year):
        return self.start_of_week(date(year, 1, 4)) if "BYWEEKNO" in self.parts else date(year, 1, 1)

    def start_of_period(self, index):
        day = self.start.date()
        if self.freq == "WEEKLY":
            return self.start_of_week(day) + timedelta(weeks=index)
        if self.freq == "MONTHLY":
            year, month = divmod(12 * day.year + day.month - 1 + index, 12)
            return date(year, month + 1, 1)
        first = max(year for year in range(day.year - 1, day.year + 2) if self.start_of_year(year) <= day)
        return self.start_of_year(first + index)

    def has_weekday(self, day):
        in_year = self.freq == "YEARLY" and "BYMONTH" not in self.parts
        before = day.timetuple().tm_yday - 1 if in_year else day.day - 1
        size = 365 + calendar.isleap(day.year) if in_year else calendar.monthrange(day.year, day.month)[1]
        name = DAYS[day.weekday()]
        names = {name, f"{before // 7 + 1}{name}", f"-{(size - before - 1) // 7 + 1}{name}"}
        return bool(names & set(self.parts.get("BYDAY", names)))

    def has_year_day(self, day):
        size = 365 + calendar.isleap(day.year)
        return "BYYEARDAY" not in self.parts or is_at(self.parts["BYYEARDAY"], day.timetuple().tm_yday - 1, size)

    def dates_named_from(self, day):
        """`day` if BYMONTHDAY names it, and where SKIP puts the days that would lie beyond it."""
        size = calendar.monthrange(day.year, day.month)[1]
        places, skip = self.parts.get("BYMONTHDAY", [day.day]), self.parts.get("SKIP", "OMIT")
        if is_at(places, day.day - 1, size):
            yield day
        if skip != "OMIT" and day.day == size and max(places) > size:
            yield day + timedelta(days=skip == "FORWARD")
        if skip != "OMIT" and day.day == 1 and min(places) < -size:
            yield day - timedelta(days=skip == "BACKWARD")

    def fires_in(self, days):
        if "BYWEEKNO" in self.parts:
            days = [day for at, day in enumerate(days) if is_at(self.parts["BYWEEKNO"], at // 7, len(days) // 7)]
        days = [day for day in days if day.month in self.parts.get("BYMONTH", [day.month])]
        days = {named for day in days for named in self.dates_named_from(day)}
        clock = {"BYHOUR": self.start.hour, "BYMINUTE": self.start.minute, "BYSECOND": self.start.second}
        times = [time(*each) for each in itertools.product(*(self.parts.get(name, [clock[name]]) for name in clock))]
        days = filter(self.has_year_day, filter(self.has_weekday, days))
        fires = sorted(datetime.combine(day, each) for day in days for each in times)
        places = self.parts.get("BYSETPOS")
        return [fire for at, fire in enumerate(fires) if not places or is_at(places, at, len(fires))]

    def fires(self, horizon):
        found = set()
        for index in itertools.count(0, self.parts.get("INTERVAL", 1)):
            first = self.start_of_period(index)
            if first > horizon.date() or len(found) > 3 * FIRES:
                break
            days = days_from(first, self.start_of_period(index + 1))
            found.update(fire for fire in self.fires_in(days) if fire >= self.start)
        return sorted(found)[: self.parts.get("COUNT")][:FIRES]


def hard_parts(rng):
    parts = random_parts(rng, LONG[1:])
    parts["INTERVAL"] = rng.choice([1, 1, 2, 3, 5])
    if parts["FREQ"] == "WEEKLY":
        return parts | {"BYDAY": some_of(rng, DAYS, 5), "BYSETPOS": signed(rng, 3)}
    if parts["FREQ"] == "YEARLY" and rng.random() < 0.6:
        if any(len(day) > 2 for day in parts.get("BYDAY", [])):
            del parts["BYDAY"]
        return parts | {"BYWEEKNO": signed(rng, 53)}
    if rng.random() < 0.3:
        return parts | {"BYDAY": some_of(rng, DAYS, 2) + numbered_days(rng, parts)}
    skip = rng.choice(["OMIT", "BACKWARD", "FORWARD", "FORWARD"])
    return parts | {"BYMONTHDAY": some_of(rng, [1, -1, 28, 29, 30, 31, -30, -31]), "RSCALE": "GREGORIAN", "SKIP": skip}


def cases(rng):
    while True:
        parts = hard_parts(rng) | ({"COUNT": rng.randint(1, FIRES)} if rng.random() < 0.2 else {})
        start = max(random_start(rng), datetime(1971, 1, 1))
        if rng.random() < 0.3:
            start = start.replace(month=12, day=28) + timedelta(days=rng.randint(0, 7))
        horizon = datetime(start.year + YEARS_SEARCHED, 1, 1)
        text = f"DTSTART:{start:%Y%m%dT%H%M%S} RRULE:{rule_text(parts)}"
        yield Case(text, start - timedelta(days=30), Model(parts, start).fires(horizon), horizon)
