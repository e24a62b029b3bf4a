"""What a process and its descendants use, from /proc."""

import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Usage:
    cpu_seconds: float
    """With that of the children that have ended."""
    megabytes: float
    """Resident, so pages that processes share count once for each."""


def children_of(pid: int) -> list[int]:
    return [child for child, fields in _statuses().items() if int(fields[1]) == pid]


def arguments_of(pid: int) -> list[str]:
    """Empty once it has ended."""
    with suppress(OSError):
        return Path(f"/proc/{pid}/cmdline").read_text().split("\0")
    return []


def usage_of(*roots: int, descendants: bool = True) -> Usage:
    statuses = _statuses()
    family = [pid for pid in roots if pid in statuses]
    if descendants:
        for parent in family:
            family += [pid for pid, fields in statuses.items() if int(fields[1]) == parent]
    ticks = sum(int(field) for pid in family for field in statuses[pid][11:15])
    pages = sum(int(statuses[pid][21]) for pid in family)
    return Usage(ticks / os.sysconf("SC_CLK_TCK"), pages * os.sysconf("SC_PAGE_SIZE") / 2**20)


def _statuses() -> dict[int, list[str]]:
    """The fields of each process's `stat` that follow its name."""
    statuses = {}
    for path in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):  # It has just ended.
            statuses[int(path.name)] = (path / "stat").read_bytes().rpartition(b")")[2].decode().split()
    return statuses
