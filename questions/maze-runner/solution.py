from collections import deque


def shortest_path(maze):
    squares = {(row, column): mark for row, line in enumerate(maze) for column, mark in enumerate(line)}
    start = next(square for square, mark in squares.items() if mark == "S")
    steps = {start: 0}
    waiting = deque([start])
    while waiting:
        row, column = here = waiting.popleft()
        if squares[here] == "E":
            return steps[here]
        for there in (row - 1, column), (row + 1, column), (row, column - 1), (row, column + 1):
            if squares.get(there, "#") != "#" and there not in steps:
                steps[there] = steps[here] + 1
                waiting.append(there)
    return None
