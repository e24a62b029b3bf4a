"""The package step of scripts/setup, on a pretend machine that lacks two packages."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from grading.languages import all_languages
from testbed.site import CHECKOUT

PRETEND = {
    "dpkg-query": 'case "$3" in bubblewrap | junit5) exit 1 ;; *) printf installed ;; esac',
    # Failing ends the script before it builds an environment.
    "apt-get": 'echo "apt-get $*"; exit 1',
    "sudo": 'echo "sudo was used"; exec "$@"',
}
ORDINARY_USER = {"user": "nobody"} if os.geteuid() == 0 else {}


@pytest.fixture
def run_setup():
    # Not tmp_path, which an ordinary user cannot enter when root runs the tests.
    with tempfile.TemporaryDirectory() as name:
        scripts = shutil.copytree(CHECKOUT / "scripts", Path(name) / "scripts")
        for program, body in PRETEND.items():
            (scripts / program).write_text(f"#!/bin/sh\n{body}\n")
        for path in (Path(name), scripts, *scripts.iterdir()):
            path.chmod(0o755)
        environment = {"PATH": f"{scripts}:/usr/bin:/bin"}
        yield lambda stdin: subprocess.run(
            [scripts / "setup"], stdin=stdin, env=environment, capture_output=True, text=True, **ORDINARY_USER
        )


def answering(answer, run_setup):
    keyboard, terminal = os.openpty()
    try:
        os.write(keyboard, answer)
        return run_setup(terminal)
    finally:
        os.close(keyboard)
        os.close(terminal)


def test_without_a_terminal_the_command_is_printed(run_setup):
    finished = run_setup(subprocess.DEVNULL)
    assert (finished.returncode, finished.stdout) == (1, "")
    assert "sudo apt-get install --no-install-recommends bubblewrap junit5\n" in finished.stderr


def test_sudo_is_not_used_after_a_no(run_setup):
    finished = answering(b"n\n", run_setup)
    assert (finished.returncode, finished.stdout) == (1, "")
    assert "Install with sudo?" in finished.stderr


def test_after_a_yes_the_lists_are_updated_and_only_what_is_missing_is_installed(run_setup):
    sudo, update, _, install = answering(b"\n", run_setup).stdout.splitlines()
    assert sudo == "sudo was used"
    assert update.endswith(" update")
    assert install.endswith("install --yes --no-install-recommends bubblewrap junit5")


def test_all_languages_asks_for_the_packages_of_every_definition(tmp_path):
    for program, body in (PRETEND | {"dpkg-query": "exit 1"}).items():
        (tmp_path / program).write_text(f"#!/bin/sh\n{body}\n")
        (tmp_path / program).chmod(0o755)
    finished = subprocess.run(
        [CHECKOUT / "scripts/start", "--all-languages"],
        stdin=subprocess.DEVNULL,
        env={"PATH": f"{tmp_path}:/usr/bin:/bin"},
        capture_output=True,
        text=True,
    )
    wanted = {package for language in all_languages().values() for package in language.package.split()}
    assert wanted <= set((finished.stdout + finished.stderr).split())


@pytest.mark.parametrize(("install_code", "has_own_policy"), [(0, False), (100, False), (0, True)])
def test_dev_keeps_services_from_starting_and_leaves_the_policy_as_it_was(
    tmp_path, install_code, has_own_policy
):
    scripts, policy = tmp_path / "scripts", tmp_path / "policy-rc.d"
    pretend = {
        "dpkg-query": "exit 1",
        "apt-get": f'case "$*" in *install*) {policy}; echo "policy said $?"; exit {install_code} ;; esac',
        # As in some containers.
        "systemctl": 'echo "systemctl $*"; exit 1',
        # The first program that the script needs once the packages are in.
        "sha256sum": "echo went on >&2; exit 1",
    }
    scripts.mkdir()
    shutil.copytree(CHECKOUT / "grading/languages", tmp_path / "grading/languages")
    for program, body in pretend.items():
        (scripts / program).write_text(f"#!/bin/sh\n{body}\n")
    text = (CHECKOUT / "scripts/setup").read_text()
    assert text.count("/usr/sbin/policy-rc.d") == text.count("EUID != 0") == 1
    text = text.replace("/usr/sbin/policy-rc.d", str(policy)).replace("EUID != 0", "0")
    (scripts / "setup").write_text(text)
    if has_own_policy:
        policy.write_text("#!/bin/sh\nexit 7\n")
    for path in (*scripts.iterdir(), *tmp_path.glob(policy.name)):
        path.chmod(0o755)
    environment = {"PATH": f"{scripts}:/usr/bin:/bin"}
    finished = subprocess.run([scripts / "setup", "--dev"], env=environment, capture_output=True, text=True)
    assert f"policy said {7 if has_own_policy else 101}" in finished.stdout
    assert policy.exists() == has_own_policy
    assert ("disable nginx" in finished.stdout) == ("went on" in finished.stderr) == (install_code == 0)
