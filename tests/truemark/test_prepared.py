from datetime import timedelta

import pytest
from django.contrib.sessions.models import Session
from django.db import connection
from django.utils import timezone

from tests.factories import make_classroom
from truemark.accounts.models import User
from truemark.courses.models import Membership, course_named
from truemark.prepared import changed_rows, insert, prepared
from truemark.submissions.models import Submission

pytestmark = [pytest.mark.django_db, pytest.mark.main_flow]


def members(slug, active_only, user_id):
    found = Membership.objects.filter(user=user_id, course__slug=slug)
    found = found.select_related("course", "user", "section").defer("user__password")
    return found.filter(active=True) if active_only else found


def fields(instance):
    return {name: (type(value), value) for name, value in vars(instance).items() if name != "_state"}


@pytest.fixture
def ada():
    return User.objects.create_user("ada")


def test_it_gives_what_the_queryset_gives(ada, django_assert_num_queries):
    bob = User.objects.create_user("bob")
    for user, slug, active in [(ada, "one", True), (ada, "two", False), (bob, "two", True)]:
        Membership.objects.create(user=user, course=course_named(slug), active=active)

    def contents(rows):
        return [(fields(row), fields(row.course), fields(row.user), row.section) for row in rows]

    fetch, seen = prepared(members), 0
    for slug in ("one", "two", "", "' OR 1=1 --", "%s"):
        for arguments in [(slug, only, pk) for only in (True, False) for pk in (ada.pk, bob.pk, 0)]:
            wanted = contents(members(*arguments))
            with django_assert_num_queries(1, exact=False):
                assert contents(fetch(*arguments)) == wanted
            seen += len(wanted)
    assert seen == 5
    assert fetch("one", True, 10**30) == []


def test_an_insert_and_an_update_give_what_the_orm_gives(django_assert_num_queries):
    room = make_classroom()
    given = {"user": room.student, "question": room.question, "version": room.question.version}
    given |= {"source": "'%s é", "received_at": timezone.now(), "verdict": {"a": [1.5, None]}}
    with django_assert_num_queries(1):
        ours = insert(Submission(**given))
    theirs = Submission.objects.create(**given)
    assert fields(ours) | {"id": 0} == fields(theirs) | {"id": 0}
    update = "UPDATE submissions_submission SET tries = %s WHERE id = %s"
    [changed] = changed_rows(Submission, update, [0, ours.pk])
    assert fields(changed) == fields(Submission.objects.get(pk=theirs.pk)) | {"id": (int, ours.pk)}
    assert changed_rows(Submission, update, [0, 0]) == []


@pytest.mark.django_db(transaction=True)
def test_a_statement_outlives_its_connection(ada):
    find = prepared(lambda pk: User.objects.filter(pk=pk))
    assert find(ada.pk) == [ada]
    connection.close()
    assert find(ada.pk) == [ada]


@pytest.mark.parametrize(
    "build",
    [
        lambda name: User.objects.filter(username=name, joined_at__lt=timezone.now()),
        lambda name: User.objects.filter(username__startswith=name),
    ],
)
def test_a_value_that_would_be_frozen_is_refused(build):
    with pytest.raises(TypeError, match="no values but its arguments"):
        prepared(build)("ada")


@pytest.mark.parametrize(
    "end",
    [
        lambda: Session.objects.update(expire_date=timezone.now() - timedelta(seconds=1)),
        lambda: Session.objects.all().delete(),
        lambda: User.objects.update(is_active=False),
        lambda: User.objects.update(password="changed"),
    ],
)
def test_a_session_ends_at_once(client, ada, settings, end):
    Membership.objects.create(user=ada, course=course_named("one"))
    client.force_login(ada, settings.AUTHENTICATION_BACKENDS[-1])
    assert client.get("/c/one/session/").status_code == 200
    end()
    assert client.get("/c/one/session/").status_code == 401
