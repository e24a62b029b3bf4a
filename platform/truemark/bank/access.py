"""Which questions a member may see. Every student-facing route finds its question here."""

from django.db.models import QuerySet
from django.http import Http404
from django.shortcuts import get_object_or_404

from truemark.bank.models import Question
from truemark.courses.models import Membership


def visible_questions(member: Membership, *, archived_for_staff: bool = False) -> QuerySet[Question]:
    """In order of slug, each with its live version."""
    questions = Question.objects.filter(course=member.course)
    if not (archived_for_staff and member.is_staff):
        questions = questions.filter(archived=False)
    return questions.select_related("current").defer("current__stored")


def question_or_404(member: Membership, slug: str) -> Question:
    if "\0" in slug:
        raise Http404
    return get_object_or_404(visible_questions(member, archived_for_staff=True), slug=slug)
