"""Reads how a run ended into a verdict. The order of precedence stands in `verdict_of`."""

from dataclasses import dataclass, replace

from grading.feedback import limit_verdict, question_error, question_limits, signal_in_words, with_output
from grading.java import junit, traces
from grading.java.build import Program
from grading.java.run import Events
from grading.java.sources import code_only
from grading.question.model import Question
from grading.report import has_report, reports_failures, verdict_from_report, without_report
from grading.sandbox import Limit, Outcome, SandboxError
from grading.text import excerpt, printable
from grading.verdict import Reason, Verdict

_OUT_OF_MEMORY_EXIT = 3
_OUT_OF_MEMORY = "java.lang.OutOfMemoryError"
_EXIT_HINT = "Use `return` to leave a method. Exiting ends the tests too."


@dataclass(frozen=True)
class FinishedRun:
    question: Question
    source: str
    program: Program
    outcome: Outcome
    events: Events
    visible_only: bool

    @property
    def may_show_data(self) -> bool:
        """Whether whatever ended the run cannot have come from a hidden test."""
        return not self.question.may_hide_tests or (self.visible_only and self.program.layout.is_junit)


def verdict_of(run: FinishedRun) -> Verdict:
    outcome, events = run.outcome, run.events
    if not events.started:
        why = excerpt(outcome.stderr + outcome.stdout) or outcome.limit
        raise SandboxError(f"The Java virtual machine did not start: {why}")
    stdout, tests_stdout = printable(outcome.stdout), printable(bytes(events.printed))
    if events.exit_code is not None and not tests_stdout and run.program.layout.bypasses_system_out:
        stdout, tests_stdout = "", stdout

    if limit := _limit(outcome, events):
        verdict = limit_verdict(limit, question_limits(run.question))
    elif events.submission_exit is not None:
        verdict = _submission_exit(run, events.submission_exit)
    elif _threw_to_fail(run, tests_stdout):
        verdict = verdict_from_report(tests_stdout, 1)
    elif events.crash is not None:
        verdict = _crash(run, events.crash)
    elif events.thread_crash is not None and not has_report(tests_stdout):
        verdict = _crash(run, events.thread_crash)
    else:
        verdict = _results(run, tests_stdout)
        verdict = replace(verdict, hint=verdict.hint or traces.hint_for_failures(verdict, stdout, run.source))

    shown = "\n".join(part for part in (stdout, without_report(tests_stdout)) if part)
    stderr = printable(outcome.stderr).partition(f"Terminating due to {_OUT_OF_MEMORY}")[0]
    own = run.program.submission
    shown, stderr = traces.shorten(shown, own), traces.shorten(stderr, own)
    verdict = with_output(verdict, run.question, shown, stderr, attributed=run.program.layout.is_junit)
    return replace(verdict, cpu_seconds=outcome.cpu_seconds)


def _threw_to_fail(run: FinishedRun, tests_stdout: str) -> bool:
    crash = run.events.crash
    if crash is None or traces.own_frames(crash, run.program.submission):
        return False
    return reports_failures(tests_stdout)


def _limit(outcome: Outcome, events: Events) -> Limit | None:
    if events.too_much_output:
        return Limit.OUTPUT
    heap_is_full = outcome.exit_code == _OUT_OF_MEMORY_EXIT and _OUT_OF_MEMORY.encode() in outcome.stderr
    if (heap_is_full and events.exit_code is None) or (events.crash or "").startswith(_OUT_OF_MEMORY):
        return Limit.MEMORY
    return outcome.limit


def _results(run: FinishedRun, tests_stdout: str) -> Verdict:
    events, outcome = run.events, run.outcome
    if run.program.layout.is_junit:
        if events.all_run:
            return junit.verdict_from_rows(events.rows, run.program, may_be_empty=run.visible_only)
        if events.exit_code is not None:
            return question_error("A JUnit test called System.exit. Remove the call: JUnit gives the result.")
    elif not has_report(tests_stdout) and "System.setOut" in code_only(run.source):
        message = "Your code replaced System.out, so the tests could not give their result."
        return Verdict.error(Reason.RUNTIME_ERROR, message, hint="Remove the call of System.setOut.")
    elif events.exit_code is not None:
        return verdict_from_report(tests_stdout, events.exit_code)
    elif has_report(tests_stdout) and outcome.exit_code is not None:
        return verdict_from_report(tests_stdout, outcome.exit_code)
    if outcome.signal is not None:
        message = f"Your program was ended by {signal_in_words(outcome.signal)}."
        return Verdict.error(Reason.RUNTIME_ERROR, message)
    message = "Your code made Java exit, as Runtime.halt and Runtime.exit do, before the tests had finished."
    return Verdict.error(Reason.RUNTIME_ERROR, message, hint=_EXIT_HINT)


def _submission_exit(run: FinishedRun, trace: str) -> Verdict:
    where = [f"    {frame.strip()}" for frame in traces.own_frames(trace, run.program.submission)[:1]]
    message = "\n".join(["Your code called System.exit before the tests had finished.", *where])
    return Verdict.error(Reason.RUNTIME_ERROR, excerpt(message), hint=_EXIT_HINT)


def _crash(run: FinishedRun, trace: str) -> Verdict:
    own = run.program.submission
    in_submission = bool(traces.own_frames(trace, own))
    if not in_submission and run.source == run.question.solution:
        return question_error(f"The tests threw an exception with the reference solution:\n{trace}")
    lead = (
        "Your code threw an exception."
        if in_submission
        else "The tests could not use what your code gave them."
    )
    # Java's message for a null in the tests quotes the tests' own code.
    quotes_tests = not in_submission and "NullPointerException" in trace
    if run.may_show_data and not quotes_tests:
        shown = traces.shorten(trace, own).strip()
    else:
        shown = traces.without_messages(trace, own)
    message = excerpt(f"{lead}\n{shown}")
    hint = traces.hint_for_trace(trace)
    return Verdict.error(Reason.RUNTIME_ERROR, message, hint=hint, staff_notes=excerpt(trace))
