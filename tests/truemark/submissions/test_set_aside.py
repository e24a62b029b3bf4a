"""Work is set aside for what it does to workers, and never for what happens to them."""

import os
import subprocess
import sys
import time
from datetime import timedelta
from types import SimpleNamespace

import pytest
from django.db import connection
from django.utils import timezone

from benchmarks.drill.family import descendants
from grading.grader import Grader
from grading.sandbox import SandboxConfig
from testbed.usage import arguments_of
from tests.factories import RIGHT, make_classroom, make_submission, make_verdict
from truemark.submissions import processing
from truemark.submissions.leases import MAX_TRIES
from truemark.submissions.models import Submission
from truemark.submissions.processing import Processor
from truemark.submissions.services import submit

PASSED = make_verdict(True)


@pytest.fixture
def room(transactional_db, redis, monkeypatch):
    monkeypatch.setattr(processing, "REST_SECONDS", 0)
    monkeypatch.setattr(processing, "RECONNECT_SECONDS", 0)
    return make_classroom()


@pytest.fixture
def waiting(room):
    return make_submission(room.student, room.question)


def try_with(grade, submission):
    Processor(SimpleNamespace(grade=lambda *_, **__: grade())).process(Submission, submission.pk)


def standing():
    return Submission.objects.values_list("state", "status", "tries").get()


def cut_the_connection():
    connection.connection.close()


def test_work_that_kills_every_real_worker_is_set_aside_and_the_next_is_graded(room):
    member = room.member(room.student)
    deadly = submit(member, room.question, f"import subprocess\nsubprocess.run(['sleep', '4.321'])\n{RIGHT}")
    innocent = submit(member, room.question, RIGHT)
    command = [sys.executable, "-m", "truemark", "worker", "--queues", "live"]
    deaths, deadline = 0, time.monotonic() + 240
    while Submission.objects.exclude(state="done").exists():
        worker = subprocess.Popen(command, env=os.environ | {"TRUEMARK_LEASE_SECONDS": "1"})
        try:
            while Submission.objects.exclude(state="done").exists():
                assert time.monotonic() < deadline
                # Nothing in the sandbox can reach its worker, so the test plays the kernel's OOM killer.
                if any("4.321" in arguments_of(pid) for pid in descendants(worker.pid)):
                    deaths += 1
                    break
                time.sleep(0.05)
        finally:
            worker.kill()
            worker.wait()
    assert deaths == MAX_TRIES
    assert Submission.objects.get(pk=deadly.pk).reason == "system_error"
    assert [(each.pk, each.status) for each in Submission.objects.attempts()] == [(innocent.pk, "success")]


@pytest.mark.parametrize("fault", ["cache", "python"])
def test_a_broken_host_uses_up_no_try(waiting, tmp_path, fault):
    (tmp_path / "file").touch()
    configs = {
        "cache": SandboxConfig(cache=tmp_path / "file" / "cache"),
        "python": SandboxConfig(python="/no/such/python"),
    }
    with Grader(configs[fault]) as grader:
        for _ in range(MAX_TRIES + 1):
            Processor(grader).process(Submission, waiting.pk)
    assert standing() == ("queued", "", 0)


def test_an_outage_during_a_try_uses_up_none(waiting):
    def read_without_a_connection():
        cut_the_connection()
        Submission.objects.count()

    for _ in range(MAX_TRIES + 1):
        try_with(read_without_a_connection, waiting)
    assert standing() == ("queued", "", 0)


def test_a_result_waits_for_the_database(waiting):
    try_with(lambda: cut_the_connection() or PASSED, waiting)
    assert standing() == ("done", "success", 1)


def test_a_worker_that_lost_its_lease_and_lived_gives_its_try_back(waiting):
    def be_overtaken():
        Submission.objects.update(lease_expires_at=timezone.now() - timedelta(seconds=5))
        Submission.claim(waiting.pk)
        return PASSED

    try_with(be_overtaken, waiting)
    assert standing() == ("running", "", 1)
