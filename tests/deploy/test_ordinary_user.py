"""The main flow from a wheel, without privileges: as `nobody` when root runs the tests."""

import json
import os
import pwd
import shutil
import subprocess
import sysconfig
import tempfile
from pathlib import Path

import pytest

from testbed.site import CHECKOUT, Site
from testbed.student import Student, run_with
from tests.support.wheel import install_wheel

IS_ROOT = os.geteuid() == 0
USER = pwd.getpwnam("nobody") if IS_ROOT else pwd.getpwuid(os.geteuid())
# Held as the systemd units hold it: no capabilities, and no way to gain any.
UNPRIVILEGED = ["setpriv", "--no-new-privs", "--pdeathsig=TERM"]
if IS_ROOT:
    UNPRIVILEGED += [
        f"--reuid={USER.pw_uid}",
        f"--regid={USER.pw_gid}",
        "--clear-groups",
        "--bounding-set=-all",
    ]
ANSWERS = [
    ("add-two-numbers", "python", "solution.py"),
    ("balanced-brackets", "java", "solution.java"),
    ("sum-of-numbers", "c", "solution.c"),
]


@pytest.fixture
def site():
    # Not tmp_path, which only its owner can enter.
    with tempfile.TemporaryDirectory(prefix="truemark-user-") as name:
        folder, dependencies = Path(name), sysconfig.get_path("purelib")
        environment = install_wheel(folder)
        if subprocess.run([*UNPRIVILEGED, "test", "-r", dependencies]).returncode:
            [pointer] = environment.glob("lib/*/site-packages/dependencies.pth")
            pointer.write_text(str(shutil.copytree(dependencies, folder / "dependencies")))
        for slug, _, _ in ANSWERS:
            shutil.copytree(CHECKOUT / "questions" / slug, folder / "questions" / slug)
        subprocess.run(["chown", "-RP", f"{USER.pw_uid}:{USER.pw_gid}", folder], check=True)
        home = {"HOME": name, "XDG_CACHE_HOME": "", "PATH": "/usr/bin:/bin"}
        site = Site(folder, environment=home, program=[*UNPRIVILEGED, str(environment / "bin/truemark")])
        try:
            yield site
        finally:
            site.stop()


def test_an_ordinary_user_serves_imports_and_grades(site):
    site.start("--questions", site.folder / "questions", "--batch-workers", 0, "--web-workers", 1)
    assert "Not every question" not in site.output, site.output
    assert (site.data / "secret_key").stat().st_uid == USER.pw_uid != 0
    [account] = json.loads(
        site.python(f"{(CHECKOUT / 'testbed/accounts.py').read_text()}\nprint_new_students(1)")
    )
    student = Student(site.url, *account)

    async def answer_all():
        for slug, language, file in ANSWERS:
            await student.submit(slug, (CHECKOUT / "questions" / slug / file).read_text(), language)
        await student.submit("add-two-numbers", "while True: pass", "python")

    run_with([student], answer_all())
    verdicts = site.python(
        "from truemark.submissions.models import Submission\n"
        "print(*(each.reason or each.status for each in Submission.objects.order_by('pk')))"
    )
    assert verdicts.split() == ["success", "success", "success", "time_limit"]
