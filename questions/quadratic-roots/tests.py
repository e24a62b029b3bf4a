import pytest

import solution

hidden = pytest.mark.hidden


@pytest.mark.parametrize(
    "a, b, c, expected",
    [
        pytest.param(1, -3, 2, [1, 2], id="two roots"),
        pytest.param(1, 2, 1, [-1], id="one root"),
        pytest.param(1, 0, 1, [], id="no real root"),
        pytest.param(2, 1, -6, [-2, 1.5], id="a is not 1"),
        pytest.param(-1, 0, 4, [-2, 2], id="a is negative", marks=[hidden, pytest.mark.points(2)]),
        pytest.param(1, -1, -1, [-0.6180339887, 1.6180339887], id="irrational roots", marks=hidden),
        pytest.param(4, -4, 1, [0.5], id="one root that is a fraction", marks=hidden),
        pytest.param(3, 6, 0, [-2, 0], id="zero is a root", marks=hidden),
    ],
)
def test_roots(a, b, c, expected):
    assert solution.roots(a, b, c) == pytest.approx(expected)


def test_a_must_not_be_zero():
    with pytest.raises(ValueError):
        solution.roots(0, 2, 1)
