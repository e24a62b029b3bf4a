"""When a waiting page should ask for its result again. In a rush, asking competes with grading."""

import time
from functools import lru_cache

from redis import RedisError
from rq import Worker

from truemark.submissions.leases import Priority
from truemark.submissions.queue import rq_queue

# About what a busy worker takes for the quickest job, so that a page seldom sleeps through its result.
SECONDS_PER_JOB = 0.04
SHORTEST_PAUSE = 0.25
LONGEST_PAUSE = 10.0
# Slower jobs show in the time already waited.
SHARE_OF_WAIT = 0.1
MOST_SLOWDOWN = 2
RECOUNT_SECONDS = 10


def pause_before_asking(place: int, waited: float, workers: int, pace: float | None = None) -> float:
    """In seconds. 0 near the front of the queue, where the server holds the request instead.

    `pace` is the time that has lately passed between one result and the next.
    """
    until_turn = place * SECONDS_PER_JOB / max(workers, 1)
    if until_turn < SHORTEST_PAUSE:
        return 0
    if pace is not None:
        # Bounded, since the pace of a quiet hour says little about the rush that ends it.
        until_turn = min(max(until_turn, place * pace), until_turn * MOST_SLOWDOWN) + SHORTEST_PAUSE
    return min(max(until_turn, waited * SHARE_OF_WAIT), LONGEST_PAUSE)


def worker_count() -> int:
    return _count_workers(int(time.monotonic() // RECOUNT_SECONDS))


@lru_cache(maxsize=1)
def _count_workers(period: int) -> int:
    try:
        return Worker.count(queue=rq_queue(Priority.LIVE))
    except RedisError:
        return 0
