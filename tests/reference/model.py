"""A slow, plain model of docs/schedules.md and docs/zones.md: list every matching wall time, then place it in the zone.

It shares no algorithm with the library, so agreement between the two means something.
"""

from __future__ import annotations

import calendar
import re
from collections.abc import Iterator
from datetime import date, datetime, timedelta, timezone
from zoneinfo import ZoneInfo

EPOCH = datetime(1970, 1, 1)
DAY = 86400
LAST_DAY = (date(9999, 12, 20) - EPOCH.date()).days
GREGORIAN_CYCLE = 146097
MONTHS = "JANUARY FEBRUARY MARCH APRIL MAY JUNE JULY AUGUST SEPTEMBER OCTOBER NOVEMBER DECEMBER".split()
WEEKDAYS = "SUNDAY MONDAY TUESDAY WEDNESDAY THURSDAY FRIDAY SATURDAY".split()
MACROS = {
    "@YEARLY": "0 0 1 1 *", "@ANNUALLY": "0 0 1 1 *", "@MONTHLY": "0 0 1 * *", "@WEEKLY": "0 0 * * 0",
    "@DAILY": "0 0 * * *", "@MIDNIGHT": "0 0 * * *", "@HOURLY": "0 * * * *",
}


class Invalid(ValueError):
    """The text is not a schedule."""


def number(text: str, low: int, high: int, names: list[str] | None = None, first: int = 0) -> int:
    for index, name in enumerate(names or []):
        if text in (name, name[:3]):
            return index + first
    if not re.fullmatch(r"[0-9]{1,9}", text) or not low <= int(text) <= high:
        raise Invalid(f"'{text}' is not in {low}-{high}")
    return int(text)


def values(item: str, low: int, high: int, names: list[str] | None = None, sunday_is_7: bool = False) -> set[int]:
    """The values of one list item: `*`, `a` or `a-b`, each with an optional `/step`."""
    span = high - low + 1
    body, slash, step_text = item.partition("/")
    step = number(step_text, 1, span) if slash else 1
    if body == "*":
        return set(range(low, high + 1, step))
    start_text, dash, end_text = body.partition("-")
    start = number(start_text, low, high + sunday_is_7, names, low)
    end = number(end_text, low, high + sunday_is_7, names, low) if dash else None
    if sunday_is_7 and start == 7:
        start, end = 0, (0 if end == 7 else end)
    if end is None:
        end = high if slash else start
    if end < start:
        if low == 1970:
            raise Invalid("a range of years cannot wrap")
        end += span
    return {(value - low) % span + low for value in range(start, end + 1, step)}


def field(text: str, low: int, high: int, names: list[str] | None = None) -> set[int]:
    return set().union(*(values(item, low, high, names) for item in text.split(",")))


def month_length(day: date) -> int:
    return calendar.monthrange(day.year, day.month)[1]


def nearest_weekday(day: date, target: int) -> int | None:
    if not 1 <= target <= month_length(day):
        return None
    working = [d for d in range(1, month_length(day) + 1) if day.replace(day=d).weekday() < 5]
    return min(working, key=lambda d: abs(d - target))


