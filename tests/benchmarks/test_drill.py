import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from django.db import connection

from benchmarks.drill import ledger
from benchmarks.drill.coursework import FUNCTION, Answer, Result
from benchmarks.drill.crowd import Post
from benchmarks.drill.ledger import Row, Span
from testbed.site import CHECKOUT, bare_environment
from tests.factories import make_classroom, make_submission, make_verdict
from truemark.submissions.models import Submission, verdict_fields

POST = Post(Answer(1, FUNCTION, 2), user_id=5, sent_at=10, acknowledged_at=11, submission_id=7)
ROW = Row(7, 5, POST.answer.source, 1, Result("success", "", 1), written_at=[12])


def python(*arguments):
    options = {"cwd": CHECKOUT, "env": bare_environment(), "capture_output": True, "text": True}
    return subprocess.run([sys.executable, *arguments], timeout=600, **options)


@pytest.fixture(scope="module")
def drills():
    """Side by side, since they mostly wait."""
    with ThreadPoolExecutor() as pool:
        short = ("-m", "benchmarks.drill", "--short")
        yield pool.submit(python, *short), pool.submit(python, *short, "--no-sweeper")


def test_the_short_drill_loses_nothing(drills):
    finished = drills[0].result()
    assert finished.returncode == 0, finished.stdout + finished.stderr
    counts = r"acknowledged \d{3,}, lost 0, recorded twice 0, wrong verdicts 0, processes left over 0"
    assert re.fullmatch(counts, finished.stdout.splitlines()[-1])


def test_the_drill_fails_without_the_sweeper(drills):
    finished = drills[1].result()
    assert finished.returncode == 1, finished.stdout + finished.stderr
    assert re.match(r"acknowledged \d+, lost [1-9]", finished.stdout.splitlines()[-1])


@pytest.mark.parametrize(
    ("rows", "counts"),
    [
        ([ROW], (0, 0, 0)),
        ([], (1, 0, 0)),
        ([replace(ROW, written_at=[])], (1, 0, 0)),
        ([replace(ROW, written_at=[101])], (1, 0, 0)),
        ([replace(ROW, source="another's")], (1, 0, 0)),
        ([ROW, replace(ROW, pk=8)], (0, 1, 0)),
        ([replace(ROW, written_at=[12, 13])], (0, 1, 0)),
        ([replace(ROW, result=Result("error", "system_error", 0))], (0, 0, 1)),
        ([replace(ROW, version=2, result=POST.answer.result_on(2))], (0, 0, 1)),
    ],
)
def test_each_kind_of_harm_is_counted(rows, counts):
    found = ledger.tally([POST], rows, reimport=Span(20, 30), deadline=100)
    assert (len(found.lost), len(found.twice), len(found.wrong)) == counts


def test_the_trigger_sees_the_same_result_written_again(db):
    room = make_classroom()
    submission = make_submission(room.student, room.question)
    connection.check_constraints()
    ledger.watch_results(connection.connection)
    result = verdict_fields(make_verdict(True))
    Submission.claim(submission.pk).finish(result)
    Submission.objects.update(**result)
    [row] = ledger.read_rows(connection.connection)
    assert len(row.written_at) == 2


def test_an_orphan_in_its_own_session_is_still_a_descendant():
    finished = python(
        "-c",
        "import signal, subprocess; from benchmarks.drill import family; family.adopt_orphans();"
        "subprocess.run(['setsid', '--fork', 'sleep', '20']);"
        "print(len(alive := family.descendants())); family.send(signal.SIGKILL, alive)",
    )
    assert finished.stdout == "1\n", finished.stderr
