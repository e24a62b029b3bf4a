"""People by questions, read in the same few queries for a course of any size."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from truemark.bank.access import visible_questions
from truemark.bank.models import Question
from truemark.courses.models import Membership
from truemark.courses.search import folded
from truemark.submissions.progress import Progress, course_progress


@dataclass(frozen=True)
class Cell:
    question: Question
    progress: Progress | None

    @property
    def score(self) -> float | None:
        """The best score, from 0 to 1. None until an attempt has been graded."""
        return self.progress.best_score if self.progress else None

    @property
    def points(self) -> float | None:
        return None if self.score is None else self.score * self.question.version.points

    @property
    def solved(self) -> bool:
        return self.progress is not None and self.progress.solved


@dataclass(frozen=True)
class Row:
    member: Membership
    cells: Sequence[Cell]

    @classmethod
    def of(cls, member: Membership, questions: Sequence[Question], progress: Mapping[int, Progress]) -> "Row":
        return cls(member, [Cell(question, progress.get(question.pk)) for question in questions])

    @cached_property
    def total(self) -> float:
        return sum(cell.points or 0 for cell in self.cells if not cell.question.archived)

    @property
    def solved(self) -> int:
        return sum(cell.solved for cell in self.cells if not cell.question.archived)


@dataclass(frozen=True)
class Table:
    questions: Sequence[Question]
    """The live ones, then archived ones that were attempted. Those count towards no total."""
    students: Sequence[Row]
    staff: Sequence[Row]
    """Those who have tried a question. They are in no figure and no export."""

    @property
    def possible(self) -> float:
        return possible_points(self.questions)

    @property
    def started(self) -> int:
        return sum(any(cell.progress for cell in row.cells) for row in self.students)

    @property
    def mean_total(self) -> float:
        return sum(row.total for row in self.students) / len(self.students) if self.students else 0.0

    @property
    def solvers(self) -> list[int]:
        """For each question, how many students solved it."""
        columns = range(len(self.questions))
        return [sum(row.cells[column].solved for row in self.students) for column in columns]


def possible_points(questions: Sequence[Question]) -> float:
    return sum(question.version.points for question in questions if not question.archived)


def columns_for(viewer: Membership, attempted: set[int]) -> list[Question]:
    questions = visible_questions(viewer, archived_for_staff=True).order_by("archived", "slug")
    return [question for question in questions if not question.archived or question.pk in attempted]


def build_table(viewer: Membership) -> Table:
    by_user: dict[int, dict[int, Progress]] = {}
    for (user_id, question_id), progress in course_progress(viewer.course).items():
        by_user.setdefault(user_id, {})[question_id] = progress
    questions = columns_for(viewer, {question_id for work in by_user.values() for question_id in work})
    members = sorted(
        viewer.course.memberships.filter(active=True).select_related("user", "section"),
        key=lambda member: (folded(str(member.user)), member.user.username),
    )
    rows = [Row.of(member, questions, by_user.get(member.user_id, {})) for member in members]
    return Table(
        questions,
        students=[row for row in rows if not row.member.is_staff],
        staff=[row for row in rows if row.member.is_staff and row.member.user_id in by_user],
    )
