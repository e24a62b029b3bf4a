import json
import shutil

import pytest
from playwright.sync_api import expect

from testbed.site import CHECKOUT
from tests.support.workspace import Workspace

STARTER = (CHECKOUT / "questions/add-two-numbers/starter.py").read_text()
RIGHT = "def add(a, b):\n    return b + a\n"
WRONG = "def add(a, b):\n    print('adding')\n    return abs(a + b)\n"
PHONE = {"viewport": {"width": 375, "height": 700}, "has_touch": True, "is_mobile": True}
MAKE_STUDENTS = """
import json
from django.test import Client
from truemark.accounts.models import User
from truemark.courses.models import default_course

def session(user):
    client = Client()
    client.force_login(user)
    return client.cookies["sessionid"].value

users = [User.objects.create_user(f"test-student-{number}") for number in range(30)]
for user in users:
    default_course().memberships.create(user=user)
print(json.dumps([session(user) for user in users]))
"""


@pytest.fixture(scope="module")
def questions_dir(tmp_path_factory):
    folder = tmp_path_factory.mktemp("questions")
    for slug in ("add-two-numbers", "quadratic-roots"):
        shutil.copytree(CHECKOUT / "questions" / slug, folder / slug)
    return folder


@pytest.fixture(scope="module")
def sessions(site):
    return json.loads(site.python(MAKE_STUDENTS))


@pytest.fixture
def cookie(site, sessions):
    """Signs in a student whom no other test has used."""
    return {"name": "sessionid", "value": sessions.pop(), "url": site.url}


@pytest.fixture
def device(new_page, cookie):
    def open_browser(**options):
        page = new_page(**options)
        page.context.add_cookies([cookie])
        return page

    return open_browser


@pytest.fixture
def workspace(device):
    return Workspace(device())


@pytest.fixture
def flaky(expected_errors):
    expected_errors.append("Failed to load resource")


def test_a_draft_follows_the_student_to_another_device(workspace, device):
    workspace.write("\n" + WRONG)
    workspace.expect_draft()
    Workspace(device()).expect_code("\n" + WRONG)


def test_a_draft_that_never_reached_the_server_survives_a_reload(workspace, device, flaky):
    workspace.page.context.route("**/draft/", lambda route: route.abort())
    workspace.write(WRONG)
    workspace.expect_draft("Saved in this browser only")
    workspace.reload()
    workspace.expect_code(WRONG)
    workspace.page.context.unroute("**/draft/")
    workspace.expect_draft()
    Workspace(device()).expect_code(WRONG)


@pytest.mark.parametrize("offline_is_newer", [True, False])
def test_the_newest_draft_wins_and_the_other_is_kept(workspace, device, flaky, offline_is_newer):
    other = Workspace(device())
    workspace.page.context.set_offline(True)
    older, newer = (other, workspace) if offline_is_newer else (workspace, other)
    for editor, code in ((older, "older = 1"), (newer, "newer = 2")):
        editor.write(code)
        editor.expect_draft("Draft saved" if editor is other else "Saved in this browser only")
    workspace.page.context.set_offline(False)
    workspace.expect_draft()
    workspace.expect_code("newer = 2")
    workspace.click("Use the other version")
    workspace.expect_code("older = 1")


def test_two_tabs_mirror_each_other(workspace):
    second = Workspace(workspace.page.context.new_page())
    second.write(WRONG)
    workspace.expect_code(WRONG)
    workspace.write(RIGHT)
    second.expect_code(RIGHT)
    second.expect_draft()
    expect(workspace.notice).to_be_empty()
    expect(second.notice).to_be_empty()


def test_work_survives_an_expired_session_and_stays_its_authors(site, workspace, cookie, sessions, flaky):
    context = workspace.page.context
    context.clear_cookies()
    workspace.write(RIGHT)
    workspace.click("Submit")
    expect(workspace.notice).to_contain_text("Not submitted. You have been signed out.")
    context.add_cookies([{**cookie, "value": sessions.pop()}])
    workspace.reload()
    workspace.expect_code(STARTER)
    context.add_cookies([cookie])
    workspace.reload()
    workspace.expect_code(RIGHT)
    # Signing in again elsewhere replaces the CSRF cookie.
    context.clear_cookies(name="csrftoken")
    workspace.click("Submit")
    workspace.expect_result("Score 100%")


