"""A real `manage.py serve`, with its own data folder and port."""

import os
import re
import socket
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Self

from truemark.ops.processes import Process, spawn, stop, wait_until_ready

CHECKOUT = Path(__file__).resolve().parents[1]
MANAGE = (sys.executable, str(CHECKOUT / "manage.py"))
# Scripted students are far quicker than real ones.
RAISED_LIMITS = dict.fromkeys(("TRUEMARK_SEND_RATE", "TRUEMARK_WAITING", "TRUEMARK_SIGN_IN_RATE"), "1000000")


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def bare_environment() -> dict[str, str]:
    """This process's environment without the test run's own database, queue and settings."""
    ours = ("DATABASE_URL", "REDIS_URL", "DJANGO_", "TRUEMARK_", "PYTHONPATH")
    return {name: value for name, value in os.environ.items() if not name.startswith(ours)}


class Site:
    """Uses SQLite and a private Redis unless `environment` names others."""

    def __init__(
        self, folder: Path, *, environment: Mapping[str, str] | None = None, program: Sequence[str] = MANAGE
    ) -> None:
        self.folder = folder
        self.data = folder / "data"
        self.log = folder / "serve.log"
        self.program = program
        self.environment = bare_environment() | RAISED_LIMITS | {"TRUEMARK_DATA": str(self.data)}
        self.environment |= environment or {}
        self.process: Process | None = None
        self.url = ""
        self.sign_in_url: str | None = None

    @property
    def output(self) -> str:
        return self.log.read_text(errors="replace")

    def start(self, *options: object) -> Self:
        command = [*self.program, "serve", "--port", "0", "--workers", "1", *map(str, options)]
        with self.log.open("wb") as log:
            self.process = spawn(command, env=self.environment, cwd=self.folder, stdout=log, stderr=log)
        if not wait_until_ready(self.process, lambda: "Ctrl-C" in self.output, timeout=300):
            self.stop()
            raise RuntimeError(f"serve did not start:\n{self.output}")
        self.url = re.findall(r"running at (\S+)/", self.output)[0]
        link = re.search(rf"{re.escape(self.url)}/\S+", self.output)
        self.sign_in_url = link[0] if link else None
        return self

    def stop(self) -> None:
        if self.process is not None:
            stop([self.process], grace=30)

    def run(self, *arguments: object) -> subprocess.CompletedProcess[str]:
        """Run a management command on this site's data and return the finished process."""
        command = [*self.program, *map(str, arguments)]
        return subprocess.run(
            command, env=self.environment, cwd=self.folder, capture_output=True, text=True, timeout=300
        )

    def manage(self, *arguments: object) -> str:
        """The output of a management command that must succeed."""
        finished = self.run(*arguments)
        assert finished.returncode == 0, finished.stdout + finished.stderr
        return finished.stdout

    def python(self, code: str) -> str:
        """What `code` prints when it runs with this site's models."""
        return self.manage("shell", "--verbosity", "0", "--command", code)
