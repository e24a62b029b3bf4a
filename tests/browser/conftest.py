"""A running site for each test module, and Chromium pages that fail their test on a console error."""

import re
import uuid

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from testbed.browser import chromium
from testbed.site import CHECKOUT, Site

PATIENCE_MS = 30_000

expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture(scope="module")
def questions_dir():
    """Override this in a module that needs other questions than the examples."""
    return CHECKOUT / "questions"


@pytest.fixture(scope="module")
def site(tmp_path_factory, fresh_database, questions_dir):
    site = Site(tmp_path_factory.mktemp("site"), environment=fresh_database(f"site_{uuid.uuid4().hex}"))
    yield site.start("--questions", questions_dir)
    site.stop()
    assert "Internal Server Error" not in site.output, site.output


# Not for the whole run: while Playwright's event loop is open, Django refuses database queries.
@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def expected_errors():
    """Append a regular expression for each console error that the test provokes."""
    return []


@pytest.fixture
def new_page(site, browser, expected_errors):
    """Opens a page with its own cookies. Keyword arguments go to Playwright's `new_context`."""
    contexts, errors = [], []

    def note_message(message):
        if message.type == "error":
            errors.append(f"{message.text} ({message.location.get('url')})")

    def open_page(**options):
        context = browser.new_context(base_url=site.url, **options)
        contexts.append(context)
        context.set_default_timeout(PATIENCE_MS)
        context.on("console", note_message)
        context.on("weberror", lambda error: errors.append(str(error.error)))
        return context.new_page()

    yield open_page
    for context in contexts:
        context.close()
    unexpected = [error for error in errors if not any(re.search(known, error) for known in expected_errors)]
    assert not unexpected, "The browser's console shows errors:\n" + "\n".join(unexpected)


@pytest.fixture
def page(new_page):
    return new_page()


@pytest.fixture(scope="session")
def assert_accessible():
    axe = Axe()

    def check(page):
        results = axe.run(page)
        assert results.violations_count == 0, f"{page.url}\n{results.generate_report()}"

    return check