class Cron:
    def __init__(self, text: str, dialect: str = "standard") -> None:
        text = re.sub(r"^#.*|\s#(?![1-5L]$).*", "", text.strip().upper())  # A comment.
        if text in MACROS:
            text, dialect = MACROS[text], "standard"
        parts = text.split()
        allowed = {"standard": (5, 6, 7), "posix": (5,), "spring": (6,), "quartz": (6, 7), "aws": (6,)}
        if len(parts) not in allowed[dialect]:
            raise Invalid("wrong number of fields")
        has_seconds = len(parts) > 5 and dialect != "aws"
        second, minute, hour, dom, month, dow, year = (([] if has_seconds else ["0"]) + parts + ["*"])[:7]
        if dialect == "quartz":  # There, a step needs no star before it.
            fields = (second, minute, hour, dom, month, dow, year)
            second, minute, hour, dom, month, dow, year = (re.sub(r"(^|,)/", r"\1*/", part) for part in fields)
        self.sunday_is_1 = dialect in ("quartz", "aws")
        self.week_ends_on_sunday = dialect == "spring"
        if self.sunday_is_1 and (dom == "?") == (dow == "?"):
            raise Invalid("exactly one day field must be '?'")
        if dialect == "standard" and has_seconds and dom == "?" and re.search(r"(^|[,-])[0-9]", dow):
            raise Invalid("ambiguous weekday number: Quartz and Spring count differently")
        dom, dow = ("*" if part == "?" else part for part in (dom, dow))

        hours = field(hour, 0, 23)
        minutes, seconds = sorted(field(minute, 0, 59)), sorted(field(second, 0, 59))
        self.times = [h * 3600 + m * 60 + s for h in sorted(hours) for m in minutes for s in seconds]
        self.months = field(month, 1, 12, MONTHS)
        self.years = None if year == "*" else field(year, 1970, 2199)
        self.month_days = [self.month_day_test(item) for item in dom.split(",")]
        self.week_days = [self.week_day_test(item) for item in dow.split(",")]
        self.needs_both = dialect == "spring" or dom.startswith("*") or dow.startswith("*")
        self.skips_gap = len(hours) == 24
        self.repeats_in_fold = self.skips_gap or minute.startswith("*")

    @staticmethod
    def month_day_test(item: str):
        if match := re.fullmatch(r"L(?:-([0-9]+))?(W?)", item):
            back = number(match[1], 0, 30) if match[1] else 0
            if match[2]:
                return lambda day: day.day == nearest_weekday(day, month_length(day) - back)
            return lambda day: day.day == month_length(day) - back
        if item.endswith("W"):
            target = number(item[:-1], 1, 31)
            return lambda day: day.day == nearest_weekday(day, target)
        days = values(item, 1, 31)
        return lambda day: day.day in days

    def week_day_test(self, item: str):
        first = int(self.sunday_is_1)

        def one(text: str) -> int:
            return (number(text, first, 7, WEEKDAYS, first) - first) % 7

        if item == "L" and self.sunday_is_1:
            item = "SAT"
        if "#" in item:
            name, _, nth_text = item.partition("#")
            weekday, nth = one(name), number(nth_text, 1, 5)
            return lambda day: day.isoweekday() % 7 == weekday and (day.day + 6) // 7 == nth
        if item.endswith("L"):
            weekday = one(item[:-1])
            return lambda day: day.isoweekday() % 7 == weekday and day.day + 7 > month_length(day)
        weekdays = {value - first for value in values(item, first, first + 6, WEEKDAYS, not first)}
        start, slash, step = item.partition("/")
        if self.week_ends_on_sunday and slash and "-" not in start:
            begin = 1 if start == "*" else number(start, 0, 7) if start.isdigit() else one(start) or 7
            weekdays = {value % 7 for value in range(begin, 8, int(step))}
        return lambda day: day.isoweekday() % 7 in weekdays

    def times_on(self, day: date) -> list[int]:
        if day.month not in self.months or (self.years is not None and day.year not in self.years):
            return []
        by_month = any(test(day) for test in self.month_days)
        by_week = any(test(day) for test in self.week_days)
        return self.times if ((by_month and by_week) if self.needs_both else (by_month or by_week)) else []


