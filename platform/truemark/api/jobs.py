"""Takes in the executor's requests, and waits for their answers."""

import json
import threading
import time
from datetime import timedelta
from functools import partial

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from truemark.accounts.models import User
from truemark.api.errors import Refusal
from truemark.api.models import ExecutorJob
from truemark.submissions.leases import State
from truemark.submissions.queue import enqueue

KEPT_HOURS = 24
MAX_WAIT_SECONDS = 20

# Apart from the half that waits for students' results, so a quarter is always left for pages.
_waiting_room = threading.BoundedSemaphore(max(1, settings.TRUEMARK_WEB_THREADS // 4))


def check_room(user: User) -> None:
    most = settings.TRUEMARK_API_IN_FLIGHT
    if user.executor_jobs.exclude(state=State.DONE).count() >= most:
        message = f"You have {most} unfinished requests, which is the limit. Wait for one to be answered."
        raise Refusal(429, message, retry_after=1)


def accept(user: User, language: str, request: object) -> ExecutorJob:
    _expired().only("pk").delete()
    with transaction.atomic():
        # One caller's requests take turns here, so that they cannot pass the limit together.
        User.objects.select_for_update(no_key=True).get(pk=user.pk)
        check_room(user)
        job = user.executor_jobs.create(language=language, request=json.dumps(request))
        transaction.on_commit(partial(enqueue, job))
    return job


def jobs_of(user: User) -> QuerySet[ExecutorJob]:
    return user.executor_jobs.exclude(pk__in=_expired()).defer("request")


def wait_for(job: ExecutorJob, seconds: float) -> None:
    """Refreshes `job` in place. With the waiting room full, it does not wait."""
    if job.is_done or not seconds or not _waiting_room.acquire(blocking=False):
        return
    try:
        started = time.monotonic()
        while not job.is_done and (waited := time.monotonic() - started) < seconds:
            # The pause grows with the wait: a quick answer is seen at once, and a slow one costs few queries.
            time.sleep(min(0.005 + waited / 10, 0.25))
            job.refresh_from_db(fields=["state", "answer", "is_our_fault"])
    finally:
        _waiting_room.release()


def _expired() -> QuerySet[ExecutorJob]:
    return ExecutorJob.objects.filter(finished_at__lt=timezone.now() - timedelta(hours=KEPT_HOURS))
