"""What a test file gets from `import truemark`."""

from collections.abc import Callable
from typing import TypeVar

__all__ = ["hidden", "points"]

_Test = TypeVar("_Test")


def hidden(test: _Test) -> _Test:
    """Students see whether this test passed and nothing else. Run leaves it out."""
    test.truemark_hidden = True  # type: ignore[attr-defined]
    return test


def points(weight: float) -> Callable[[_Test], _Test]:
    """Give a test, or each test of a class, this weight instead of 1."""
    if isinstance(weight, bool) or not isinstance(weight, int | float) or not 0 <= weight <= 1_000_000:
        raise ValueError(f"points() takes a number from 0 to 1,000,000, as in @points(3), not {weight!r}")

    def mark(test: _Test) -> _Test:
        test.truemark_points = weight  # type: ignore[attr-defined]
        return test

    return mark
