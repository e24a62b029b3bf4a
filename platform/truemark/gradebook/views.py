from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils import timezone
from django.utils.http import content_disposition_header

from grading.verdict import OUR_FAULTS
from truemark.bank.access import question_or_404
from truemark.courses.access import staff_view
from truemark.courses.models import Membership
from truemark.courses.search import matches
from truemark.gradebook.export import to_csv
from truemark.gradebook.table import Row, build_table, columns_for, possible_points
from truemark.submissions.models import Kind, Submission
from truemark.submissions.progress import progress_of

ROWS_PER_PAGE = 50


@staff_view
def index(request: HttpRequest, member: Membership) -> HttpResponse:
    table = build_table(member)
    query = request.GET.get("q", "")
    students = [row for row in table.students if _is_found(row.member, query)]
    context = {
        "course": member.course,
        "table": table,
        "query": query,
        "page": Paginator(students, ROWS_PER_PAGE).get_page(request.GET.get("page")),
        "staff": [row for row in table.staff if _is_found(row.member, query)],
    }
    return render(request, "gradebook/index.html", context)


def _is_found(member: Membership, query: str) -> bool:
    return matches(query, member.user.name, member.user.username, member.user.email, member.student_id)


@staff_view
def export(request: HttpRequest, member: Membership) -> HttpResponse:
    content = to_csv(build_table(member), decimal_comma=request.GET.get("decimal") == "comma")
    name = f"{member.course.slug}-grades-{timezone.localdate()}.csv"
    headers = {"Content-Disposition": content_disposition_header(as_attachment=True, filename=name)}
    return HttpResponse(content, content_type="text/csv; charset=utf-8", headers=headers)


@staff_view
def student(request: HttpRequest, member: Membership, user_id: int) -> HttpResponse:
    person = get_object_or_404(member.course.memberships.select_related("user"), user_id=user_id)
    progress = progress_of(person.user, member.course)
    questions = columns_for(member, set(progress))
    submissions = (
        Submission.objects.filter(user=person.user, question__course=member.course, kind=Kind.SUBMIT)
        .select_related("version")
        .defer("source", "verdict", "version__stored")
    )
    question = None
    if slug := request.GET.get("question"):
        question = question_or_404(member, slug)
        submissions = submissions.filter(question=question)
    context = {
        "course": member.course,
        "row": Row.of(person, questions, progress),
        "possible": possible_points(questions),
        "question": question,
        "our_faults": OUR_FAULTS,
        "page": Paginator(submissions, ROWS_PER_PAGE).get_page(request.GET.get("page")),
    }
    return render(request, "gradebook/student.html", context)
