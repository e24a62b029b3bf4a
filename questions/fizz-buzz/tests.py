import pytest

import solution
from truemark import hidden, points


@pytest.fixture
def printed_by(capsys):
    def run(n):
        solution.fizz_buzz(n)
        return [line.rstrip() for line in capsys.readouterr().out.splitlines()]

    return run


def test_starts_at_1_and_includes_n(printed_by):
    assert printed_by(2) == ["1", "2"]


def test_fizz_and_buzz(printed_by):
    assert printed_by(6) == ["1", "2", "Fizz", "4", "Buzz", "Fizz"]


def test_15_is_fizzbuzz(printed_by):
    assert printed_by(16)[13:] == ["14", "FizzBuzz", "16"]


def test_zero_prints_nothing(printed_by):
    assert printed_by(0) == []


@hidden
@points(2)
def test_up_to_100(printed_by):
    expected = ["Fizz" * (n % 3 == 0) + "Buzz" * (n % 5 == 0) or str(n) for n in range(1, 101)]
    assert printed_by(100) == expected
