"""A throwaway PostgreSQL server on a private socket."""

import os
import pwd
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path
from typing import Any
from urllib.parse import quote

import psycopg
from psycopg import sql

from truemark.ops.processes import Process, StartError, spawn, stop, wait_until_ready

USER = "truemark"


def find_program(name: str) -> str:
    """Debian keeps the server's programs off PATH, in one folder per version."""
    versions = Path("/usr/lib/postgresql").glob(f"*/bin/{name}")
    program = max(versions, key=lambda path: float(path.parts[-3]), default=None) or shutil.which(name)
    if program is None:
        raise StartError("PostgreSQL is not installed. Run `sudo apt-get install postgresql`.")
    return str(program)


class PrivatePostgres:
    """Its URLs are known before it starts. `stop` keeps the data for another `start`; `remove` does not."""

    def __init__(self, *, durable: bool = False) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix="truemark-pg-"))
        self.durable = durable
        self.process: Process | None = None
        self._run_as: dict[str, Any] = {"cwd": self.folder}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root.
            nobody = pwd.getpwnam("nobody")
            os.chown(self.folder, nobody.pw_uid, nobody.pw_gid)
            self._run_as |= {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}

    def url(self, database: str) -> str:
        return f"postgres://{USER}@{quote(str(self.folder), safe='')}:5432/{database}"

    def start(self) -> None:
        cluster = self.folder / "cluster"
        if not cluster.exists():
            options = ["--no-sync", "--auth=trust", "--encoding=UTF8", "--locale=C.UTF-8", "--username", USER]
            initdb = [find_program("initdb"), *options, str(cluster)]
            subprocess.run(initdb, check=True, stdout=subprocess.DEVNULL, **self._run_as)
        command = [
            find_program("postgres"),
            "-D",
            str(cluster),
            "-k",
            str(self.folder),
            "-p",
            "5432",
            "-h",
            "",
        ]
        if not self.durable:
            command += ["--fsync=off", "--synchronous_commit=off", "--full_page_writes=off"]
        log = self.folder / "postgres.log"
        with log.open("ab") as output:
            self.process = spawn(
                command, orphan_signal=signal.SIGQUIT, stdout=output, stderr=output, **self._run_as
            )
        if not wait_until_ready(self.process, self.answers):
            self.stop()
            raise StartError(f"PostgreSQL did not start. Its log says:\n{log.read_text()[-1000:]}")

    def answers(self) -> bool:
        try:
            psycopg.connect(self.url("postgres")).close()
        except psycopg.OperationalError:
            return False
        return True

    def create_database(self, name: str) -> str:
        """Make an empty database and return its URL."""
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(sql.SQL("CREATE DATABASE {}").format(sql.Identifier(name)))
        return self.url(name)

    def stop(self) -> None:
        if self.process is not None:
            stop([self.process], first_signal=signal.SIGINT)  # SIGTERM would wait for clients to leave.

    def remove(self) -> None:
        self.stop()
        shutil.rmtree(self.folder, ignore_errors=True)
