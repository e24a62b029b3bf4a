"""The drill's own descendants, which are the only processes that it looks at or signals."""

import ctypes
import os
import signal
import subprocess
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress

_PR_SET_CHILD_SUBREAPER = 36


def adopt_orphans() -> None:
    """So a process whose parent is killed stays a descendant, and can be counted."""
    if ctypes.CDLL(None, use_errno=True).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0):
        raise OSError(ctypes.get_errno(), "The drill cannot adopt orphans")


class Tree:
    """The living processes at one moment."""

    def __init__(self) -> None:
        # One call to `ps`: reading /proc file by file would wait for the students' thread at each.
        listing = subprocess.Popen(["ps", "-e", "-o", "pid=,ppid=,stat="], stdout=subprocess.PIPE, text=True)
        self._children: dict[int, list[int]] = {}
        for pid, parent, state in map(str.split, listing.communicate()[0].splitlines()):
            if not state.startswith("Z") and int(pid) != listing.pid:
                self._children.setdefault(int(parent), []).append(int(pid))

    def children(self, parent: int) -> list[int]:
        return self._children.get(parent, [])

    def below(self, root: int) -> list[int]:
        """Parents first."""
        family = [root]
        for pid in family:
            family += self.children(pid)
        return family[1:]


def descendants(root: int | None = None) -> list[int]:
    return Tree().below(root or os.getpid())


def send(number: signal.Signals, pids: Iterable[int]) -> None:
    for pid in pids:
        with suppress(ProcessLookupError):
            os.kill(pid, number)


@contextmanager
def paused(*pids: int) -> Iterator[None]:
    send(signal.SIGSTOP, pids)
    try:
        yield
    finally:
        send(signal.SIGCONT, pids)
