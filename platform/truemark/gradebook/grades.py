"""Loads what `grade_course` needs, in a fixed number of queries."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from django.db.models import Q

from truemark.assignments.models import Assignment, Item
from truemark.assignments.schedule import Schedule
from truemark.assignments.scoring import AssignmentWork, Attempt, CourseGrade, QuestionWork, grade_course
from truemark.assignments.terms import Terms
from truemark.bank.models import Question
from truemark.courses.models import Course, Membership
from truemark.gradebook.models import Override
from truemark.submissions.models import Submission

# Past this, naming each student costs the database more than reading the course's rows.
_FEW_STUDENTS = 200


@dataclass(frozen=True)
class Part:
    """An assignment, or with None the questions that are in no assignment."""

    assignment: Assignment | None
    questions: Sequence[tuple[Question, float]]
    """Each with what it is worth."""
    is_in_total: bool

    @property
    def id(self) -> int | None:
        return self.assignment.pk if self.assignment else None

    @property
    def title(self) -> str:
        return self.assignment.title if self.assignment else "Questions" if self.is_in_total else "Practice"


def parts_of(course: Course) -> list[Part]:
    """Drafts are not in the total. Nor is practice, once there is an assignment that is."""
    everything = course.questions.select_related("current").defer("current__stored")
    loose = {question.pk: question for question in everything}
    items = defaultdict(list)
    for item in Item.objects.filter(assignment__course=course):
        items[item.assignment_id].append((loose.pop(item.question_id), item.points))
    parts = [Part(found, items[found.pk], found.opens_at is not None) for found in course.assignments.all()]
    # An archived question keeps its grades on show and is worth nothing.
    practice = [
        (question, 0.0 if question.archived else question.version.points) for question in loose.values()
    ]
    is_all_there_is = not any(part.is_in_total for part in parts)
    return [*parts, Part(None, practice, is_all_there_is)] if practice else parts


def grades_of(
    course: Course,
    members: Sequence[Membership],
    parts: Sequence[Part],
    other_scores: Mapping[int, float] | None = None,
) -> dict[int, CourseGrade]:
    """By user id. `other_scores`, by submission id, shows what a regrade would do."""
    who = Q(user__in=[member.user_id for member in members]) if len(members) <= _FEW_STUDENTS else Q()
    schedule = Schedule([part.assignment for part in parts if part.assignment], members)
    submissions = Submission.objects.filter(who, question__course=course).attempts().order_by()
    attempts: dict[tuple[int, int], list[Attempt]] = defaultdict(list)
    for user_id, question_id, pk, at, score in submissions.values_list(
        "user", "question", "pk", "received_at", "score"
    ):
        attempts[user_id, question_id].append(Attempt(pk, at, (other_scores or {}).get(pk, score)))
    overrides = Override.objects.filter(who, Q(assignment__course=course) | Q(question__course=course))
    rulings = {(found.user_id, found.assignment_id, found.question_id): found.ruling for found in overrides}

    def work(member: Membership, part: Part) -> AssignmentWork:
        user = member.user_id
        questions = [
            QuestionWork(
                question.pk,
                worth,
                attempts.get((user, question.pk), ()),
                rulings.get((user, None, question.pk)),
            )
            for question, worth in part.questions
        ]
        terms = Terms() if part.id is None else schedule.terms(part.id, member)
        return AssignmentWork(part.id, terms, questions, rulings.get((user, part.id, None)), part.is_in_total)

    return {
        member.user_id: grade_course([work(member, part) for part in parts], course.late_days)
        for member in members
    }
