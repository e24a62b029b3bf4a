import pytest

import solution
from truemark import hidden, points


@pytest.mark.parametrize(
    "a, b, distance",
    [("same", "same", 0), ("cat", "cut", 1), ("cat", "cart", 1), ("cart", "art", 1), ("table", "cables", 2)],
)
def test_words(a, b, distance):
    assert solution.edit_distance(a, b) == distance


def test_from_an_empty_string():
    assert solution.edit_distance("", "abc") == 3


@hidden
@pytest.mark.parametrize(
    "a, b, distance",
    [
        ("", "", 0),
        ("abc", "", 3),
        ("cart", "cat", 1),
        ("form", "from", 2),
        ("Java", "java", 1),
        ("abcdef", "bcdefa", 2),
    ],
)
def test_edge_cases(a, b, distance):
    assert solution.edit_distance(a, b) == distance


@hidden
@points(4)
def test_long_strings():
    assert solution.edit_distance("abcd" * 100, "bxda" * 100) == 102
