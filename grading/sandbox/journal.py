"""A channel that a run writes frames to and that nobody has to drain while it does."""

import fcntl
import os
from typing import Self

from grading.guest import wire

_CAPACITY = 16 << 20


class Journal:
    def __init__(self) -> None:
        self.descriptor = os.memfd_create("journal", os.MFD_CLOEXEC | os.MFD_ALLOW_SEALING)
        os.ftruncate(self.descriptor, _CAPACITY)
        fcntl.fcntl(self.descriptor, fcntl.F_ADD_SEALS, fcntl.F_SEAL_GROW | fcntl.F_SEAL_SEAL)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        os.close(self.descriptor)

    def frames(self) -> list[bytes]:
        written = min(os.lseek(self.descriptor, 0, os.SEEK_CUR), _CAPACITY)
        return wire.split_frames(os.pread(self.descriptor, written, 0))
