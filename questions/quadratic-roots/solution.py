from math import sqrt


def roots(a, b, c):
    if a == 0:
        raise ValueError("a must not be 0")
    discriminant = b * b - 4 * a * c
    if discriminant < 0:
        return []
    if discriminant == 0:
        return [-b / (2 * a)]
    return sorted((-b + sign * sqrt(discriminant)) / (2 * a) for sign in (-1, 1))
