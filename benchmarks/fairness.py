"""How long other students wait while one student, an API caller, or both keep the workers busy."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Iterator, Sequence
from itertools import cycle
from pathlib import Path
from statistics import median

from benchmarks.figures import Figure, Limit, WrongResult
from benchmarks.rush import warm_up
from benchmarks.workloads import PYTHON_TESTS, python_inputs
from testbed.connection import Connections
from testbed.stack import running_stack
from testbed.student import Student, run_with

API_BATCH = 20
PAUSE_SECONDS = 0.1
# Half of one loop's time limit: nobody has sat one out.
LIMIT = Limit(1000, on_ratio=False)

# The time limit ends it long before its own bound does.
_LOOP = """\
import time

def sum_of_squares(numbers):
    end = time.monotonic() + 30
    while time.monotonic() < end:
        pass
"""

_Load = Callable[[], Awaitable[None]]


def fairness(scratch: Path, quick: bool) -> Iterator[Figure]:
    loops = 2 if quick else 4
    with running_stack(PYTHON_TESTS.write(scratch / "questions")) as stack:
        warm_up(stack, PYTHON_TESTS)
        looper, *others = stack.enrol(31)
        token = stack.api_token()

        def waits_beside(*loads: _Load) -> tuple[list[float], float]:
            return run_with([looper, *others], _waits(others, loads))

        looping: _Load = lambda: _endless_loops(looper, loops)  # noqa: E731
        calling: _Load = lambda: _api_batch(stack.site.url, token)  # noqa: E731
        idle, _ = waits_beside(lambda: asyncio.sleep(2))
        for name, loads in {
            f"{loops} endless loops": [looping],
            f"{API_BATCH} API requests": [calling],
            "both": [looping, calling],
        }.items():
            waits, seconds = waits_beside(*loads)
            notes = f"median of {len(waits)}: {median(waits):.0f} ms; the load lasted {seconds:.1f} s"
            yield Figure(f"Longest wait beside {name}", max(waits), "ms", max(idle), LIMIT, notes)


async def _waits(students: Sequence[Student], loads: Sequence[_Load]) -> tuple[list[float], float]:
    """The waits in milliseconds of students who submit in turn while the loads last, and how long that was."""
    started, waits = time.perf_counter(), []
    busy = asyncio.gather(*(load() for load in loads))
    for student in cycle(students):
        await asyncio.sleep(PAUSE_SECONDS)
        result = await student.submit(PYTHON_TESTS.slug, PYTHON_TESTS.answer(), "python")
        if "Score 100%" not in result.html:
            raise WrongResult(f"A right answer was shown:\n{result.html}")
        waits.append(result.seconds * 1000)
        if busy.done():
            break
    await busy
    return waits, time.perf_counter() - started


async def _endless_loops(student: Student, count: int) -> None:
    sent = [
        await student.send(PYTHON_TESTS.slug, f"{_LOOP}# {number}\n", "python") for number in range(count)
    ]
    for answer in sent:
        if "time" not in (html := (await student.follow(answer))["html"]).lower():
            raise WrongResult(f"An endless loop was shown:\n{html}")


async def _api_batch(url: str, token: str) -> None:
    workload, api = python_inputs(30), Connections(url, {"Authorization": f"Bearer {token}"})
    cases = {"inputs": list(workload.cases), "outputs": list(workload.cases.values())}
    requests = [{"tid": str(number), "code": workload.answer(), **cases} for number in range(API_BATCH)]
    try:
        for answer in [await api.post_json("/api/v1/execute-io/python?wait=0", each) for each in requests]:
            while "url" in answer:
                answer = await api.get(f"{answer['url'].removeprefix(url)}?wait=10")
            if answer["status"] != "success":
                raise WrongResult(f"The API answered {answer}")
    finally:
        api.close()
