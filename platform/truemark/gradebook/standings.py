"""Every student's marks, without scoring every student each time.

Marks are stored under a fingerprint of all that `grade_course` was given, and of its code. Each reading works the
fingerprints out afresh and scores whoever no longer matches, so nothing that changes a grade has to announce itself.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache
from hashlib import sha256
from inspect import getsource
from typing import Any

from django.db import connection
from django.db.models import BigIntegerField, Func, Sum

from truemark.assignments import schedule, scoring, terms
from truemark.courses.models import Course, Membership
from truemark.gradebook import grades, summary
from truemark.gradebook.grades import ATTEMPT_FIELDS, Part, Rules, attempts_of, belongs_to
from truemark.gradebook.models import Standing
from truemark.gradebook.summary import Marks


class _AttemptHash(Func):
    """Of one attempt. Its 40 bits leave room to add up millions in a 64-bit integer."""

    # A row's hash is linear in its fields. Without the second, two scores could swap and leave the sum as it was.
    template = "(hashint8extended(hash_record_extended(ROW(%(expressions)s), 0), 0) >> 24)"
    output_field = BigIntegerField()

    def __init__(self) -> None:
        super().__init__(*ATTEMPT_FIELDS)

    def as_sqlite(self, compiler: Any, connection: Any, **context: Any) -> Any:
        return self.as_sql(compiler, connection, template="attempt_hash(%(expressions)s)")


def _hash_in_python(*values: object) -> int:
    return int.from_bytes(sha256(repr(values).encode()).digest()[:5])


def standings_of(course: Course, members: Sequence[Membership], parts: Sequence[Part]) -> dict[int, Marks]:
    """By user id. The same as `Marks.of` each grade from `grades_of`."""
    rules = Rules(course, members, parts)
    fingerprint = _fingerprinter(rules)
    if connection.vendor == "sqlite":
        connection.ensure_connection()
        connection.connection.create_function("attempt_hash", -1, _hash_in_python, deterministic=True)
    sums = dict(attempts_of(members, parts).values_list("user").annotate(sum=Sum(_AttemptHash())))
    rows = Standing.objects.filter(belongs_to(members), course=course)
    stored = {
        (user_id, key): packed for user_id, key, packed in rows.values_list("user", "fingerprint", "marks")
    }
    found, stale = {}, []
    for member in members:
        packed = stored.get((member.user_id, fingerprint(member, sums.get(member.user_id, 0))))
        if packed is None:
            stale.append(member)
        else:
            found[member.user_id] = Marks(bytes(packed))
    return found | _score_and_store(course, stale, rules, fingerprint) if stale else found


def _score_and_store(
    course: Course, members: Sequence[Membership], rules: Rules, fingerprint: Callable[[Membership, int], str]
) -> dict[int, Marks]:
    # Hashed again from the very rows that are scored: work may have been graded since the sums were read.
    attempts = attempts_of(members, rules.parts).annotate(hash=_AttemptHash())
    sums: Counter[int] = Counter()
    rows = []
    for row in attempts.values_list(*ATTEMPT_FIELDS, "hash"):
        sums[row[0]] += row[-1]
        rows.append(row[:-1])
    common = [part.terms for part in rules.parts]
    fresh = {user_id: Marks.of(grade, common) for user_id, grade in rules.grades(members, rows).items()}
    Standing.objects.bulk_create(
        [
            Standing(
                course=course,
                user_id=member.user_id,
                fingerprint=fingerprint(member, sums[member.user_id]),
                marks=fresh[member.user_id].packed,
            )
            # In one order, so that two readers cannot deadlock.
            for member in sorted(members, key=lambda member: member.user_id)
        ],
        update_conflicts=True,
        unique_fields=["course", "user"],
        update_fields=["fingerprint", "marks"],
    )
    return fresh


def common_fingerprint(late_days: int, parts: Sequence[Part]) -> str:
    """Of what bears on every student."""
    common = [part.terms for part in parts]
    layout = [
        (part.id, part.is_in_total, [(question.pk, worth) for question, worth in part.questions])
        for part in parts
    ]
    return sha256(repr((_code(), late_days, common, layout)).encode()).hexdigest()


def _fingerprinter(rules: Rules) -> Callable[[Membership, int], str]:
    everyones = common_fingerprint(rules.late_days, rules.parts)

    def fingerprint(member: Membership, attempts_sum: int) -> str:
        own = rules.schedule.particulars(member)
        return sha256(repr((everyones, own, rules.rulings(member), attempts_sum)).encode()).hexdigest()

    return fingerprint


@cache
def _code() -> str:
    """So that an upgrade which changes a rule discards what the old rule gave."""
    return sha256("".join(map(getsource, (schedule, scoring, terms, grades, summary))).encode()).hexdigest()
