"""Tries a question before students see it: the solution must pass, and the starter should not."""

import re
from dataclasses import replace
from typing import Protocol

from grading.question.folder import Reading
from grading.question.frontmatter import INDEX
from grading.question.model import Question
from grading.question.problems import Problem
from grading.text import excerpt
from grading.verdict import Reason, Status, Verdict

_QUOTED_FAILURES = 5
_QUOTED_CHARS = 1_500
_LIMIT_REMEDIES = {
    Reason.TIME_LIMIT: f"Make it or the tests faster, or raise time_limit in {INDEX}.",
    Reason.MEMORY_LIMIT: f"Use less memory, or raise memory_limit in {INDEX}.",
    Reason.OUTPUT_LIMIT: "Print less, in it and in the tests.",
}


class Grades(Protocol):
    def grade(self, question: Question, source: str, /) -> Verdict: ...


def try_question(grader: Grades, reading: Reading) -> Reading:
    """`reading` with what the trial found. One that already has errors comes back as it is."""
    question = reading.question
    if question is None or reading.errors:
        return reading
    reference = grader.grade(question, question.solution)
    if reference.status is not Status.SUCCESS:
        system_fault = reference.reason is Reason.SYSTEM_ERROR
        return replace(reading, errors=(_refusal(question, reference),), system_fault=system_fault)
    starter = grader.grade(question, question.starter)
    warnings = (*reading.warnings, *_warnings(question, reference, starter))
    return replace(reading, warnings=warnings, isolation=reference.isolation)


def _refusal(question: Question, verdict: Verdict) -> Problem:
    solution, tests = f"solution{question.extension}", f"tests{question.extension}"
    file, remedy = solution, f"Mend {solution} or {tests}."
    if verdict.reason is Reason.SYSTEM_ERROR:
        fault = "This machine could not try the question; the folder may be sound."
        remedy = "Run `truemark doctor`, then import again."
    elif verdict.reason is Reason.QUESTION_ERROR:
        file, fault, remedy = tests, "The tests cannot grade the reference solution.", f"Mend {tests}."
    elif verdict.reason is None:
        total = verdict.passed + verdict.failed
        fault = f"The reference solution fails {verdict.failed} of {total} tests."
    else:
        fault = f"The reference solution ends with an error ({verdict.reason.replace('_', ' ')})."
        remedy = _LIMIT_REMEDIES.get(verdict.reason, remedy)
    return Problem(file, fault, remedy, detail=_evidence(verdict))


def _evidence(verdict: Verdict) -> str:
    parts = [f"{failure.test}: {failure.message}" for failure in verdict.failures[:_QUOTED_FAILURES]]
    if len(verdict.failures) > _QUOTED_FAILURES:
        parts.append(f"… and {len(verdict.failures) - _QUOTED_FAILURES} more")
    for text in (verdict.message, verdict.hint, verdict.staff_notes, verdict.stderr):
        if not any(text.strip() in part for part in ("", *parts)):
            parts.append(text.strip())
    return "\n".join(excerpt(part, _QUOTED_CHARS) for part in parts)


def _warnings(question: Question, reference: Verdict, starter: Verdict) -> list[Problem]:
    found = []
    file = f"starter{question.extension}"
    if starter.status is Status.SUCCESS:
        remedy = "Take the answer out of it, or add tests."
        found.append(Problem(file, "The starter already passes every test.", remedy))
    elif starter.is_our_fault:
        remedy = "Check that the tests also report on a wrong answer."
        found.append(Problem(file, "The starter could not be graded.", remedy, detail=_evidence(starter)))
    name = question.entry_point.partition(".")[0]
    if not re.search(rf"(?<![\w$]){re.escape(name)}(?![\w$])", question.solution):
        fault = f"The reference solution has nothing named {name}, yet students will be told to define it."
        remedy = "Give the name of the function or class that the tests call."
        found.append(Problem(INDEX, fault, remedy, field="entry_point"))
    if reference.cpu_seconds > question.time_limit * 0.75:
        fault = f"The reference solution takes {reference.cpu_seconds:.1f} s of {question.time_limit:g} s."
        remedy = "Raise the limit, so that a slightly slower answer passes too."
        found.append(Problem(INDEX, fault, remedy, field="time_limit"))
    return found
