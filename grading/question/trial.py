"""Tries a question before students see it: the solution must pass, and the starter should not."""

import re
from dataclasses import replace

from grading.executor.execution import MissingToolchain
from grading.languages import all_languages
from grading.question.folder import Reading
from grading.question.frontmatter import INDEX
from grading.question.isolation import Grades, fall_back_warning, refused_operations, settle_isolation
from grading.question.model import Question
from grading.question.problems import Problem
from grading.question.programs import program_path
from grading.text import excerpt
from grading.verdict import Isolation, Reason, Status, Verdict

_QUOTED_FAILURES = 5
_QUOTED_CHARS = 1_500
_UNTRIED = "This machine could not try the question; the folder may be sound."
_LIMIT_REMEDIES = {
    Reason.TIME_LIMIT: f"Make it or the tests faster, or raise time_limit in {INDEX}.",
    Reason.MEMORY_LIMIT: f"Use less memory, or raise memory_limit in {INDEX}.",
    Reason.OUTPUT_LIMIT: "Print less, in it and in the tests.",
}


def try_question(grader: Grades, reading: Reading) -> Reading:
    """`reading` with what the trial found. One that already has errors comes back as it is."""
    question = reading.question
    if question is None or reading.errors:
        return reading
    if question.is_io:
        return _try_io_question(grader, reading, question)
    question, reference, apart = settle_isolation(grader, question)
    if reference.status is not Status.SUCCESS:
        system_fault = reference.reason is Reason.SYSTEM_ERROR
        return replace(reading, errors=(_refusal(question, reference),), system_fault=system_fault)
    starter = grader.grade(question, question.starter)
    fall_back = [fall_back_warning(apart, _evidence(apart))] if apart else []
    warnings = (*fall_back, *reading.warnings, *_warnings(question, reference, starter))
    return replace(reading, question=question, warnings=warnings, isolation=reference.isolation)


def _try_io_question(grader: Grades, reading: Reading, question: Question) -> Reading:
    """Each solution whose toolchain is here is tried, and there must be one."""
    languages = all_languages()
    solved = [name for name in languages if program_path(question.files, "solution", name)]
    # `all` means whatever the host has.
    listed = () if len(question.languages) == len(languages) else question.languages
    installed = {name for name in {*solved, *question.languages} if languages[name].is_installed()}
    for needed in (solved, question.languages):
        if installed.isdisjoint(needed):
            remedy = str(MissingToolchain(languages[needed[0]]))
            refusal = Problem(INDEX, _UNTRIED, remedy, field="language")
            return replace(reading, errors=(refusal,), system_fault=True)
    warnings = [
        Problem(
            INDEX,
            f"Students cannot use {name} yet.",
            str(MissingToolchain(languages[name])),
            field="language",
        )
        for name in listed
        if name not in installed
    ]
    for name in sorted(installed):
        single = replace(question, language=name, offered_languages=())
        if name in solved:
            reference = grader.grade(single, single.solution)
            if reference.status is not Status.SUCCESS:
                system_fault = reference.reason is Reason.SYSTEM_ERROR
                return replace(reading, errors=(_refusal(single, reference),), system_fault=system_fault)
            warnings += _time_warnings(single, reference)
        if program_path(question.files, "starter", name):
            warnings += _starter_warnings(single, grader.grade(single, single.starter))
    return replace(reading, warnings=(*reading.warnings, *warnings), isolation=Isolation.APART)


def _path(question: Question, stem: str) -> str:
    path = program_path(question.files, stem, question.language) if question.is_io else None
    return path or f"{stem}{question.extension}"


def _refusal(question: Question, verdict: Verdict) -> Problem:
    solution = _path(question, "solution")
    tests = "the cases in tests/" if question.is_io else _path(question, "tests")
    file, remedy = solution, f"Mend {solution} or {tests}."
    if verdict.reason is Reason.SYSTEM_ERROR:
        fault = _UNTRIED
        remedy = "Run `truemark doctor`, then import again."
    elif verdict.reason is Reason.QUESTION_ERROR:
        file, fault, remedy = tests, "The tests cannot grade the reference solution.", f"Mend {tests}."
    elif verdict.reason is None:
        total = verdict.passed + verdict.failed
        fault = f"The reference solution fails {verdict.failed} of {total} tests."
    else:
        fault = f"The reference solution ends with an error ({verdict.reason.replace('_', ' ')})."
        remedy = _LIMIT_REMEDIES.get(verdict.reason, remedy)
    if refused_operations(verdict):
        remedy += f" If they must share a process, write `isolation: shared` in {INDEX}."
    return Problem(file, fault, remedy, detail=_evidence(verdict))


def _evidence(verdict: Verdict) -> str:
    parts = [f"{failure.test}: {failure.message}" for failure in verdict.failures[:_QUOTED_FAILURES]]
    if len(verdict.failures) > _QUOTED_FAILURES:
        parts.append(f"… and {len(verdict.failures) - _QUOTED_FAILURES} more")
    printed = next((test.output for test in verdict.tests if not test.passed), "")
    for text in (verdict.message, verdict.hint, verdict.staff_notes, verdict.stderr, printed):
        if not any(text.strip() in part for part in ("", *parts)):
            parts.append(text.strip())
    return "\n".join(excerpt(part, _QUOTED_CHARS) for part in parts)


def _warnings(question: Question, reference: Verdict, starter: Verdict) -> list[Problem]:
    found = _starter_warnings(question, starter)
    name = question.entry_point.partition(".")[0]
    if not re.search(rf"(?<![\w$]){re.escape(name)}(?![\w$])", question.solution):
        fault = f"The reference solution has nothing named {name}, yet students will be told to define it."
        remedy = "Give the name of the function or class that the tests call."
        found.append(Problem(INDEX, fault, remedy, field="entry_point"))
    return found + _time_warnings(question, reference)


def _starter_warnings(question: Question, starter: Verdict) -> list[Problem]:
    file = _path(question, "starter")
    if starter.status is Status.SUCCESS:
        remedy = "Take the answer out of it, or add tests."
        return [Problem(file, "The starter already passes every test.", remedy)]
    if starter.is_our_fault:
        remedy = "Check that the tests also report on a wrong answer."
        return [Problem(file, "The starter could not be graded.", remedy, detail=_evidence(starter))]
    return []


def _time_warnings(question: Question, reference: Verdict) -> list[Problem]:
    if reference.cpu_seconds <= question.time_limit * 0.75:
        return []
    subject = _path(question, "solution") if question.is_io else "The reference solution"
    fault = f"{subject} takes {reference.cpu_seconds:.1f} s of {question.time_limit:g} s."
    remedy = "Raise the limit, so that a slightly slower answer passes too."
    return [Problem(INDEX, fault, remedy, field="time_limit")]
