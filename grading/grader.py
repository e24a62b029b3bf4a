"""The one way in: a question and a submission give a verdict."""

import logging
import traceback
from collections.abc import Callable
from dataclasses import replace
from typing import Self, TypeVar

from grading.executor.answer import Answer, answer_for
from grading.executor.execution import MissingToolchain, execute
from grading.executor.language import Language, Workshop
from grading.executor.question import grade_cases, run_on_input
from grading.executor.request import Request
from grading.java.grader import JavaGrader
from grading.python.grader import grade_python
from grading.question.model import MAX_SOURCE_BYTES, Question
from grading.sandbox import HostError, Job, Sandbox, SandboxConfig, SandboxError
from grading.source import decode_source
from grading.text import printable
from grading.verdict import Reason, Verdict

logger = logging.getLogger(__name__)

_OUR_FAULT = "Something went wrong on the server. This is not your fault and does not count against you."

_Result = TypeVar("_Result")


class Grader:
    """Keeps warm sandboxes between submissions. For one thread at a time."""

    def __init__(self, config: SandboxConfig | None = None) -> None:
        self.sandbox = Sandbox(config)
        self.workshop = Workshop(self.sandbox)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.workshop.close()
        self.sandbox.close()

    def grade(
        self,
        question: Question,
        source: str | bytes,
        *,
        language: str | None = None,
        visible_only: bool = False,
        custom_input: str | None = None,
        gives_up: bool = False,
    ) -> Verdict:
        """Never raises: a fault of ours is a `system_error`. With `visible_only`, hidden tests are left out.

        With `custom_input`, an `io` question's program runs once on that text, and nothing is compared.
        With `gives_up`, a `code` question's run is not taken up again after a time-out or a crash.
        """
        language = language or question.language
        if language not in question.languages:
            message = f"This question takes {', '.join(question.languages)}, not {printable(language[:40])}."
            return Verdict.error(Reason.QUESTION_ERROR, message)
        raw = source if isinstance(source, bytes) else source.encode(errors="backslashreplace")
        # As UTF-32, a source within the limit takes four times the room.
        text = decode_source(raw[: 4 * MAX_SOURCE_BYTES + 8])
        if len(text.encode()) > MAX_SOURCE_BYTES:
            return Verdict.error(
                Reason.COMPILE_ERROR,
                f"Your code is longer than the limit of {MAX_SOURCE_BYTES // 1024} KB.",
                hint="Check that you sent the right file.",
            )
        try:
            verdict = self._twice(
                lambda: self._grade(question, text, language, visible_only, custom_input, gives_up)
            )
        except SandboxError as error:
            notes = f"{error}\nRun `truemark doctor` on the worker's host to see how to mend it."
            fault = Verdict.error(Reason.SYSTEM_ERROR, _OUR_FAULT, staff_notes=printable(notes))
            return replace(fault, blames_host=isinstance(error, HostError))
        except Exception:
            logger.exception("Grading %s failed", question.id)
            return Verdict.error(
                Reason.SYSTEM_ERROR, _OUR_FAULT, staff_notes=printable(traceback.format_exc())
            )
        return verdict.without_hidden_tests() if visible_only else verdict

    def execute(self, language: Language, request: Request) -> Answer:
        """The executor's answer. Raises `SandboxError` when the host is at fault."""
        inputs = [text.encode() for text in request.inputs]
        execution = self._twice(
            lambda: execute(self.workshop, language, request.source, inputs, request.limits)
        )
        return answer_for(request, execution)

    def _twice(self, work: Callable[[], _Result]) -> _Result:
        try:
            return work()
        except MissingToolchain:
            raise
        except SandboxError:
            # A warm part may have died under this run, and fresh ones may do.
            self.close()
        try:
            return work()
        except SandboxError:
            self._require_a_working_host()
            raise

    def _require_a_working_host(self) -> None:
        self.close()
        try:
            self.sandbox.run(Job(["true"]))
        except SandboxError as error:
            raise HostError(str(error)) from error

    def _grade(
        self,
        question: Question,
        source: str,
        language: str,
        visible_only: bool,
        custom_input: str | None,
        gives_up: bool,
    ) -> Verdict:
        if question.is_io:
            if custom_input is not None:
                return run_on_input(self.workshop, question, language, source, custom_input)
            cases = question.samples if visible_only else question.cases
            return grade_cases(self.workshop, question, language, source, cases)
        if question.language == "java":
            return self.workshop.keep(JavaGrader).grade(
                question, source, visible_only=visible_only, gives_up=gives_up
            )
        return grade_python(self.sandbox, question, source, visible_only=visible_only, gives_up=gives_up)
