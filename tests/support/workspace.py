"""Drives the workspace as a student would."""

from playwright.sync_api import expect


class Workspace:
    def __init__(self, page, slug="add-two-numbers"):
        self.page = page
        self.result = page.get_by_role("region", name="Result")
        self.notice = page.locator("#notice")
        self.history = page.locator("#history li")
        self.textarea = page.locator("#code")
        page.goto(f"/c/default/q/{slug}/")
        self.wait_until_ready()

    def wait_until_ready(self):
        expect(self.page.locator("#answer[data-ready]")).to_be_visible()

    def reload(self):
        self.page.reload()
        self.wait_until_ready()

    def write(self, code):
        self.page.locator("#editor:visible, #code:visible").click()
        # A click on selected text may begin a drag, so Ace takes the keyboard only a moment later.
        expect(self.page.locator("#editor textarea:focus, #code:focus")).to_have_count(1)
        self.page.keyboard.press("ControlOrMeta+a")
        self.page.keyboard.insert_text(code)
        self.expect_code(code)

    def click(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()

    def expect_code(self, code):
        expect(self.textarea).to_have_value(code)

    def expect_draft(self, state="Draft saved"):
        expect(self.page.locator("#draft-state")).to_have_text(state)

    def expect_result(self, text):
        expect(self.result).to_contain_text(text)
