from concurrent.futures import ThreadPoolExecutor

from django.conf import settings
from django.db import connection
from playwright.sync_api import expect

from testbed.browser import chromium
from tests.factories import RIGHT, WRONG, make_classroom, make_member, make_submission
from truemark.insights.mistakes.models import MistakeSearch

ANSWERS = [[WRONG] * 4, [WRONG], [WRONG, RIGHT], [RIGHT], ["def add(a, b):\n    return totl\n"]]


def finish_the_search():
    search = MistakeSearch.claim(MistakeSearch.objects.get().pk)
    search.finish(search.findings())
    connection.close()


def test_an_instructor_writes_a_hint_and_a_student_reads_it(live_server, grader, assert_accessible, client):
    room = make_classroom()
    content, works = room.question.version.load(), []
    for number, sources in enumerate(ANSWERS):
        student = make_member(room.course, f"student-{number}")
        works += [
            make_submission(student, room.question, grader.grade(content, s), source=s) for s in sources
        ]
    cookies = []
    for user in (room.instructor, works[0].user):
        client.cookies.clear()
        client.force_login(user)
        name = settings.SESSION_COOKIE_NAME
        cookies.append({"name": name, "value": client.cookies[name].value, "url": live_server.url})
    with chromium() as browser, ThreadPoolExecutor(1) as beside:
        page = browser.new_page(base_url=live_server.url)
        page.context.add_cookies(cookies[:1])
        page.goto("/c/cs1/")
        page.get_by_role("link", name="Insights").click()
        assert_accessible(page)
        page.get_by_role("link", name="Mistakes").click()
        expect(page.get_by_role("status")).to_contain_text("Working")
        beside.submit(finish_the_search).result()
        group = page.get_by_role("article", name="Fails add(1, 2)")
        expect(group).to_contain_text("2 students")
        expect(group).to_contain_text("gives -1 instead of 3")
        expect(page.get_by_role("region", name="Who is stuck")).to_contain_text("Test Student 0")
        group.get_by_text("Write a hint").click()
        group.get_by_role("textbox", name="Hint").fill("Is `-` the <right> sign?")
        group.get_by_role("button", name="Save hint").click()
        expect(group.get_by_role("note")).to_contain_text("Is - the <right> sign?")
        group.get_by_text("Edit the hint").click()
        assert_accessible(page)
        page.context.add_cookies(cookies[1:])
        page.goto(f"/c/cs1/submissions/{works[3].pk}/")
        expect(page.get_by_role("region", name="Result")).to_contain_text("Is - the <right> sign?")
