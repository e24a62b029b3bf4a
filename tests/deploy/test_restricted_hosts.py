"""What `doctor` says on a host that restricts user namespaces, played by a namespace of the test's own."""

import json
import shlex
import subprocess

import pytest

from testbed.site import MANAGE, bare_environment


def sandbox_finding(command, folder):
    environment = bare_environment() | {
        "TRUEMARK_DATA": f"{folder}/data",
        "TRUEMARK_CACHE": f"{folder}/cache",
    }
    finished = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=120)
    assert finished.returncode == 1 and finished.stdout, finished.stderr
    findings = map(json.loads, finished.stdout.splitlines())
    return next(finding for finding in findings if finding["name"] == "Sandbox")


@pytest.mark.parametrize("allowed", [0, 1])
def test_too_few_namespaces_name_the_setting_to_raise(tmp_path, allowed):
    # The limit belongs to the new namespace. If that cannot be made, the script does not run.
    unshare = ["unshare", "--user", "--map-user=1000", "--map-group=1000", "--keep-caps"]
    script = (
        f"echo {allowed} > /proc/sys/user/max_user_namespaces && "
        f"exec setpriv --inh-caps=-all --ambient-caps=-all {shlex.join(MANAGE)} doctor --json"
    )
    finding = sandbox_finding([*unshare, "sh", "-c", script], tmp_path)
    assert not finding["ok"]
    assert "sysctl -w user.max_user_namespaces=" in finding["remedy"]


def test_root_in_a_container_with_one_uid_is_told_so(tmp_path):
    finding = sandbox_finding(["unshare", "--user", "--map-root-user", *MANAGE, "doctor", "--json"], tmp_path)
    assert not finding["ok"]
    assert "as an ordinary user" in finding["remedy"]
