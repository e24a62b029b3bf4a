"""One try at one row, from claim to result."""

import logging
import time
import traceback

from django.db import close_old_connections

from grading.grader import Grader
from truemark.submissions.leases import MAX_TRIES, LeasedJob, TryAgain
from truemark.submissions.queue import enqueue_next
from truemark.submissions.results import announce_result

logger = logging.getLogger(__name__)

# A worker stuck for this long stops renewing, so that another gets the row.
MAX_TRY_SECONDS = 15 * 60


class Processor:
    def __init__(self, grader: Grader) -> None:
        self._grader = grader
        self._held: tuple[LeasedJob, float] | None = None

    def process(self, model: type[LeasedJob], pk: int) -> None:
        job = model.claim(pk)
        if job is None:
            return
        self._held = (job, time.monotonic() + MAX_TRY_SECONDS)
        try:
            if job.tries > MAX_TRIES:
                self._give_up(job, f"Its worker died or lost touch on the last of {MAX_TRIES} tries.")
            else:
                self._save(job, job.perform(self._grader))
        except TryAgain as fault:
            self._retry_or_give_up(job, str(fault))
        except Exception:
            why = traceback.format_exc()
            close_old_connections()
            self._retry_or_give_up(job, why)
        finally:
            self._held = None

    def renew_lease(self) -> None:
        """Called from another thread, well within each lease."""
        if held := self._held:
            job, deadline = held
            if time.monotonic() < deadline:
                job.renew()

    def _retry_or_give_up(self, job: LeasedJob, why: str) -> None:
        if job.tries >= MAX_TRIES:
            self._give_up(job, why)
        else:
            logger.warning("%s failed on try %d and will be tried again: %s", job, job.tries, why)
            # Left for the sweeper, whose pause lets a passing fault pass.
            job.release()

    def _give_up(self, job: LeasedJob, why: str) -> None:
        logger.error("%s is set aside: %s", job, why)
        self._save(job, job.given_up(why))

    def _save(self, job: LeasedJob, result: dict[str, object]) -> None:
        if job.finish(result):
            announce_result(job)
            enqueue_next(job)
        else:
            logger.warning("%s has passed to another worker, so this result is dropped.", job)
