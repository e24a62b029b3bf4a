import pytest

from tests.factories import make_classroom
from truemark.bank.models import ImportReport, Outcome


@pytest.fixture
def room(db, client):
    room = make_classroom()
    client.force_login(room.instructor)
    return room


def report(room, folder, outcome, **fields):
    return ImportReport.objects.create(course=room.course, folder=folder, outcome=outcome, **fields)


def test_refused_folders_come_first(client, room):
    report(room, "add", Outcome.ADDED, question=room.question, warnings=["The starter passes."])
    report(room, "zebra", Outcome.REFUSED, errors=["index.md, line 2: No title."])
    page = client.get("/c/cs1/imports/").text
    assert page.index("No title.") < page.index("The starter passes.")


def test_report_of_a_folder_that_never_imported_shows_its_errors_as_text(client, room):
    refused = report(room, "new", Outcome.REFUSED, errors=["tests.py, line 3: <b>odd</b>"])
    page = client.get(f"/c/cs1/imports/{refused.pk}/").text
    assert "&lt;b&gt;odd" in page
    assert "never imported" in page


def test_report_says_which_version_stays_live(client, room):
    refused = report(room, "add", Outcome.REFUSED, question=room.question, errors=["It fails."])
    assert "still get version 1" in client.get(f"/c/cs1/imports/{refused.pk}/").text


def test_course_without_imports_says_how_to_start(client, room):
    assert "import_questions --course cs1" in client.get("/c/cs1/imports/").text
