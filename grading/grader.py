"""The one way in: a question and a submission give a verdict."""

import logging
import traceback
from collections.abc import Callable
from typing import Self, TypeVar

from grading.executor.answer import Answer, answer_for
from grading.executor.execution import MissingToolchain, execute
from grading.executor.language import Language, Workshop
from grading.executor.request import Request
from grading.java.grader import JavaGrader
from grading.python.grader import grade_python
from grading.question.model import MAX_SOURCE_BYTES, Question
from grading.sandbox import Sandbox, SandboxConfig, SandboxError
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

    def grade(self, question: Question, source: str | bytes, *, visible_only: bool = False) -> Verdict:
        """Never raises: a fault of ours is a `system_error`. With `visible_only`, hidden tests are left out."""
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
            verdict = self._twice(lambda: self._grade(question, text, visible_only))
        except SandboxError as error:
            notes = f"{error}\nRun `truemark doctor` on the worker's host to see how to mend it."
            return Verdict.error(Reason.SYSTEM_ERROR, _OUR_FAULT, staff_notes=printable(notes))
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
            return work()

    def _grade(self, question: Question, source: str, visible_only: bool) -> Verdict:
        if question.language == "java":
            return self.workshop.keep(JavaGrader).grade(question, source, visible_only=visible_only)
        return grade_python(self.sandbox, question, source, visible_only=visible_only)
