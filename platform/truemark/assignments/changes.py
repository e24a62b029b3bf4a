"""Every change that staff make to an assignment, each with its entry in the audit log."""

from collections.abc import Mapping, Sequence
from typing import Any

from django.db import transaction

from truemark.assignments.models import Assignment, Extension, Item, Start
from truemark.assignments.wording import counted, rules_in_words, when
from truemark.bank.models import Question
from truemark.courses.audit import entry
from truemark.courses.models import AuditEntry, Membership
from truemark.courses.templatetags.scores import points


def rules_of(assignment: Assignment) -> list[str]:
    reveal = ["Hidden tests are shown once it has closed for every student."]
    return rules_in_words(assignment.terms) + (reveal if assignment.reveals_hidden_tests else [])


def extension_in_words(extension: Extension) -> str:
    zone = extension.assignment.terms.zone
    parts = [
        extension.due_at and f"due {when(extension.due_at, zone)}",
        extension.closes_at and f"closes {when(extension.closes_at, zone)}",
        extension.extra_attempts and counted(extension.extra_attempts, "more attempt"),
        extension.extra_minutes and counted(extension.extra_minutes, "more minute"),
    ]
    return "; ".join(str(part) for part in parts if part)


@transaction.atomic
def save_assignment(
    actor: Membership, assignment: Assignment, items: Sequence[tuple[Question, float]]
) -> None:
    before = _facts(Assignment.objects.get(pk=assignment.pk)) if assignment.pk else []
    assignment.save()
    assignment.items.all().delete()
    Item.objects.bulk_create(
        Item(assignment=assignment, question=question, position=position, points=worth)
        for position, (question, worth) in enumerate(items)
    )
    after = _facts(assignment)
    if after != before:
        entry(
            actor,
            "Assignment changed" if before else "Assignment created",
            assignment.title,
            before=" ".join(fact for fact in before if fact not in after),
            after=" ".join(fact for fact in after if fact not in before),
        ).save()


@transaction.atomic
def delete_assignment(actor: Membership, assignment: Assignment) -> None:
    entry(actor, "Assignment deleted", assignment.title, before=" ".join(_facts(assignment))).save()
    assignment.delete()


@transaction.atomic
def extend(
    actor: Membership, assignment: Assignment, students: Sequence[Membership], grant: Mapping[str, Any]
) -> None:
    """Replaces any extension that the students have."""
    Assignment.objects.select_for_update(no_key=True).get(pk=assignment.pk)
    replaced = assignment.extensions.filter(user__in=[student.user_id for student in students])
    before = {extension.user_id: extension_in_words(extension) for extension in replaced}
    replaced.delete()
    extensions = Extension.objects.bulk_create(
        Extension(assignment=assignment, user=student.user, **grant) for student in students
    )
    AuditEntry.objects.bulk_create(
        entry(
            actor,
            "Extension",
            assignment.title,
            student=extension.user,
            before=before.get(extension.user_id, ""),
            after=extension_in_words(extension),
            reason=extension.reason,
        )
        for extension in extensions
    )


@transaction.atomic
def remove_extension(actor: Membership, extension: Extension) -> None:
    title, before = extension.assignment.title, extension_in_words(extension)
    entry(actor, "Extension removed", title, student=extension.user, before=before).save()
    extension.delete()


@transaction.atomic
def reset_clock(actor: Membership, start: Start) -> None:
    title, before = start.assignment.title, f"started {when(start.at, start.assignment.terms.zone)}"
    entry(actor, "Clock reset", title, student=start.user, before=before, after="not started").save()
    start.delete()


def _facts(assignment: Assignment) -> list[str]:
    items = assignment.items.values_list("question__slug", "points")
    questions = ", ".join(f"{slug} ({points(worth)})" for slug, worth in items)
    return [
        f"Title: {assignment.title}.",
        f"Questions and points: {questions or 'none'}.",
        *rules_of(assignment),
        f"Penalty: {assignment.penalty_percent_per_day:g}% a day, {assignment.most_penalty_percent:g}% at most.",
        f"Late days: {assignment.most_late_days}.",
        *([f"Instructions: {assignment.instructions}"] if assignment.instructions else []),
    ]
