"""The record of everything that changes a grade. Save an entry in the transaction that makes the change."""

from truemark.accounts.models import User
from truemark.courses.models import AuditEntry, Membership


def entry(
    actor: Membership,
    action: str,
    subject: str = "",
    *,
    student: User | None = None,
    before: object = "",
    after: object = "",
    reason: str = "",
) -> AuditEntry:
    """Unsaved, for `bulk_create`. Every text is for a person to read, such as "Override", "Lab 1", "7", "9"."""
    return AuditEntry(
        course=actor.course,
        actor=actor.user,
        student=student,
        action=action,
        subject=subject,
        before=str(before),
        after=str(after),
        reason=reason,
    )
