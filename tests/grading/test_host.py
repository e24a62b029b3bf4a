import pytest

from grading.host import check_language, telling_line
from grading.languages.bash import Bash


def test_a_working_language_is_listed_with_its_version(grader):
    finding = check_language(grader, Bash())
    assert finding.ok
    assert finding.detail.startswith("GNU bash, version ")


def test_a_missing_toolchain_names_its_package_and_is_no_fault(grader):
    class Missing(Bash):
        version_command = ("no-such-shell",)
        package = "example-shell"

    finding = check_language(grader, Missing())
    assert (finding.ok, finding.absent) == (True, True)
    assert finding.remedy.endswith("install example-shell")


@pytest.mark.parametrize(
    ("code", "said"), [("echo bye", "bye"), ("nope", "not found"), ("fi", "syntax error")]
)
def test_a_failed_self_test_says_why(grader, code, said):
    class Broken(Bash):
        self_test = code

    finding = check_language(grader, Broken())
    assert not finding.ok
    assert said in finding.detail


def test_the_telling_line_of_a_traceback_is_its_exception():
    traceback = 'Traceback (most recent call last):\n  File "a.py"\n    raise error\nKeyError: 1\nRun doctor.'
    assert telling_line(traceback) == "KeyError: 1"
