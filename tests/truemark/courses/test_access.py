import pytest
from django.contrib.auth import authenticate
from django.contrib.auth.models import AnonymousUser
from django.db import IntegrityError
from django.http import Http404, HttpResponse
from django.utils import timezone

from tests.factories import make_classroom, make_user
from truemark.accounts.models import User
from truemark.assignments.access import question_or_404, visible_questions
from truemark.courses.access import courses_of, instructor_view, member_view, staff_view
from truemark.courses.models import Membership, default_course


@pytest.fixture
def room(db):
    return make_classroom()


@pytest.fixture
def visit(rf):
    def status_of(guard, user, slug="cs1"):
        request = rf.get("/somewhere/")
        request.user = user
        request.session = {}
        try:
            return guard(lambda request, member: HttpResponse())(request, course_slug=slug).status_code
        except Http404:
            return 404

    return status_of


@pytest.mark.parametrize(
    ("guard", "expected"),
    [
        (member_view, [200, 200, 200, 404, 302]),
        (staff_view, [200, 200, 404, 404, 302]),
        (instructor_view, [200, 404, 404, 404, 302]),
    ],
)
def test_each_guard_lets_in_its_roles_only(room, visit, guard, expected):
    people = [room.instructor, room.ta, room.student, room.outsider, AnonymousUser()]
    assert [visit(guard, person) for person in people] == expected


def test_a_dropped_student_is_an_outsider(room, visit):
    Membership.objects.filter(user=room.student).update(active=False)
    assert visit(member_view, room.student) == 404
    assert not courses_of(room.student)


def test_a_superuser_teaches_every_course_that_exists(room, visit):
    operator = User.objects.create_superuser("operator")
    assert visit(instructor_view, operator) == 200
    assert visit(instructor_view, operator, "no-such-course") == 404


def test_a_view_runs_in_the_course_time_zone(room, rf):
    room.course.time_zone = "Asia/Tokyo"
    room.course.save()
    request = rf.get("/")
    request.user = room.student
    request.session = {}
    view = member_view(lambda request, member: HttpResponse(timezone.get_current_timezone_name()))
    assert view(request, course_slug="cs1").content == b"Asia/Tokyo"


def test_an_archived_question_is_for_staff_alone(room):
    room.course.questions.update(archived=True)
    assert question_or_404(room.member(room.ta), "add") == room.question
    assert not visible_questions(room.member(room.ta))
    with pytest.raises(Http404):
        question_or_404(room.member(room.student), "add")


@pytest.mark.parametrize("slug", ["add", "a\0dd"])
def test_another_course_has_no_such_question(room, slug):
    with pytest.raises(Http404):
        question_or_404(room.outsider.memberships.get(), slug)


def test_the_default_course_is_made_once(db):
    assert default_course() == default_course()


def test_usernames_ignore_case(db, rf):
    user = make_user("Test-Éva", "a long password")
    assert authenticate(rf.post("/"), username="TEST-éVA", password="a long password") == user
    with pytest.raises(IntegrityError):
        make_user("test-ÉVA")
