import io

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.urls import reverse

from truemark.accounts.models import User
from truemark.courses.models import Membership, Role, course_named

pytestmark = pytest.mark.django_db

HEADER = "Name,Email,Username,Student ID,Section\n"
ZOE = "Zoë Example,zoe@example.edu,zoe,0071,A\n"
TWO = "Test Two,two@example.edu,two,0072,B\n"


@pytest.fixture
def course():
    return course_named("cs1")


def join(course, username, role=Role.STUDENT, **account):
    return Membership.objects.create(
        course=course, user=User.objects.create_user(username, "x", **account), role=role
    )


@pytest.fixture(autouse=True)
def teacher(client, course):
    member = join(course, "teacher", Role.INSTRUCTOR)
    client.force_login(member.user)
    return member


def url(name, *arguments):
    return reverse(f"courses:{name}", args=["cs1", *arguments])


def preview(client, rows, header=HEADER):
    return client.post(url("roster"), {"file": SimpleUploadedFile("class.csv", (header + rows).encode())})


def upload(client, rows, header=HEADER, **choices):
    response = client.post(
        url("apply_roster"), {"roster": preview(client, rows, header).context["signed"], **choices}
    )
    assert response.status_code == 302


def test_a_preview_stores_nothing_and_a_second_upload_changes_nothing(client, course):
    assert "Zoë Example" in preview(client, ZOE + TWO).text
    assert course.memberships.count() == 1
    upload(client, ZOE + TWO)
    zoe = course.memberships.get(student_id="0071")
    assert (zoe.user.username, zoe.section.name, zoe.user.is_claimed) == ("zoe", "A", False)
    assert preview(client, ZOE + TWO).context["plan"].is_empty
    assert preview(client, "Zoë Example,,,71,\nTest Two,two@example.edu,,72,").context["plan"].is_empty


def test_drops_are_chosen_and_a_returning_student_keeps_their_account(client, course):
    upload(client, ZOE + TWO)
    two = course.memberships.get(student_id="0072")
    upload(client, ZOE)
    assert course.memberships.get(pk=two.pk).active
    upload(client, ZOE, drop="on")
    assert list(course.memberships.filter(active=False)) == [two]
    upload(client, ZOE + TWO)
    assert course.memberships.get(student_id="0072", active=True) == two
    actions = course.audit_entries.filter(student=two.user).values_list("action", flat=True)
    assert list(actions) == ["Restored", "Dropped", "Added"]


def test_a_student_who_would_be_added_again_under_other_identifiers_is_pointed_out(client):
    upload(client, "Zoë Example,,zoe,0071,A\n")
    page = preview(client, "Zoe Example,zoe@example.edu,,,\n" + TWO).text
    assert "1 student may be added a second time:</strong> Zoe Example." in page
    assert "a second time" not in preview(client, ZOE + "Zoë Example,,other,0099,A\n").text


def test_only_what_was_shown_is_applied(client, course):
    signed = preview(client, ZOE).context["signed"]
    late = join(course, "late")
    assert "Here is a new one" in client.post(url("apply_roster"), {"roster": signed, "drop": "on"}).text
    assert "expired" in client.post(url("apply_roster"), {"roster": signed + "x"}).text
    assert list(course.memberships.filter(role=Role.STUDENT, active=True)) == [late]


def test_a_self_chosen_email_gets_a_students_id_only_when_confirmed(client, course):
    joined = join(course, "someone", email="zoe@example.edu")
    upload(client, ZOE, drop="on")
    assert course.memberships.get(role=Role.STUDENT, active=True).student_id == ""
    upload(client, ZOE, confirmed=joined.user_id)
    assert course.memberships.get(student_id="0071") == joined


def test_an_account_outside_the_course_is_reached_only_by_a_trusted_email(client, course):
    squatter = User.objects.create_user("zoe", "x", email="zoe@example.edu")
    known = User.objects.create_user(
        "t2", "x", name="Own Name", email="Two@example.edu", email_is_trusted=True
    )
    upload(client, ZOE + TWO)
    assert not squatter.memberships.exists()
    assert course.memberships.get(student_id="0071").user.username == "zoe-2"
    assert preview(client, "zoe\ntwo", "Username\n").context["plan"].is_empty
    upload(client, "Test Two,other@example.edu,two,0072,B")
    user = course.memberships.get(student_id="0072").user
    assert (user, user.name, user.email) == (known, "Own Name", "Two@example.edu")


