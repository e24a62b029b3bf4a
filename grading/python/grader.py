"""Runs a Python question's tests on a submission."""

from dataclasses import replace

from grading.feedback import question_limits
from grading.python.forms import form_of
from grading.python.judging import judge
from grading.python.runtime import tests_call
from grading.python.transcript import Transcript, with_room_for_marks
from grading.question.model import Question
from grading.sandbox import Job, Sandbox
from grading.sandbox.journal import Journal
from grading.verdict import Verdict


def grade_python(sandbox: Sandbox, question: Question, source: str, *, visible_only: bool) -> Verdict:
    helpers = tuple(content for path, content in question.support_files.items() if path.endswith(".py"))
    form = form_of(question.tests, helpers)
    arguments: list[object] = [form.value, question.entry_point, visible_only]
    files = {**question.support_files, "tests.py": question.tests.encode(), "solution.py": source.encode()}
    limits = question_limits(question)
    with Journal() as journal:
        call = tests_call(sandbox, form, "unittest" in question.tests, arguments)
        job = Job(call, files, limits=with_room_for_marks(limits), channels=[journal.descriptor])
        transcript = Transcript.of(sandbox.run(job), journal.frames(), limits)
    return replace(judge(question, form, transcript), cpu_seconds=transcript.outcome.cpu_seconds)
