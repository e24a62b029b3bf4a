"""Loads the submission into the tests' own process."""

import io
import sys
from types import FrameType, ModuleType

from .. import faults, speakers


def prepare() -> None:
    sys.stdout = sys.__stdout__ = _Attributed(
        open(1, "wb", closefd=False), "utf-8", "backslashreplace", "\n", True
    )  # type: ignore[misc]  # noqa: SIM115


def load(module: ModuleType) -> None:
    with open(faults.SOLUTION, "rb") as source:
        code = compile(source.read().decode(), faults.SOLUTION, "exec", dont_inherit=True)
    exec(code, vars(module))


class _Attributed(io.TextIOWrapper):
    """Marks each change of speaker, so that what the student prints is never taken for the report."""

    _speaker = speakers.TESTS

    def write(self, text: str) -> int:
        speaker = _speaker(sys._getframe().f_back)
        if speaker is not self._speaker:
            self._speaker = speaker
            self.flush()
            self.buffer.write(speaker)
        return super().write(text)


def _speaker(frame: FrameType | None) -> bytes:
    while frame and not frame.f_code.co_filename.startswith("/work/"):
        frame = frame.f_back
    return speakers.TESTS if frame and frame.f_code.co_filename != faults.SOLUTION else speakers.STUDENT
