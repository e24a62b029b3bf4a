import json
import subprocess

from testbed.site import MANAGE, bare_environment
from tests.factories import write_folder


def run(tmp_path, *arguments):
    environment = bare_environment() | {"TRUEMARK_DATA": str(tmp_path / "data")}
    command = [*MANAGE, "audit_questions", *map(str, arguments)]
    return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=120)


def test_a_bad_folder_does_not_stop_the_rest_and_nothing_is_set_up(tmp_path):
    (write_folder(tmp_path / "bank", "broken") / "tests.py").unlink()
    write_folder(tmp_path / "bank", "sound")
    done = run(tmp_path, tmp_path / "bank", "--json")
    broken, sound = map(json.loads, done.stdout.splitlines())
    assert (broken["folder"], broken["caught"], broken["survivors"]) == ("broken", 0, [])
    assert "tests.py" in broken["error"]
    assert (sound["folder"], sound["caught"], sound["survivors"]) == ("sound", 7, [])
    assert done.returncode == 1
    assert not (tmp_path / "data").exists()


def test_one_question_shows_its_survivors_as_diffs(tmp_path):
    tests = write_folder(tmp_path, "add") / "tests.py"
    tests.write_text(tests.read_text().replace("(1, 2, 3), ", ""))
    done = run(tmp_path, tests.parent)
    assert done.returncode == 0
    assert "+    return a - b" in done.stdout
    assert "may be equivalent" in done.stdout
