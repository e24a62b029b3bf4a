"""Who may open each course page, and what every page has in common."""

import pytest
from django.template.loader import render_to_string
from django.test import Client

from tests.factories import make_classroom
from truemark.bank.models import ImportReport, Outcome

STAFF = {"instructor", "ta"}
PAGES = [
    ("get", "", STAFF | {"student"}),
    ("get", "gradebook/", STAFF),
    ("get", "gradebook/export/", STAFF),
    ("get", "gradebook/{student}/", STAFF),
    ("get", "imports/", STAFF),
    ("get", "imports/{report}/", STAFF),
    ("get", "invite/", {"instructor"}),
    ("post", "invite/renew/", {"instructor"}),
]


@pytest.fixture
def room(db):
    return make_classroom()


@pytest.fixture
def ids(room):
    report = ImportReport.objects.create(course=room.course, folder="bad", outcome=Outcome.REFUSED)
    return {"student": room.student.pk, "report": report.pk}


@pytest.mark.parametrize(("method", "page", "allowed"), PAGES)
def test_page_opens_only_for_its_roles(client, room, ids, method, page, allowed):
    send, path = getattr(client, method), "/c/cs1/" + page.format(**ids)
    assert send(path).url == f"/sign-in/?next={path}"
    for who in ("instructor", "ta", "student", "outsider"):
        client.force_login(getattr(room, who))
        assert send(path, follow=True).status_code == (200 if who in allowed else 404), who


@pytest.mark.parametrize("page", ["gradebook/{student}/", "imports/{report}/"])
def test_another_course_is_no_way_in(client, room, ids, page):
    client.force_login(room.outsider)
    assert client.get("/c/elsewhere/" + page.format(**ids)).status_code == 404


@pytest.mark.parametrize(
    ("who", "links"),
    [("student", []), ("ta", ["Gradebook", "Imports"]), ("instructor", ["Gradebook", "Imports", "Settings"])],
)
def test_navigation_follows_the_role(client, room, who, links):
    client.force_login(getattr(room, who))
    page = client.get("/c/cs1/").text
    assert [link for link in ("Gradebook", "Imports", "Settings") if f">{link}</a>" in page] == links


def test_missing_page_is_explained_under_the_content_policy(client, db):
    response = client.get("/nothing/")
    assert "There is no such page" in response.text
    assert response["Content-Security-Policy"].startswith("default-src 'self';")


def test_stale_form_is_explained(db):
    response = Client(enforce_csrf_checks=True).post("/sign-in/")
    assert response.status_code == 403
    assert "That form has expired" in response.text


@pytest.mark.parametrize("status", [400, 403, 500])
def test_error_page_needs_no_request_and_no_database(status):
    assert "Go to the home page" in render_to_string(f"{status}.html")


@pytest.mark.parametrize("page", [page for method, page, _ in PAGES if method == "get"])
def test_the_browser_keeps_no_copy_of_a_course_page(client, room, ids, page):
    client.force_login(room.instructor)
    assert "no-store" in client.get("/c/cs1/" + page.format(**ids))["Cache-Control"]
