"""A grade reduced to what a cell of the gradebook shows, sorts and filters by."""

from collections.abc import Iterator, Sequence
from enum import IntEnum
from math import inf
from struct import Struct
from typing import NamedTuple

from truemark.assignments.scoring import AssignmentGrade, CourseGrade, QuestionGrade
from truemark.assignments.terms import Terms


class Flag(IntEnum):
    """Bits. An assignment has those of its questions too, and the total those of its assignments."""

    TRIED = 1
    SCORED = 2
    WAITING = 4
    LATE = 8
    EXCUSED = 16
    OVERRIDDEN = 32
    EXTENDED = 64


class Mark(NamedTuple):
    points: float
    possible: float
    share: float
    """Of the points possible; where none are, the submission's own score."""
    missing_after: float
    """A timestamp, so that a mark stays true as time passes. Infinite once there is work or a ruling."""
    flags: int

    @property
    def is_excused(self) -> bool:
        return bool(self.flags & Flag.EXCUSED) and not self.possible and not self.points

    @property
    def has_points(self) -> bool:
        return bool(self.flags & (Flag.SCORED | Flag.OVERRIDDEN)) and not self.is_excused


_PACKED = Struct("<4dB")


class Marks:
    """One student's: the total, then each part followed by its questions. Unpacked only when asked for."""

    def __init__(self, packed: bytes) -> None:
        self.packed = packed

    def __getitem__(self, place: int) -> Mark:
        return Mark._make(_PACKED.unpack_from(self.packed, place * _PACKED.size))

    def points(self) -> list[float | None]:
        """At every place; None where `has_points` is false. Quicker than reading each mark."""
        scored, excused = Flag.SCORED | Flag.OVERRIDDEN, int(Flag.EXCUSED)
        return [
            points if flags & scored and (possible or points or not flags & excused) else None
            for points, possible, _, _, flags in _PACKED.iter_unpack(self.packed)
        ]

    @classmethod
    def of(cls, grade: CourseGrade, common_terms: Sequence[Terms]) -> "Marks":
        marks: list[Mark] = []
        flags = 0
        for part, common in zip(grade.assignments.values(), common_terms, strict=True):
            own = list(marks_of_part(part, common))
            flags |= own[0].flags if part.is_in_total else 0
            marks += own
        total = Mark(grade.points, grade.possible, _share(grade.points, grade.possible), inf, flags)
        return cls(b"".join([_PACKED.pack(*mark) for mark in (total, *marks)]))


def marks_of_part(grade: AssignmentGrade, common: Terms) -> Iterator[Mark]:
    """The part's own, then one for each question."""
    terms = grade.terms
    shared = Flag.EXTENDED if is_extended(terms, common) else 0
    deadline = inf if grade.ruling else min(terms.due_at, terms.ends_at).timestamp()
    is_excused = grade.is_excused
    questions = [_question_mark(question, deadline, shared, is_excused) for question in grade.questions]
    flags: int = shared
    if grade.ruling is not None:
        flags |= Flag.EXCUSED if is_excused else Flag.OVERRIDDEN
    for mark in questions:
        flags |= mark.flags
    is_untouched = questions and not is_excused and not flags & (Flag.TRIED | Flag.OVERRIDDEN)
    share = _share(grade.points, grade.possible)
    yield Mark(grade.points, grade.possible, share, deadline if is_untouched else inf, flags)
    yield from questions


def is_extended(own: Terms, common: Terms) -> bool:
    """Whether an extension or an accommodation gives the student anything here."""
    return any(
        getattr(own, name) != getattr(common, name)
        for name in ("due_at", "closes_at", "time_limit", "attempt_limit")
    )


def _question_mark(grade: QuestionGrade, deadline: float, flags: int, is_part_excused: bool) -> Mark:
    if grade.pending:
        flags |= Flag.TRIED | Flag.WAITING
    if grade.counted:
        flags |= Flag.TRIED | Flag.SCORED | (Flag.LATE if grade.days_late else 0)
    if is_part_excused or grade.is_excused:
        return Mark(0.0, 0.0, 0.0, inf, flags | Flag.EXCUSED)
    if grade.ruling is not None:
        flags |= Flag.OVERRIDDEN
    points, worth = grade.points, grade.worth
    share = points / worth if worth else (grade.counted and grade.counted.score) or 0.0
    return Mark(points, worth, share, inf if flags & Flag.TRIED or grade.ruling else deadline, flags)


def _share(points: float, possible: float) -> float:
    return points / possible if possible else 0.0
