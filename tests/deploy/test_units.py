"""deploy/ as its programs' own validators see it. Nothing is loaded or started."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from testbed.site import CHECKOUT, MANAGE, bare_environment

DEPLOY = CHECKOUT / "deploy"
UNITS = sorted(path.name for path in DEPLOY.iterdir() if path.suffix in (".service", ".slice", ".timer"))


def run(program, *arguments, **options):
    found = shutil.which(program, path=f"{os.environ['PATH']}:/usr/sbin:/sbin")
    assert found, f"{program} is missing. Run scripts/setup --dev."
    return subprocess.run([found, *arguments], capture_output=True, text=True, **options)


def complaints_about_units(folder, extra_line=""):
    for name in UNITS:
        text = (DEPLOY / name).read_text().replace("/opt/truemark/bin", str(Path(sys.executable).parent))
        (folder / name).write_text(text.replace("[Service]\n", f"[Service]\n{extra_line}\n"))
    finished = run("systemd-analyze", "verify", "--man=no", *(folder / name for name in UNITS))
    # It exits with 0 after a setting that it does not understand, and remarks on the machine's own units too.
    ours = [line for line in finished.stderr.splitlines() if "truemark" in line]
    return finished.returncode, ours


def test_systemd_accepts_the_units_and_would_notice_a_slip(tmp_path):
    assert complaints_about_units(tmp_path) == (0, [])
    assert complaints_about_units(tmp_path, "MemoryMax=lots")[1]


@pytest.mark.parametrize("unit", [name for name in UNITS if name.endswith(".service")])
def test_each_service_runs_a_command_that_exists(unit, tmp_path):
    [command] = re.findall(r"(?m)^ExecStart=\S+ (.*)", (DEPLOY / unit).read_text())
    script = (
        f'. "{DEPLOY}/truemark.env"; unset TRUEMARK_URL; TRUEMARK_DATA="{tmp_path}"; exec "$@" {command} -h'
    )
    finished = run("sh", "-aec", script, "sh", *MANAGE, env=bare_environment())
    assert finished.returncode == 0, finished.stderr


def test_the_environment_file_passes_the_deployment_checks(tmp_path):
    script = f'. "{DEPLOY}/truemark.env"; TRUEMARK_DATA="{tmp_path}/data"; exec "$@"'
    check = [*MANAGE, "check", "--deploy", "--fail-level", "WARNING"]
    finished = run("sh", "-aec", script, "sh", *check, env=bare_environment())
    assert "no issues" in finished.stdout, finished.stderr


def test_the_admin_script_parses():
    assert run("sh", "-n", DEPLOY / "truemark-admin").returncode == 0


def test_apparmor_compiles_the_profile():
    profile = (DEPLOY / "truemark-bwrap.apparmor").read_text()
    if not Path("/etc/apparmor.d/abi/4.0").exists():
        # AppArmor 3, as in Debian 12, predates the one rule, so it can check only what surrounds it.
        profile = profile.replace("abi/4.0", "abi/3.0").replace("  userns,\n", "")
    compile_only = ("apparmor_parser", "--skip-kernel-load", "--skip-cache")
    finished = run(*compile_only, input=profile)
    assert finished.returncode == 0, finished.stderr
    assert run(*compile_only, input=profile.replace("unconfined", "unconfirmed")).returncode
