"""One question for the library, with an oracle's answer."""

# ruff: noqa: DTZ901 - wall times have no zone.

from dataclasses import dataclass
from datetime import datetime

FIRES = 8  # How many are compared.


def iso(time):
    return time.strftime("%Y-%m-%dT%H:%M:%SZ")


def some_of(rng, values, most=3):
    values = list(values)
    return rng.sample(values, rng.randint(1, min(most, len(values))))


@dataclass
class Case:
    """Times are naive, and in UTC."""

    text: str
    after: datetime
    fires: list[datetime] | None  # None if the text is to be refused.
    horizon: datetime = datetime.max  # The oracle looked no further.

    def question(self):
        return f"{self.text}\t{iso(self.after)}\t{FIRES}\n"

    def expected(self):
        return "invalid" if self.fires is None else " ".join(iso(fire) for fire in self.fires if fire < self.horizon)

    def accepts(self, answer):
        if self.fires is None or not answer[:1].isdigit():
            return answer.partition(":")[0] == self.expected()
        return " ".join(fire for fire in answer.split() if fire < iso(self.horizon)) == self.expected()