class Frequency:
    GRAMMAR = re.compile(
        r"EVERY(?: (?P<count>[0-9]+))? (?P<unit>SECOND|MINUTE|HOUR|DAY|WEEK|MONTH)S?"
        r"(?: ON (?P<on>\S+))?(?: AT (?P<at>\S+))?(?: FROM (?P<origin>\S+))?"
    )
    SECONDS = {"SECOND": 1, "MINUTE": 60, "HOUR": 3600}

    def __init__(self, text: str) -> None:
        match = self.GRAMMAR.fullmatch(re.sub(" ?, ?", ",", " ".join(text.upper().split())))
        if not match:
            raise Invalid("not a frequency rule")
        self.unit, self.count = match["unit"], number(match["count"] or "1", 1, 100_000)
        try:
            self.origin = date.fromisoformat(match["origin"] or "1970-01-01")
        except ValueError as error:
            raise Invalid(str(error)) from error
        self.period = self.SECONDS.get(self.unit, 0) * self.count
        self.skips_gap = self.repeats_in_fold = 0 < self.period <= 3600
        self.times = self.read_times(match["at"])
        self.on = self.read_days(match["on"])

    def read_times(self, text: str | None) -> list[int]:
        if text is None:
            return [0]
        if self.unit == "HOUR" and text.startswith(":"):
            return [number(text[1:], 0, 59) * 60]
        clocks = [re.fullmatch(r"([0-9]{1,2}):([0-9]{2})(?::([0-9]{2}))?", item) for item in text.split(",")]
        if self.period or not all(clocks):
            raise Invalid(f"'{text}' is no time for this unit")
        return sorted({number(c[1], 0, 23) * 3600 + number(c[2], 0, 59) * 60 + number(c[3] or "0", 0, 59) for c in clocks})

    def read_days(self, text: str | None) -> set[int | str]:
        if self.unit == "WEEK":
            return set().union(*(values(item, 0, 6, WEEKDAYS, True) for item in (text or "MON").split(",")))
        if self.unit == "MONTH":
            return {item if item == "LAST" else number(item, 1, 31) for item in (text or "1").split(",")}
        if text is not None:
            raise Invalid("'on' needs weeks or months")
        return set()

    def times_on(self, day: date) -> list[int]:
        days = (day - self.origin).days
        if days < 0:
            return []
        if self.period:
            return list(range((self.times[0] - days * DAY) % self.period, DAY, self.period))
        if self.unit == "DAY":
            index, chosen = days, True
        elif self.unit == "WEEK":
            index, chosen = (days + self.origin.weekday()) // 7, day.isoweekday() % 7 in self.on
        else:
            index = (day.year - self.origin.year) * 12 + day.month - self.origin.month
            chosen = day.day in self.on or ("LAST" in self.on and day.day == month_length(day))
        return self.times if chosen and index % self.count == 0 else []


Rule = Cron | Frequency


def parse(text: str, dialect: str = "standard") -> Rule:
    return Frequency(text) if text.strip().upper().startswith("EVERY") else Cron(text, dialect)


def offset(zone: ZoneInfo, instant: int) -> int:
    return int(datetime.fromtimestamp(instant, timezone.utc).astimezone(zone).utcoffset().total_seconds())


def offsets_near(zone: ZoneInfo, instant: int) -> set[int]:
    return {offset(zone, instant + days * DAY) for days in (-2, 0, 2)}


def place(wall: int, zone: ZoneInfo, rule: Rule) -> list[int]:
    """The instants at which one matching wall time fires."""
    offsets = offsets_near(zone, wall)
    shown = sorted(wall - o for o in offsets if offset(zone, wall - o) == o)
    if shown or rule.skips_gap:
        return shown if rule.repeats_in_fold else shown[:1]
    before, after = wall - max(offsets), wall - min(offsets)
    while after - before > 1:  # The first instant at which the clock shows a later time.
        middle = (before + after) // 2
        before, after = (before, middle) if middle + offset(zone, middle) > wall else (middle, after)
    return [after]


def wall_times(rule: Rule, start: int, direction: int) -> Iterator[int]:
    day, idle = start // DAY, 0
    while -1 <= day <= LAST_DAY and idle <= GREGORIAN_CYCLE:
        times = rule.times_on(EPOCH.date() + timedelta(days=day))
        idle = 0 if times else idle + 1
        yield from (day * DAY + t for t in times[::direction] if (day * DAY + t - start) * direction >= 0)
        day += direction


def fires(rule: Rule, zone: ZoneInfo, start_ms: int, count: int, direction: int = 1) -> list[int]:
    """Up to `count` fire instants, in seconds, strictly after (direction 1) or before (-1) `start_ms`."""
    start, near = start_ms // 1000, offsets_near(zone, start_ms // 1000)
    first_wall = start + (min(near) - 1 if direction > 0 else max(near) + 1)
    found: list[int] = []
    for wall in wall_times(rule, first_wall, direction):
        if len(found) == count and all((wall - o - found[-1]) * direction > 0 for o in offsets_near(zone, wall)):
            break
        if (wall - start) * direction > GREGORIAN_CYCLE * DAY and not found:
            break
        new = [t for t in place(wall, zone, rule) if t >= 0 and (t * 1000 - start_ms) * direction > 0]
        found = sorted({*found, *new}, reverse=direction < 0)[:count]
    return found
