"""Lets a page learn of a result the moment that it is saved."""

import threading
import time
from contextlib import suppress

from django.conf import settings
from redis import RedisError
from redis.client import PubSub

from truemark.submissions.leases import LeasedJob, State
from truemark.submissions.queue import REDIS_TIMEOUT_SECONDS, job_id, redis_client

MAX_WAIT_SECONDS = 20.0

_waiting_room = threading.BoundedSemaphore(settings.TRUEMARK_WEB_THREADS // 2)


def announce_result(job: LeasedJob) -> None:
    with suppress(RedisError):
        redis_client().publish(_channel(job), "done")


def wait_for_result(job: LeasedJob, timeout: float = 10.0) -> bool:
    """Whether `job`, which is refreshed in place, is done.

    It does not wait when Redis is down or half of the process's threads wait already,
    so a caller that polls must pause between calls.
    """
    if job.is_done:
        return True
    if timeout > 0 and _waiting_room.acquire(blocking=False):
        try:
            with suppress(RedisError), redis_client().pubsub() as listener:
                _listen(listener, job, min(timeout, MAX_WAIT_SECONDS))
        finally:
            _waiting_room.release()
    job.refresh_from_db()
    return job.is_done


def place_in_queue(job: LeasedJob) -> int:
    """1 for the next to be taken; 0 once a worker has it."""
    if job.state != State.QUEUED:
        return 0
    return type(job).claimable().filter(pk__lt=job.pk).count() + 1


def _listen(listener: PubSub, job: LeasedJob, timeout: float) -> None:
    deadline = time.monotonic() + timeout
    listener.subscribe(_channel(job))
    # Look at the row only after Redis confirms, or a result could slip between the two.
    if listener.get_message(timeout=min(timeout, REDIS_TIMEOUT_SECONDS)) is None:
        return
    if not type(job)._default_manager.filter(pk=job.pk, state=State.DONE).exists():
        listener.get_message(timeout=max(0.0, deadline - time.monotonic()))


def _channel(job: LeasedJob) -> str:
    return f"truemark:done:{job_id(type(job), job.pk)}"
