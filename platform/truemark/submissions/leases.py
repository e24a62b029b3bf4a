"""Work whose row, not its queue entry, is the truth.

A worker claims a row with a conditional UPDATE and gets a token. It renews the lease while it works,
and only the token's holder may write the result. So a row may be queued any number of times, or lost
from the queue, and still gets exactly one result. Leases go by the database's clock, on which all
machines agree.
"""

from datetime import timedelta
from typing import TYPE_CHECKING, Any, ClassVar, Self
from uuid import UUID, uuid4

from django.db import models
from django.db.models import F, Q, QuerySet
from django.db.models.functions import Now
from django.utils import timezone

if TYPE_CHECKING:
    from grading.grader import Grader

LEASE = timedelta(seconds=20)
MAX_TRIES = 3


class State(models.TextChoices):
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"


class Priority(models.TextChoices):
    """The names of the queues, in the order in which workers empty them."""

    LIVE = "live"
    API = "api"
    BACKGROUND = "background"


class TryAgain(Exception):
    """A fault of ours that may pass. Its text is for staff."""


class LeasedJob(models.Model):
    """Subclass it and write `perform` and `given_up`: workers and the sweeper find every subclass."""

    priority: ClassVar[Priority] = Priority.BACKGROUND

    state = models.CharField(max_length=16, choices=State.choices, default=State.QUEUED)
    tries = models.PositiveSmallIntegerField(default=0)
    lease_token = models.UUIDField(null=True, editable=False)
    lease_expires_at = models.DateTimeField(null=True, editable=False)
    finished_at = models.DateTimeField(null=True, editable=False)

    class Meta:
        abstract = True
        indexes = [models.Index(fields=["id"], condition=~Q(state="done"), name="%(class)s_open")]

    def perform(self, grader: "Grader") -> dict[str, Any]:
        """Do the work and return the fields to save. Any exception leads to another try."""
        raise NotImplementedError

    def given_up(self, why: str) -> dict[str, Any]:
        """The fields to save when every try has failed."""
        raise NotImplementedError

    @property
    def is_done(self) -> bool:
        return self.state == State.DONE

    @classmethod
    def claimable(cls) -> QuerySet[Self]:
        """Rows that wait, or whose worker has gone quiet."""
        open_rows = cls._default_manager.exclude(state=State.DONE)
        return open_rows.filter(Q(state=State.QUEUED) | Q(lease_expires_at__lt=Now()))

    @classmethod
    def claim(cls, pk: int) -> Self | None:
        """The row with a fresh lease, or None if it is done or another worker has it."""
        token = uuid4()
        lease = {"lease_token": token, "lease_expires_at": Now() + LEASE}
        if not cls.claimable().filter(pk=pk).update(state=State.RUNNING, tries=F("tries") + 1, **lease):
            return None
        return cls._held_with(pk, token).first()

    def renew(self) -> bool:
        return self._update_if_held(lease_expires_at=Now() + LEASE)

    def release(self) -> bool:
        return self._update_if_held(state=State.QUEUED, lease_token=None, lease_expires_at=None)

    def finish(self, result: dict[str, Any]) -> bool:
        """Save the result, unless the lease has passed to another worker."""
        return self._update_if_held(
            state=State.DONE, finished_at=timezone.now(), lease_token=None, lease_expires_at=None, **result
        )

    def _update_if_held(self, **fields: Any) -> bool:
        return self.lease_token is not None and bool(
            self._held_with(self.pk, self.lease_token).update(**fields)
        )

    @classmethod
    def _held_with(cls, pk: int, token: UUID) -> QuerySet[Self]:
        return cls._default_manager.filter(pk=pk, lease_token=token)
