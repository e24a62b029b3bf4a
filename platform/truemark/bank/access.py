"""Which questions a member may see. Every student-facing route finds its question here."""

from django.db.models import QuerySet
from django.http import Http404

from truemark.bank.models import Question
from truemark.courses.models import Membership
from truemark.prepared import prepared


def visible_questions(member: Membership, *, archived_for_staff: bool = False) -> QuerySet[Question]:
    """In order of slug, each with its live version."""
    return course_questions(member.course_id, archived_for_staff and member.is_staff)


def course_questions(course_id: int, with_archived: bool) -> QuerySet[Question]:
    """The rule behind `visible_questions`, in the terms that a prepared query takes."""
    questions = Question.objects.filter(course=course_id)
    if not with_archived:
        questions = questions.filter(archived=False)
    return questions.select_related("current").defer("current__stored")


def question_or_404(member: Membership, slug: str) -> Question:
    if "\0" in slug or not (found := _question(member.course_id, member.is_staff, slug)):
        raise Http404
    return found[0]


@prepared
def _question(course_id: int, is_staff: bool, slug: str) -> QuerySet[Question]:
    return course_questions(course_id, is_staff).filter(slug=slug)
