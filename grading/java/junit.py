"""Turns the rows of a JUnit run into a verdict."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, fields

from grading.feedback import question_error
from grading.java import traces
from grading.java.build import Program
from grading.java.sources import TESTS_FILE
from grading.text import VALUE_CHARS, excerpt
from grading.verdict import CaseResult, Verdict

_POINTS = re.compile(r"points:(\d{1,6}(?:\.\d+)?)")


@dataclass(frozen=True)
class _Row:
    """As JUnitTests.java sends it."""

    kind: str
    name: str
    class_name: str
    method: str
    points_tag: str
    hidden: str
    detail: str
    compared: str
    expected: str
    actual: str
    output: str


def verdict_from_rows(sent: Sequence[Sequence[str]], program: Program, *, may_be_empty: bool) -> Verdict:
    rows = [_Row(*values) for values in sent if len(values) == len(fields(_Row))]
    if not rows and not may_be_empty:
        return _broken("JUnit found no test to run. Test methods must not be private, static or @Disabled.")
    for row in rows:
        if not _POINTS.fullmatch(row.points_tag):
            return _broken(
                f'{row.method} has @Tag("{row.points_tag}"). Give a number, as in @Tag("points:3").'
            )
    code = program.layout.test_code
    places = {key: _place(code, *key) for key in {(row.class_name, row.method) for row in rows}}
    rows.sort(key=lambda row: places[row.class_name, row.method])
    return Verdict.of_tests([_result(row, program) for row in rows])


def _place(code: str, class_name: str, method: str) -> int:
    """Where a test method is declared. JUnit's own order follows a hash of the names."""
    start = 0
    for name in class_name.rpartition(".")[2].split("$"):
        if found := re.compile(rf"\bclass\s+{re.escape(name)}\b").search(code, start):
            start = found.start()
    declaration = re.compile(rf"[\w>\]]\s+{re.escape(method)}\s*\(")
    found = declaration.search(code, start) or declaration.search(code)
    return found.start() if found and method else len(code)


def _result(row: _Row, program: Program) -> CaseResult:
    message = row.detail
    if row.kind == "threw":
        message = traces.shorten(row.detail, program.submission).strip()
    elif row.kind == "skipped":
        message = f"This test could not run, so it earns no points. {row.detail}".strip()
    elif row.kind == "failed" and not message:
        message = "An assertion failed."
    compared = row.compared == "true"
    return CaseResult(
        name=excerpt(row.name, 200),
        passed=row.kind == "passed",
        points=float(row.points_tag.removeprefix("points:")),
        hidden=row.hidden == "true",
        message=excerpt(message, VALUE_CHARS),
        expected=excerpt(row.expected, VALUE_CHARS) if compared else None,
        actual=excerpt(row.actual, VALUE_CHARS) if compared else None,
        output=excerpt(row.output, VALUE_CHARS),
    )


def _broken(notes: str) -> Verdict:
    return question_error(f"{TESTS_FILE}: {notes}")