def test_an_unused_account_gets_the_email_that_canvas_lacked(client):
    upload(client, "Zoë Example,,zoe,0071,A")
    upload(client, ZOE)
    assert User.objects.get(username="zoe").email == "zoe@example.edu"


def test_a_row_that_mixes_people_up_is_refused(client):
    upload(client, ZOE + TWO)
    assert "Student ID of zoe and the Email of two" in preview(client, "X,two@example.edu,,0071,").text
    assert "belongs to Zoë Example" in preview(client, "New One,new@example.edu,,0071,").text


def test_the_command_drops_only_when_told(course, tmp_path):
    stays = join(course, "stays")
    (file := tmp_path / "class.csv").write_text(HEADER + ZOE)
    for flags, active in [(["--dry-run"], ["stays"]), ([], ["stays", "zoe"]), (["--drop"], ["zoe"])]:
        call_command("import_roster", str(file), "--course=cs1", *flags, stdout=io.StringIO())
        students = course.memberships.filter(role=Role.STUDENT, active=True).order_by("pk")
        assert [one.user.username for one in students] == active
    assert course.audit_entries.get(student=stays.user).actor is None


def test_600_students_take_few_queries(client, django_assert_max_num_queries):
    rows = "".join(f"Student {n},s{n}@example.edu,,{n:05},{'AB'[n % 2]}\n" for n in range(600))
    with django_assert_max_num_queries(60):
        upload(client, rows)
    with django_assert_max_num_queries(8):
        assert client.get(url("people"), {"q": "s599@"}).context["counts"]["students"] == 1


def test_a_limited_assistant_reads_their_sections_and_changes_nothing(client, course):
    upload(client, ZOE + TWO)
    zoe, two = (course.memberships.get(student_id=number).user_id for number in ("0071", "0072"))
    client.post(url("accommodate", zoe), {"time_factor": "1.5", "extra_days": "2"})
    assert course.audit_entries.first().after == "1.5 times the time, 2 more days"
    section = course.sections.get(name="A").pk
    details = {
        "name": "Test Aide",
        "username": "aide",
        "role": "ta",
        "is_limited": "on",
        "taught_sections": section,
    }
    client.post(url("add_person"), details)
    client.force_login(User.objects.get(username="aide"))
    assert [one.user_id for one in client.get(url("people")).context["page"]] == [zoe]
    assert "Accommodation" not in client.get(url("person", zoe)).content.decode()
    assert client.get(url("person", zoe)).status_code == 200
    assert client.get(url("person", two)).status_code == 404
    for name in ("person", "accommodate", "drop_person"):
        assert client.post(url(name, zoe), {"role": "instructor"}).status_code == 404


def test_the_last_instructor_stays(client, course, teacher):
    client.post(url("drop_person", teacher.user_id))
    assert "needs an instructor" in client.post(url("person", teacher.user_id), {"role": "ta"}).text
    assert course.memberships.get(active=True).is_instructor
    join(course, "colleague", Role.INSTRUCTOR)
    client.post(url("drop_person", teacher.user_id))
    assert not course.memberships.get(pk=teacher.pk).active


def test_two_people_cannot_share_a_student_id(client, course):
    upload(client, ZOE)
    other = join(course, "other")
    assert (
        "already has this"
        in client.post(url("person", other.user_id), {"role": "student", "student_id": "0071"}).text
    )


def test_sections_are_added_renamed_and_deleted_without_their_students(client, course):
    upload(client, ZOE)
    section = course.sections.get().pk
    assert "no other section" in client.post(url("sections"), {"name": "a"}).text
    client.post(url("rename_section", section), {"name": "Monday"})
    assert course.sections.get().name == "Monday"
    client.post(url("delete_section", section))
    assert course.memberships.get(student_id="0071", active=True).section is None


def test_an_unused_account_of_another_instructor_is_shared_only_if_mail_can_invite_it(client, settings):
    join(course_named("other"), "zoe", email="zoe@example.edu", email_is_trusted=True)
    User.objects.filter(username="zoe").update(password="!")
    for sends_mail in (False, True):
        settings.TRUEMARK_SENDS_MAIL = sends_mail
        (add,) = preview(client, ZOE).context["plan"].adds
        assert (add.user_id is not None) == sends_mail
