"""The specification's answer, from real runs."""

import pytest

from grading.executor import execution
from grading.executor.request import read_request
from grading.languages import UnknownLanguage, find_language

DOUBLE = {"tid": "t", "code": "print(2 * int(input()))", "inputs": ["2\n", "5\n"], "outputs": ["4\n", "10\n"]}


@pytest.fixture
def answer(grader):
    return lambda **fields: grader.execute(find_language("python"), read_request(DOUBLE | fields))


def test_a_right_answer_has_the_specified_keys_and_no_others(answer):
    assert answer() == {
        "tid": "t",
        "status": "success",
        "outputs": {"actual": ["4\n", "10\n"]},
        "valid": [True, True],
    }


def test_mirror_copies_the_inputs_and_expected_outputs(answer):
    assert answer(mirror=True, outputs=["4\n", "10"]) == {
        "tid": "t",
        "status": "failed",
        "inputs": ["2\n", "5\n"],
        "outputs": {"expected": ["4\n", "10"], "actual": ["4\n", "10\n"]},
        "valid": [True, False],
    }


def test_compare_loosens_the_match_and_leaves_the_output_alone(answer):
    got = answer(compare="float", tolerance=0.1, outputs=["4.2", "12"])
    assert (got["valid"], got["outputs"]["actual"]) == ([True, False], ["4\n", "10\n"])


def test_a_crash_on_one_input_leaves_the_others_their_results(answer):
    got = answer(inputs=["x\n", "5\n"], header="import os\nimport sys", details=True)
    assert (got["status"], got["valid"]) == ("error", [False, True])
    assert got["message"].startswith("Input 1: Your code ended with exit code 1.")
    assert 'File "main.py", line 1' in got["message"]
    crashed, fine = got["details"]
    assert (crashed["reason"], fine["reason"], fine["stderr"]) == ("runtime_error", None, "")
    assert "ValueError" in crashed["stderr"]
    assert set(fine) == {"reason", "time", "memory", "stderr"}
    assert fine["memory"] > 0


def test_the_right_output_is_not_valid_after_a_failing_exit(answer):
    got = answer(code=DOUBLE["code"] + "\nraise SystemExit(3)")
    assert (got["outputs"]["actual"], got["valid"]) == (["4\n", "10\n"], [False, False])
    assert got["message"].count("exit code 3") == 1


def test_a_compile_error_still_has_one_result_for_each_input(answer):
    got = answer(code="print(", outputs=["", ""])
    assert got["message"].startswith("Compile error:")
    assert (got["outputs"], got["valid"]) == ({"actual": ["", ""]}, [False, False])


@pytest.mark.parametrize(
    ("fields", "reason", "words"),
    [
        ({"code": "for _ in range(10**8): pass", "time_limit": 0.05}, "time_limit", "time"),
        ({"code": "kept = b'x' * (100 << 20)", "memory_limit": 32}, "memory_limit", "memory"),
        ({"code": "print('x' * (3 << 20))"}, "output_limit", "output limit"),
    ],
)
def test_a_limit_is_named_in_words(answer, fields, reason, words):
    got = answer(inputs=[""], outputs=[""], details=True, **fields)
    assert (got["status"], got["details"][0]["reason"]) == ("error", reason)
    assert words in got["message"].lower()


@pytest.mark.parametrize("cap", ["TOTAL_SECONDS", "TOTAL_OUTPUT_BYTES"])
def test_inputs_past_a_total_cap_are_not_run(answer, monkeypatch, cap):
    monkeypatch.setattr(execution, cap, 0)
    got = answer(code="sum(range(10**6))\n" + DOUBLE["code"])
    assert got["valid"] == [True, False]
    assert got["message"].startswith("Input 2: Not run")


def test_input_passes_byte_for_byte(answer):
    texts = ["", "a\r\nb\r", "\0é😀", "\ufeffno newline"]
    echo = "import sys\nsys.stdout.buffer.write(sys.stdin.buffer.read())"
    got = answer(code=echo, inputs=texts, outputs=texts)
    assert (got["status"], got["outputs"]["actual"]) == ("success", texts)


def test_a_stray_byte_is_shown_escaped_and_does_not_match_its_escape(answer):
    got = answer(code="import os\nos.write(1, b'\\xff')", inputs=[""], outputs=["\\xff"])
    assert (got["outputs"]["actual"], got["valid"]) == (["\\xff"], [False])


def test_each_input_gets_a_fresh_folder(answer):
    code = "import os\nprint(os.path.exists('mark'))\nopen('mark', 'w').close()"
    assert answer(code=code)["outputs"]["actual"] == ["False\n", "False\n"]


def test_body_header_and_footer_make_one_program(answer):
    parts = {"header": "import math", "footer": "def twice(n):\r\n    return math.prod([2, n])"}
    assert answer(code=None, body="print(twice(int(input())))", **parts)["status"] == "success"


def test_a_missing_toolchain_names_its_package(answer, monkeypatch):
    monkeypatch.setattr(type(find_language("python")), "version_command", ("no-such-program",))
    with pytest.raises(execution.MissingToolchain, match="apt-get install python3"):
        answer()


@pytest.mark.parametrize(
    ("alias", "name"),
    [("C++", "cpp"), ("golang", "go"), ("JavaScript", "nodejs"), ("php7", "php"), ("Algol 68", "algol68")],
)
def test_the_usual_aliases_are_known(alias, name):
    assert find_language(alias).name == name


@pytest.mark.parametrize("name", ["cobol", "", "7", "c#"])
def test_an_unknown_language_lists_the_known(name):
    with pytest.raises(UnknownLanguage, match="prolog, python"):
        find_language(name)
