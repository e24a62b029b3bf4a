"""Large mazes, from the top left corner to the bottom right."""


def open_field(size):
    return ["S" + "." * (size - 1), *["." * size] * (size - 2), "." * (size - 1) + "E"]


def zigzag(bends, width):
    """One corridor that crosses the whole width 2 * bends + 1 times."""
    floor, wall = "." * width, "#" * (width - 1)
    rows = [floor, wall + ".", floor, "." + wall] * bends
    return ["S" + floor[1:], *rows[1:], floor[1:] + "E"]
