"""Whether cost grows faster than the work."""

import asyncio
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmarks.figures import Figure, Limit, WrongResult, milliseconds
from benchmarks.workloads import PYTHON_TESTS
from testbed.stack import running_stack
from testbed.student import Student, run_with
from testbed.usage import children_of, usage_of

# Ten times the work, with a tenth to spare for noise.
TENFOLD = Limit(11)
FLAT = Limit(1.1)
ROUNDS = 20


def imports(scratch: Path, quick: bool) -> Iterator[Figure]:
    small, large = (3, 30) if quick else (100, 1000)
    for size in (small, large):
        for number in range(size):
            PYTHON_TESTS.write(scratch / f"of-{size}", f"question-{number}")
    with running_stack(PYTHON_TESTS.write(scratch / "questions"), workers=0) as stack:
        few, many, again = (
            milliseconds(stack.site.manage, "import_questions", scratch / name, "--course", name) / 1000
            for name in (f"of-{small}", f"of-{large}", f"of-{large}")
        )
        unchanged = stack.query("SELECT count(*) FROM bank_importreport WHERE outcome = 'unchanged'")
    if unchanged != [(large,)]:
        raise WrongResult(f"Of {large} questions, {unchanged} were found unchanged.")
    yield Figure(f"Import of {large:,} questions, against {small}", many, "s", few, TENFOLD)
    yield Figure(f"Unchanged import of {large:,}, against the first", again, "s", many)


def memory(scratch: Path, quick: bool) -> Iterator[Figure]:
    size = 10 if quick else 500
    with running_stack(PYTHON_TESTS.write(scratch / "questions"), workers=1) as stack:
        students, (worker,) = stack.enrol(size), stack.pids("live")
        readings = []
        for _ in range(ROUNDS):
            run_with(students, _send_all(students))
            stack.wait_until_graded()
            readings.append(_megabytes(worker))
        passed = stack.query("SELECT count(*) FROM submissions_submission WHERE status = 'success'")
        if passed != [(ROUNDS * size,)] or stack.pids("live") != [worker]:
            raise WrongResult(
                f"Of {ROUNDS * size} right answers {passed} passed, or the worker was replaced."
            )
    for part, last in readings[-1].items():
        name = f"{part} after {ROUNDS * size:,} jobs, against {2 * size:,}"
        highest = max(reading[part] for reading in readings)
        yield Figure(name, last, "MB", readings[1][part], FLAT, f"highest {highest:.0f} MB")


async def _send_all(students: Sequence[Student]) -> None:
    async def send_in_turn(group: Sequence[Student]) -> None:
        for student in group:
            await student.send(PYTHON_TESTS.slug, PYTHON_TESTS.answer(), "python")
            student.connections.close()

    await asyncio.gather(send_in_turn(students[::2]), send_in_turn(students[1::2]))


def _megabytes(worker: int) -> dict[str, float]:
    return {
        "Worker": usage_of(worker, descendants=False).megabytes,
        "Its launchers": usage_of(*children_of(worker)).megabytes,
    }
