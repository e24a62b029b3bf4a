"""`execute_io` as a person runs it, on a machine with nothing set up."""

import json
import os
import subprocess
import sys

import pytest

ECHO = {"tid": "é", "code": "print(input())", "inputs": ["é\n"], "outputs": ["é\n"]}
ANSWER = {"tid": "é", "status": "success", "outputs": {"actual": ["é\n"]}, "valid": [True]}


@pytest.fixture
def execute_io(tmp_path):
    def run(stdin, language="Python3"):
        environment = {"PATH": os.environ["PATH"], "TRUEMARK_DATA": str(tmp_path / "data")}
        command = [sys.executable, "-m", "truemark", "execute_io", "--language", language]
        done = subprocess.run(command, input=stdin, env=environment, capture_output=True, timeout=120)
        return done.returncode, [json.loads(line) for line in done.stdout.splitlines()], done.stderr.decode()

    return run


def test_a_file_saved_by_windows_is_answered_without_set_up(execute_io, tmp_path):
    saved = json.dumps(ECHO, indent=2, ensure_ascii=False).replace("\n", "\r\n").encode("utf-16")
    assert execute_io(saved) == (0, [ANSWER], "")
    assert not (tmp_path / "data").exists()


def test_each_line_gets_an_answer_in_order_whatever_is_wrong_with_it(execute_io):
    lines = ['{"tid": "cut', '{"tid": "bare"}', json.dumps(ECHO | {"code": "1 / 0"}), json.dumps(ECHO)]
    code, (cut, bare, crashed, right), stderr = execute_io("\n".join(lines).encode())
    assert "not valid JSON at line 1" in cut["message"]
    assert (bare["tid"], bare["status"], bare["valid"]) == ("bare", "error", [])
    assert "`code`" in bare["message"]
    assert "ZeroDivisionError" in crashed["message"]
    assert (right, code) == (ANSWER, 1)
    assert "2 of 4 requests" in stderr


@pytest.mark.parametrize(("language", "words"), [("cobol", "prolog, python"), ("python", "No request")])
def test_a_mistaken_call_is_explained(execute_io, language, words):
    code, answers, stderr = execute_io(b"", language)
    assert (code, answers) == (1, [])
    assert words in stderr
