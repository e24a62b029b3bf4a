from collections import deque


def shortest_path(maze):
    """Return the fewest steps from S to E, or None if E cannot be reached."""
    return 0
