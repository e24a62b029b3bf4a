"""Loads the submission into the tests' own process."""

import io
import sys
from types import FrameType, ModuleType

from .. import faults, speakers


def prepare() -> None:
    stream = _Attributed(io.BufferedWriter(io.FileIO(1, "w", False)), "utf-8", "backslashreplace", "\n", True)
    sys.stdout = sys.__stdout__ = stream  # type: ignore[misc]


def load(module: ModuleType) -> None:
    with open(faults.SOLUTION, "rb") as source:
        code = compile(source.read().decode(), faults.SOLUTION, "exec", dont_inherit=True)
    exec(code, vars(module))


class _Attributed(io.TextIOWrapper):
    """Marks each change of speaker, so that what the student prints is never taken for the report."""

    _speaker = speakers.TESTS

    def write(self, text: str) -> int:
        self._switch_to(_speaker(sys._getframe().f_back))
        written = super().write(text)
        if text.endswith("\n"):
            # What is written past this stream, straight to the descriptor, counts as the tests'.
            self._switch_to(speakers.TESTS)
        return written

    def _switch_to(self, speaker: bytes) -> None:
        if speaker is not self._speaker:
            self._speaker = speaker
            self.flush()
            self.buffer.write(speaker)
            self.flush()


def _speaker(frame: FrameType | None) -> bytes:
    while frame and not frame.f_code.co_filename.startswith("/work/"):
        frame = frame.f_back
    return speakers.TESTS if frame and frame.f_code.co_filename != faults.SOLUTION else speakers.STUDENT
