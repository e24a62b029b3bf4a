import mazes
import solution
from truemark import hidden, points


def test_the_exit_is_next_door():
    assert solution.shortest_path(["SE"]) == 1


def test_the_example():
    assert solution.shortest_path(["S#..E", ".#.#.", "....."]) == 8


def test_the_shorter_of_two_routes():
    assert solution.shortest_path([".....", ".###.", "E..S."]) == 3


def test_no_way_out():
    assert solution.shortest_path(["S.#.", "..#E"]) is None


def test_no_diagonal_steps():
    assert solution.shortest_path(["S#", "#E"]) is None


@hidden
def test_edges_do_not_wrap_round():
    assert solution.shortest_path(["S#E"]) is None
    assert solution.shortest_path(["S", "#", "E"]) is None


@hidden
@points(2)
def test_a_wide_open_field():
    assert solution.shortest_path(mazes.open_field(150)) == 298


@hidden
@points(2)
def test_a_long_corridor():
    assert solution.shortest_path(mazes.zigzag(bends=30, width=100)) == 61 * 99 + 120
