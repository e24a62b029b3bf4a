import io
import re

import pytest

import solution
from truemark import hidden


@pytest.fixture
def answer_to(monkeypatch, capsys):
    """The last line that main() prints for the typed lines, without any prompts before it."""

    def run(*typed):
        monkeypatch.setattr("sys.stdin", io.StringIO("".join(f"{line}\n" for line in typed)))
        solution.main()
        last_line = capsys.readouterr().out.strip().split("\n")[-1]
        return re.sub(r".*(?=Average|No readings)", "", last_line)

    return run


def test_two_readings(answer_to):
    assert answer_to(2, 5, "done") == "Average: 3.5"


def test_faulty_readings_are_left_out_but_dry_days_count(answer_to):
    assert answer_to(4, -1, 0, 3.5, "done") == "Average: 2.5"


def test_one_decimal_place(answer_to):
    assert answer_to(1, 2, 2, "done") == "Average: 1.7"


def test_no_readings(answer_to):
    assert answer_to("done") == "No readings"


@hidden
def test_only_faulty_readings(answer_to):
    assert answer_to(-3, -0.5, "done") == "No readings"


@hidden
def test_only_dry_days(answer_to):
    assert answer_to(0, 0, "done") == "Average: 0.0"


@hidden
def test_stops_at_done(answer_to):
    assert answer_to(6, "done", 100, "done") == "Average: 6.0"
