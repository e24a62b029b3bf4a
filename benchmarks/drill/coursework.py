"""Two questions, and answers whose verdict is known for each version of them."""

from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import NamedTuple

FUNCTION, PROGRAM = "scale", "scale-input"
# What each version of FUNCTION multiplies by. PROGRAM stays at the first.
FACTORS = {1: 2, 2: 3}

_TESTS = "import solution\n" + "".join(
    f"\ndef test_{n}():\n    assert solution.scale({n}) == {n} * FACTOR\n" for n in range(4)
)


class Result(NamedTuple):
    status: str
    reason: str
    score: float | None


@dataclass(frozen=True)
class Answer:
    serial: int
    question: str
    factor: int | None
    """None for one that does not compile."""
    slow_seconds: int = 0

    @property
    def pause(self) -> str:
        """The argument of a slow answer's `sleep`, by which the drill finds its run among the processes."""
        return f"{self.slow_seconds}.0{self.serial:07}"

    @property
    def source(self) -> str:
        lines = [f"SERIAL = {self.serial}", "def scale(n):", f"    return n * {self.factor or ''}"]
        if self.slow_seconds:
            lines += ["import subprocess", f"subprocess.run(['sleep', '{self.pause}'], check=True)"]
        if self.question == PROGRAM:
            lines.append("print(scale(int(input())))")
        return "\n".join(lines) + "\n"

    def result_on(self, version: int) -> Result:
        if self.factor is None:
            return Result("error", "compile_error", 0)
        if self.factor == FACTORS[version]:
            return Result("success", "", 1)
        # Any factor is right for zero: one test of four, or one case of two.
        return Result("failed", "", 0.25 if self.question == FUNCTION else 0.5)


def any_answer(serial: int, random: Random) -> Answer:
    return Answer(serial, random.choice([FUNCTION, PROGRAM]), random.choice([2, 2, 2, 3, 3, 5, None]))


def write_questions(folder: Path, version: int) -> None:
    files = {
        f"{FUNCTION}/index.md": _statement(FUNCTION, "type: code\nentry_point: scale"),
        f"{FUNCTION}/starter.py": "def scale(n):\n    pass\n",
        f"{FUNCTION}/solution.py": Answer(0, FUNCTION, FACTORS[version]).source,
        f"{FUNCTION}/tests.py": _TESTS.replace("FACTOR", str(FACTORS[version])),
        f"{PROGRAM}/index.md": _statement(PROGRAM, "type: io"),
        f"{PROGRAM}/solution.py": Answer(0, PROGRAM, FACTORS[1]).source,
    }
    for name, number in (("sample1", 0), ("seven", 7)):
        files[f"{PROGRAM}/tests/{name}.in"] = f"{number}\n"
        files[f"{PROGRAM}/tests/{name}.out"] = f"{number * FACTORS[1]}\n"
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def _statement(slug: str, kind: str) -> str:
    return f"---\nid: {slug}\ntitle: {slug}\n{kind}\nlanguage: python\ntime_limit: 10\n---\n\nScale it.\n"
