"""Every route, by GET and by POST, in every role, against the table of who may do what."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from oidc_provider_mock import run_server_in_thread

from tests.truemark.routes import people as who
from tests.truemark.routes.table import ROUTES, Route
from tests.truemark.routes.walking import Walk, gaps_in
from tests.truemark.routes.world import MARKERS, make_world

ROOT = Path(__file__).parents[3]
# No page shows a question's files, even to staff.
NEVER_SHOWN = {"ours-solution", "ours-test-file"}


@pytest.fixture
def world(db, redis):
    return make_world()


def test_the_table_lists_every_route():
    gaps = gaps_in(ROUTES)
    assert not gaps, "\n".join(gaps)


def test_an_unlisted_route_is_told_what_to_add():
    gaps = gaps_in([route for route in ROUTES if route.name != "courses:people"])
    assert 'add a row such as Route("courses:people"' in "".join(gaps)


@pytest.mark.parametrize("person", sorted(who.ANYONE))
def test_a_person_gets_what_the_table_allows_and_no_more(world, person):
    walk = Walk(world, person).through(ROUTES)
    assert not walk.faults, "\n".join(walk.faults)
    if person in who.INSTRUCTOR:
        # A marker that no page shows would guard nothing.
        assert {marker for marker, readers in MARKERS.items() if person in readers} - walk.seen <= NEVER_SHOWN


def test_the_walk_notices_a_way_in_a_change_and_a_leak(world):
    world.visitors["student"] = world.visitors["instructor"]
    table = [Route("courses:drop_person", post=who.INSTRUCTOR), Route("courses:people", get=who.STAFF)]
    faults = "\n".join(Walk(world, "student").through(table).faults)
    assert all(words in faults for words in ("was let in", "courses_membership.active", "ours-other-name"))


def test_the_campus_routes(tmp_path, redis):
    environment = {name: value for name, value in os.environ.items() if name != "DATABASE_URL"}
    with run_server_in_thread() as provider:
        environment |= {
            "PYTHONPATH": str(ROOT / "platform"),
            "TRUEMARK_DATA": str(tmp_path),
            "TRUEMARK_URL": "http://testserver",
            "OIDC_ISSUER": f"http://localhost:{provider.server_port}",
            "OIDC_CLIENT_ID": "truemark",
            "OIDC_CLIENT_SECRET": "not-a-secret",
        }
        command = [sys.executable, "-m", "tests.truemark.routes.campus"]
        done = subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stderr
