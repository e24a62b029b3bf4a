"""What a benchmark reports, and the table that shows it."""

import time
from collections.abc import Callable
from dataclasses import dataclass

HEADING = "| Figure | Truemark | Baseline | Ratio | Limit | Notes |\n| --- | --- | --- | --- | --- | --- |"


class WrongResult(Exception):
    """The work was not done right, so its time means nothing."""


@dataclass(frozen=True)
class Limit:
    bound: float
    on_ratio: bool = True
    is_floor: bool = False


@dataclass(frozen=True)
class Figure:
    name: str
    value: float
    unit: str
    baseline: float | None = None
    limit: Limit | None = None
    notes: str = ""

    @property
    def ratio(self) -> float | None:
        return self.value / self.baseline if self.baseline else None

    @property
    def holds(self) -> bool:
        if self.limit is None:
            return True
        measured = self.ratio if self.limit.on_ratio else self.value
        if measured is None:
            return False
        return measured >= self.limit.bound if self.limit.is_floor else measured <= self.limit.bound

    def row(self) -> str:
        ratio = "" if self.ratio is None else f"{self.ratio:.2f}"
        amounts = (self._amount(self.value), self._amount(self.baseline))
        return f"| {' | '.join((self.name, *amounts, ratio, self._limit_in_words(), self.notes))} |"

    def _amount(self, number: float | None) -> str:
        if number is None:
            return ""
        return f"{number:,.{0 if number >= 100 or number == int(number) else 1}f} {self.unit}".strip()

    def _limit_in_words(self) -> str:
        if self.limit is None:
            return ""
        bound = f"{self.limit.bound:g}×" if self.limit.on_ratio else self._amount(self.limit.bound)
        return f"{'≥' if self.limit.is_floor else '≤'} {bound}{'' if self.holds else ' **missed**'}"


def milliseconds(work: Callable[..., object], *arguments: object) -> float:
    started = time.perf_counter()
    work(*arguments)
    return (time.perf_counter() - started) * 1000