def test_a_submit_whose_answer_is_lost_counts_once(workspace, flaky):
    def lose_answer(route):
        assert route.fetch().ok
        route.abort()

    workspace.page.route("**/send/", lose_answer, times=2)
    workspace.write(RIGHT)
    workspace.click("Submit")
    expect(workspace.notice).to_contain_text("No connection")
    workspace.expect_result("Score 100%")
    expect(workspace.history).to_have_count(1)
    expect(workspace.notice).to_be_empty()


def test_a_double_click_submits_once(workspace):
    workspace.page.get_by_role("button", name="Submit").dblclick(delay=300)
    expect(workspace.history).to_have_count(1)
    workspace.reload()
    assert workspace.history.count() == 1


def test_the_keyboard_runs_submits_and_leaves_the_editor(workspace):
    keyboard = workspace.page.keyboard
    workspace.write(WRONG)
    keyboard.press("ControlOrMeta+Enter")
    workspace.expect_result("not counted")
    workspace.expect_result("adding")
    expect(workspace.history).to_have_count(0)
    keyboard.press("ControlOrMeta+Shift+Enter")
    expect(workspace.history).to_have_count(1)
    workspace.expect_code(WRONG)
    keyboard.press("Escape")
    keyboard.press("Tab")
    expect(workspace.page.get_by_role("button", name="Run")).to_be_focused()


def test_history_shows_changes_and_restores(workspace):
    for count, code in enumerate((WRONG, RIGHT), 1):
        workspace.write(code)
        workspace.click("Submit")
        expect(workspace.history).to_have_count(count)
    workspace.history.first.locator("summary").click()
    expect(workspace.history.first.locator("ins")).to_have_text("return b + a")
    workspace.history.last.locator("summary").click()
    workspace.history.last.get_by_role("link", name="Restore").click()
    workspace.expect_code(WRONG)
    workspace.history.first.get_by_role("link", name="See code and result").click()
    workspace.page.get_by_role("link", name="Restore to the editor").click()
    workspace.click("Undo")
    workspace.expect_code(WRONG)


def test_a_reset_can_be_undone_even_after_a_reload(workspace):
    workspace.write(WRONG)
    workspace.page.get_by_role("link", name="Reset").click()
    workspace.expect_code(STARTER)
    workspace.reload()
    workspace.expect_code(STARTER)
    workspace.page.get_by_text("Before a reset").click()
    workspace.click("Restore")
    workspace.expect_code(WRONG)


def test_an_upload_replaces_the_code_unless_it_is_refused(workspace, flaky):
    def upload(content):
        with workspace.page.expect_file_chooser() as chooser:
            workspace.click("Upload")
        chooser.value.set_files({"name": "mine.py", "mimeType": "text/plain", "buffer": content})

    upload(RIGHT.replace("\n", "\r\n").encode("utf-16"))
    workspace.expect_code(RIGHT)
    for content, reason in ((bytes(range(256)), "is not plain text"), (b"x" * 2_000_000, "is larger")):
        upload(content)
        expect(workspace.notice).to_contain_text(f"mine.py {reason}")
        workspace.expect_code(RIGHT)


def test_the_plain_editor_keeps_the_code_and_is_remembered(workspace):
    workspace.write(WRONG)
    workspace.page.get_by_label("Plain editor").check()
    workspace.reload()
    expect(workspace.textarea).to_be_visible()
    workspace.expect_code(WRONG)
    workspace.write(RIGHT)
    workspace.page.get_by_label("Plain editor").uncheck()
    expect(workspace.page.locator("#editor")).to_contain_text("return b + a")


def test_the_form_works_without_javascript(device):
    page = device(java_script_enabled=False)
    page.goto("/c/default/q/add-two-numbers/")
    page.get_by_label("Your code").fill(RIGHT)
    page.get_by_role("button", name="Submit").click()
    expect(page.get_by_role("region", name="Result")).to_contain_text("Score 100%")
    expect(page.get_by_label("Your code")).to_have_value(RIGHT)


@pytest.mark.parametrize("options", [{}, PHONE], ids=["wide", "phone"])
@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_no_axe_violations_and_no_sideways_scrolling(device, assert_accessible, scheme, options):
    page = device(color_scheme=scheme, **options)
    workspace = Workspace(page, "quadratic-roots")
    workspace.click("Submit")
    workspace.history.locator("summary").click()
    expect(page.get_by_text("The same code as the starter")).to_be_visible()
    page.get_by_role("link", name="Reset").click()
    for _ in ("workspace", "submission"):
        assert_accessible(page)
        assert page.evaluate("document.documentElement.scrollWidth <= document.documentElement.clientWidth")
        page.goto(page.locator("a[href*='/submissions/']").first.get_attribute("href"))
