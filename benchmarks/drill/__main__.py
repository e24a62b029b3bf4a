"""python -m benchmarks.drill [--seed N] [--short] [--no-sweeper]"""

import argparse
import signal
import sys
import time
from dataclasses import dataclass
from functools import partial
from random import Random

from benchmarks.drill import family, ledger
from benchmarks.drill.crowd import Crowd
from benchmarks.drill.faults import Faults, schedule
from benchmarks.drill.ledger import Span, Tally
from benchmarks.drill.rig import Missed, Rig, running_rig
from testbed.usage import arguments_of

DEADLINE_SECONDS = 60
SPARES = 50
SHOWN_PROBLEMS = 5


@dataclass(frozen=True)
class Size:
    students: int
    answers: int
    lease_seconds: int
    outage_seconds: float
    stall_seconds: float
    """It stops waiting when no result has come for this long."""


FULL = Size(students=50, answers=1000, lease_seconds=20, outage_seconds=6, stall_seconds=DEADLINE_SECONDS)
SHORT = Size(students=15, answers=100, lease_seconds=4, outage_seconds=1, stall_seconds=12)


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks.drill", description=sys.modules[__package__].__doc__
    )
    parser.add_argument("--seed", type=int, default=1, help="chooses the schedule (default: %(default)s)")
    parser.add_argument("--short", action="store_true", help="fewer answers and faults, and shorter leases")
    parser.add_argument("--no-sweeper", action="store_true", help="turn the sweeper off, to see it fail")
    options = parser.parse_args()
    size = SHORT if options.short else FULL
    family.adopt_orphans()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with running_rig(size.lease_seconds, sweeper=not options.no_sweeper) as rig:
            counts = _drill(rig, size, options.seed)
    except Missed as miss:
        print(f"The drill is void. {miss}")
        return 2
    finally:
        left_over = _end_left_overs()
    for problems in (counts.lost, counts.twice, counts.wrong, left_over):
        for problem in problems[:SHOWN_PROBLEMS]:
            print(problem)
    print(
        f"acknowledged {counts.acknowledged}, lost {len(counts.lost)}, recorded twice {len(counts.twice)}, "
        f"wrong verdicts {len(counts.wrong)}, processes left over {len(left_over)}"
    )
    return 1 if counts.lost or counts.twice or counts.wrong or left_over else 0


def _drill(rig: Rig, size: Size, seed: int) -> Tally:
    random = Random(seed)
    ledger.watch_results(rig.connect())
    students = rig.stack.enrol(size.students + SPARES)
    crowd = Crowd(students[SPARES:], students[:SPARES], seed, patience=size.lease_seconds)
    plan = [
        (random.uniform(0, size.outage_seconds / 3), each) for each in schedule(random, short=size is SHORT)
    ]
    faults = Faults(rig, crowd, random, size.outage_seconds)
    spans: list[tuple[str, Span]] = []
    rig.until("three workers", lambda: sum(map(rig.is_taking_work, rig.workers())) == 3)
    with crowd.submitting():
        began = time.time()
        for number, (gap, fault) in enumerate(plan, 1):
            rig.wait(gap)
            # The faults are spread over the answers, however fast the machine is.
            rig.within(size.outage_seconds * 2, partial(crowd.has_sent, size.answers * number // len(plan)))
            start, name = time.time(), fault.__name__.replace("_", " ")
            evidence = fault(faults)
            spans.append((name, span := Span(start, time.time())))
            print(f"{span.end - began:5.1f} s  {name}: {evidence}", flush=True)
            if fault is Faults.reimport_changed_question:
                reimport = span
        crowd.stop_at(size.answers)
        deadline = span.end + DEADLINE_SECONDS
        rig.until("every answer to be acknowledged", crowd.is_answered)
        _wait_for_results(rig, deadline, size.stall_seconds)
    # Workers stop first, so that a late second write is seen too.
    rig.site.stop()
    rig.supervisor.stop()
    rows = ledger.read_rows(rig.connect())
    recoveries = [(ledger.recovery(span, crowd.posts, rows), name) for name, span in spans]
    if never := [name for seconds, name in recoveries if seconds is None]:
        print(f"It never recovered from: {never[0]}")
    else:
        print("Longest recovery: {:.1f} s, after: {}".format(*max(recoveries)))
    return ledger.tally(crowd.posts, rows, reimport, deadline)


def _wait_for_results(rig: Rig, deadline: float, stall_seconds: float) -> None:
    def waiting() -> int:
        return int(rig.query("SELECT count(*) FROM submissions_submission WHERE state <> 'done'")[0][0])

    while (count := waiting()) and (left := deadline - time.time()) > 0:
        if not rig.within(min(left, stall_seconds), lambda: waiting() < count):
            return


def _end_left_overs() -> list[str]:
    """Whatever still runs five seconds after the site has stopped."""
    deadline = time.monotonic() + 5
    while (alive := family.descendants()) and time.monotonic() < deadline:
        time.sleep(0.1)
    found = [f"Process {pid} was left over: {' '.join(arguments_of(pid))[:200]}" for pid in alive]
    family.send(signal.SIGKILL, alive)
    return found


if __name__ == "__main__":
    sys.exit(main())
