from pathlib import Path

import solution
from truemark import hidden, points


def test_the_example():
    text = "The cat saw the dog. The dog ran!"
    assert solution.most_common(text, 3) == [("the", 3), ("dog", 2), ("cat", 1)]


def test_ties_are_in_alphabetical_order():
    assert solution.most_common("pear fig apple fig pear apple", 2) == [("apple", 2), ("fig", 2)]


def test_fewer_words_than_asked_for():
    assert solution.most_common("echo Echo ECHO", 5) == [("echo", 3)]


def test_no_words():
    assert solution.most_common("... 42 ...", 3) == []


@points(2)
def test_a_short_story():
    story = Path("story.txt").read_text(encoding="utf-8")
    assert solution.most_common(story, 4) == [("the", 14), ("and", 5), ("robot", 5), ("ships", 4)]


@hidden
@points(2)
def test_anything_but_a_letter_separates_words():
    assert solution.most_common("up-to_up2date\nup", 9) == [("up", 3), ("date", 1), ("to", 1)]


@hidden
def test_asking_for_none():
    assert solution.most_common("some words", 0) == []
