"""Keeps long-running children alive, and stops them in a safe order."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from itertools import groupby

from truemark.ops.processes import Process, StartError, stop

FIRST_DELAY = 0.25
LONGEST_DELAY = 10.0
# A child that lived this long was healthy, so its death starts the delays afresh.
HEALTHY_AFTER = 30.0


def next_delay(last_delay: float, lifetime: float) -> float:
    """Seconds before a restart: doubling while a child keeps dying young."""
    if lifetime >= HEALTHY_AFTER:
        return FIRST_DELAY
    return min(max(last_delay * 2, FIRST_DELAY), LONGEST_DELAY)


@dataclass
class _Child:
    name: str
    start: Callable[[], Process]
    process: Process
    started_at: float
    delay: float = 0
    restart_at: float | None = None


class Supervisor:
    def __init__(self, report: Callable[[str], None]) -> None:
        self._report = report
        self._children: list[_Child] = []

    def add(self, name: str, start: Callable[[], Process]) -> Process:
        """Start a child. Add what others depend on first: it is stopped last."""
        child = _Child(name, start, start(), time.monotonic())
        self._children.append(child)
        return child.process

    def revive(self) -> None:
        """Restart each dead child whose delay is over. Call this a few times a second."""
        now = time.monotonic()
        for child in self._children:
            if (code := child.process.poll()) is None:
                continue
            if child.restart_at is None:
                child.delay = next_delay(child.delay, now - child.started_at)
                child.restart_at = now + child.delay
                cause = f"signal {-code}" if code < 0 else f"exit code {code}"
                self._report(f"{child.name} ended with {cause}; restarting it in {child.delay:g} s.")
            elif now >= child.restart_at:
                child.started_at, child.restart_at = now, None
                try:
                    child.process = child.start()
                except (StartError, OSError) as error:
                    self._report(f"{child.name} could not be restarted: {error}")

    def stop(self) -> None:
        """Stop the children from last to first, those of one name together."""
        for _, children in groupby(reversed(self._children), key=lambda child: child.name):
            stop(child.process for child in children)
