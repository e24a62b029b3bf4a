from math import sqrt


def roots(a, b, c):
    """Return the real solutions of a*x**2 + b*x + c = 0, smallest first."""
    pass
