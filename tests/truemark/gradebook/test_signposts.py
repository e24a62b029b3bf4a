"""The ways from one gradebook page to whatever its reader needs next."""

import pytest
from django.urls import reverse

from tests.factories import make_classroom, make_submission, make_verdict
from tests.support.assignments import make_assignment
from truemark.courses import audit


@pytest.fixture
def room(db):
    return make_classroom()


def test_a_student_is_led_to_comments_on_their_own_work(client, room):
    lab = make_assignment(room.question)
    own, other = (
        make_submission(user, room.question, make_verdict(True)) for user in (room.student, room.ta)
    )
    pages = ["/c/cs1/work/", f"/c/cs1/work/{lab.pk}/"]
    client.force_login(room.student)
    other.comments.create(line=1, author=room.instructor, text="Neat.")
    assert not any(">Comments" in client.get(page).text for page in pages)
    own.comments.create(line=1, author=room.instructor, text="Neat.")
    assert ">Comments" in client.get(pages[0]).text
    assert f'/submissions/{own.pk}/">Comments' in client.get(pages[1]).text


def test_a_students_score_leads_to_their_extension(client, room):
    lab = make_assignment(room.question)
    client.force_login(room.instructor)
    page = client.get(reverse("gradebook:explain", args=["cs1", room.student.pk, lab.pk])).text
    assert f"/assignments/{lab.pk}/extend/?student={room.student.pk}" in page


def test_the_audit_log_folds_a_long_text_and_keeps_all_of_it(client, room):
    actor = room.course.memberships.get(user=room.instructor)
    audit.entry(actor, "Assignment changed", before="short", after="word " * 40 + "<end>").save()
    client.force_login(room.instructor)
    log = client.get(reverse("gradebook:audit", args=["cs1"])).text.partition("<tbody>")[2]
    assert log.count("<details>") == 1
    assert "&lt;end&gt;</details>" in log
