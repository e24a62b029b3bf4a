"""Questions made in memory, for tests of the grader."""

from textwrap import dedent

from grading.question.model import Question


def python_question(tests, entry_point="f", files=None, **fields):
    own = {"tests.py": dedent(tests).encode(), "starter.py": b"", "solution.py": b""}
    support = {name: text.encode() for name, text in (files or {}).items()}
    return Question("sample", "Sample", "python", entry_point, "", {**own, **support}, **fields)
