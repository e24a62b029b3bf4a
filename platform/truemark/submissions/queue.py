"""Tells workers, through RQ, which rows to look at. Losing Redis delays work and loses none."""

import logging
from collections.abc import Iterable
from functools import cache

from django.apps import apps
from django.conf import settings
from redis import Redis, RedisError
from rq import Queue
from rq.serializers import JSONSerializer

from truemark.submissions.leases import LeasedJob, Priority

logger = logging.getLogger(__name__)

JOB_FUNCTION = "truemark.submissions.worker.run_job"
REDIS_TIMEOUT_SECONDS = 2


def redis_client() -> Redis:
    """Shared by the process. It gives up quickly, so that a page never hangs on Redis."""
    return _client(settings.REDIS_URL)


@cache
def _client(url: str) -> Redis:
    return Redis.from_url(
        url, socket_connect_timeout=REDIS_TIMEOUT_SECONDS, socket_timeout=REDIS_TIMEOUT_SECONDS
    )


def rq_queue(priority: Priority, client: Redis | None = None) -> Queue:
    return Queue(priority.value, connection=client or redis_client(), serializer=JSONSerializer)


def job_models() -> list[type[LeasedJob]]:
    return [model for model in apps.get_models() if issubclass(model, LeasedJob)]


def job_id(model: type[LeasedJob], pk: int) -> str:
    return f"{model._meta.db_table}-{pk}"


def enqueue(job: LeasedJob) -> None:
    """Call it after the row is committed."""
    try:
        _push(type(job), [job.pk])
    except RedisError as error:
        logger.warning("%s is saved and will be queued when Redis is back: %s", job, error)


def sweep() -> int:
    """Queue every row that waits or has lapsed and is in no queue. Returns how many."""
    count = 0
    for model in job_models():
        # Newest first, each pushed to the front: what was lost has waited longest.
        claimable = list(model.claimable().order_by("-pk").values_list("pk", flat=True))
        if claimable:
            queued = set(rq_queue(model.priority).get_job_ids())
            missing = [pk for pk in claimable if job_id(model, pk) not in queued]
            _push(model, missing, at_front=True)
            count += len(missing)
    return count


def _push(model: type[LeasedJob], pks: Iterable[int], *, at_front: bool = False) -> None:
    # RQ neither times a job nor keeps its result: the lease and the row do.
    jobs = [
        Queue.prepare_data(
            JOB_FUNCTION,
            args=(model._meta.label_lower, pk),
            job_id=job_id(model, pk),
            timeout=-1,
            result_ttl=0,
            failure_ttl=60,
            at_front=at_front,
        )
        for pk in pks
    ]
    if jobs:
        rq_queue(model.priority).enqueue_many(jobs)
