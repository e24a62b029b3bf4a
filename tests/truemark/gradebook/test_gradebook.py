import csv
import io
import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from hypothesis import given
from hypothesis import strategies as st

from grading.verdict import Reason, Verdict
from tests.factories import make_classroom, make_member, make_question, make_submission, make_verdict
from truemark.accounts.models import User
from truemark.bank.models import Question
from truemark.courses.models import Membership
from truemark.courses.templatetags.scores import percent
from truemark.gradebook.export import as_text
from truemark.submissions.models import Kind


@pytest.fixture
def room(db, client):
    room = make_classroom()
    client.force_login(room.instructor)
    return room


def exported(client, query="", delimiter=","):
    text = client.get(f"/c/cs1/gradebook/export/{query}").content.decode("utf-8-sig")
    return {row["Username"]: row for row in csv.DictReader(io.StringIO(text), delimiter=delimiter)}


def test_best_submit_counts_and_is_weighted_by_points(client, room):
    big = make_question(room.course, "big", points=10)
    make_submission(room.student, big, make_verdict(True, True, True, False))
    make_submission(room.student, big, make_verdict(False))
    make_submission(room.student, big, make_verdict(True), kind=Kind.RUN)
    make_submission(room.student, room.question, make_verdict(True))
    row = exported(client)["student"]
    assert (row["add (1)"], row["big (10)"], row["Total (11)"]) == ("1", "7.5", "8.5")
    assert exported(client, "?decimal=comma", ";")["student"]["Total (11)"] == "8,5"
    assert ">75%</a>" in client.get("/c/cs1/gradebook/").text


def test_ungraded_work_is_blank_and_a_wrong_answer_is_zero(client, room):
    make_submission(room.student, room.question)
    make_submission(room.student, room.question, Verdict.error(Reason.SYSTEM_ERROR, "Ours."))
    make_submission(room.other_student, room.question, make_verdict(False))
    assert {name: row["add (1)"] for name, row in exported(client).items()} == {
        "student": "",
        "other-student": "0",
    }
    assert "Not graded: our fault" in client.get(f"/c/cs1/gradebook/{room.student.pk}/").text


def test_archived_grades_are_kept_outside_the_total(client, room):
    make_submission(room.student, room.question, make_verdict(True))
    Question.objects.update(archived=True)
    row = exported(client)["student"]
    assert (row["add (archived)"], row["Total (0)"]) == ("1", "0")


def test_staff_work_is_shown_but_not_counted(client, room):
    make_submission(room.instructor, room.question, make_verdict(True))
    response = client.get("/c/cs1/gradebook/")
    assert "staff, not counted" in response.text
    assert response.context["table"].solvers == [0]
    assert "instructor" not in exported(client)


def test_removed_student_leaves_the_table_and_keeps_their_work(client, room):
    make_submission(room.student, room.question, make_verdict(True))
    Membership.objects.filter(user=room.student).update(active=False)
    assert "student" not in exported(client)
    assert "100%" in client.get(f"/c/cs1/gradebook/{room.student.pk}/").text


def test_score_leads_to_that_question_s_submissions(client, room):
    wanted = make_submission(room.student, room.question, make_verdict(True, False))
    make_submission(room.student, make_question(room.course, "other"), make_verdict(True))
    make_submission(room.other_student, room.question, make_verdict(True))
    link = re.search(r'href="([^"]+)">50%', client.get("/c/cs1/gradebook/").text)[1]
    assert re.findall(r"/submissions/(\d+)/", client.get(link).text) == [str(wanted.pk)]


def test_search_and_pages_combine(client, room):
    for number in range(51):
        make_member(room.course, f"pupil-{number:02}")
    assert "?q=PUPIL&amp;page=2" in client.get("/c/cs1/gradebook/?q=PUPIL").text
    page = client.get("/c/cs1/gradebook/?q=PUPIL&page=2").context["page"]
    assert [row.member.user.username for row in page] == ["pupil-50"]


@pytest.mark.parametrize("page", ["", "gradebook/", "gradebook/export/", "gradebook/{}/"])
def test_queries_do_not_grow_with_the_course(client, room, page):
    def count_queries():
        with CaptureQueriesContext(connection) as queries:
            assert client.get("/c/cs1/" + page.format(room.student.pk)).status_code == 200
        return len(queries)

    make_submission(room.student, room.question, make_verdict(True))
    small = count_queries()
    for number in range(5):
        question = make_question(room.course, f"question-{number}")
        for user in (room.student, make_member(room.course, f"pupil-{number}")):
            make_submission(user, question, make_verdict(True))
    assert count_queries() == small


def test_export_opens_in_excel_with_names_as_text(client, room):
    User.objects.filter(pk=room.student.pk).update(name='=SUM(1,2) "Zoë"')
    response = client.get("/c/cs1/gradebook/export/")
    assert response.content.startswith(b"\xef\xbb\xbfName,")
    assert response["Content-Disposition"].startswith('attachment; filename="cs1-grades-')
    assert exported(client)["student"]["Name"] == '\'=SUM(1,2) "Zoë"'


@given(st.text('=+-@,;\t\r\n "a'))
def test_no_way_of_splitting_a_cell_starts_a_formula(text):
    safe = as_text(text)
    assert safe.replace("'", "") == text
    assert not any(part.lstrip(' "').startswith(tuple("=+-@")) for part in re.split("[,;\t\r\n]", safe))


@given(st.floats(0, 1))
def test_percent_is_full_or_nothing_only_when_the_score_is(score):
    assert (percent(score) == "100%") == (score == 1)
    assert (percent(score) == "0%") == (score == 0)
