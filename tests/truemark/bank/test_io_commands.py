import json
from io import StringIO

import pytest
from django.core.management import CommandError, call_command


def test_grade_tells_the_language_from_the_extension_or_the_option(tmp_path):
    call_command("new_question", "greet", tmp_path, "--type", "io", stdout=StringIO())
    for name in ("answer.sh", "answer.txt"):
        (tmp_path / name).write_text('read name\necho "hi $name"\n')

    def grade(name, *options):
        printed = StringIO()
        call_command("grade", tmp_path / "greet", tmp_path / name, "--json", *options, stdout=printed)
        return json.loads(printed.getvalue())

    assert grade("answer.sh")["outputs"] == {"actual": ["hi Ada\n", "hi Grace\n"]}
    assert grade("answer.txt", "--language", "Bash")["valid"] == [True, True]
    with pytest.raises(CommandError, match="could not be graded"):
        grade("answer.txt")
    with pytest.raises(CommandError, match="not a known language"):
        grade("answer.sh", "--language", "cobol")
