"""The site under the drill: PostgreSQL, Redis, `serve` with two workers, and a third on a small disk."""

import errno
import os
import shutil
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, LiteralString, TypeVar

import psycopg

from benchmarks.drill.coursework import write_questions
from benchmarks.drill.family import Tree
from testbed.postgres import PrivatePostgres
from testbed.site import MANAGE, Site, free_port
from testbed.stack import Stack
from testbed.usage import arguments_of, children_of
from truemark.ops.private_redis import PrivateRedis
from truemark.ops.processes import Process, spawn
from truemark.ops.supervisor import Supervisor

SCRATCH_BYTES = 32 << 20
PATIENCE_SECONDS = 60

_Found = TypeVar("_Found")


class Missed(Exception):
    """The drill could not do what it set out to, so its counts would prove nothing."""


class Rig:
    def __init__(self, folder: Path, postgres: PrivatePostgres, lease: int, sweeper: bool) -> None:
        self.postgres, self.lease = postgres, lease
        self.questions, self.scratch = folder / "questions", folder / "scratch"
        self.cramped_log = folder / "cramped-worker.log"
        self.redis = PrivateRedis(folder / "redis.sock")
        self.supervisor = Supervisor(report=lambda _: None)
        environment = {
            "DATABASE_URL": postgres.create_database("truemark"),
            "REDIS_URL": self.redis.url,
            "TRUEMARK_LEASE_SECONDS": str(lease),
            "TRUEMARK_SWEEPER": "on" if sweeper else "off",
        }
        self.site = Site(folder, environment=environment)
        self.stack = Stack(self.site, postgres)
        self._port = free_port()
        self._cramped: Process | None = None
        self._connection: psycopg.Connection | None = None

    def connect(self) -> psycopg.Connection:
        self._connection = psycopg.connect(self.site.environment["DATABASE_URL"], autocommit=True)
        return self._connection

    def query(self, sql: LiteralString, *values: object) -> list[tuple[Any, ...]]:
        """On a kept connection, since the drill asks many times a second."""
        if self._connection is not None:
            with suppress(psycopg.OperationalError):
                return self._connection.execute(sql, values).fetchall()
        return self.connect().execute(sql, values).fetchall()

    def serve(self) -> None:
        sizes = ("--workers", 2, "--batch-workers", 0, "--web-workers", 1)
        self.site.start("--no-import", "--port", self._port, *sizes)

    def start_cramped_worker(self) -> Process:
        """Every folder that it may write is on a tmpfs, which exists only in its own mount namespace."""
        self.scratch.mkdir(exist_ok=True)
        folders = {"TRUEMARK_CACHE": "cache", "TRUEMARK_DATA": "data", "TMPDIR": "", "HOME": ""}
        environment = self.site.environment | {name: str(self.scratch / to) for name, to in folders.items()}
        mount = ["bwrap", "--dev-bind", "/", "/", "--size", str(SCRATCH_BYTES), "--tmpfs", str(self.scratch)]
        command = [*mount, "--die-with-parent", *MANAGE, "worker", "--queues", "live"]
        with self.cramped_log.open("ab") as log:
            self._cramped = spawn(command, env=environment, stdout=log, stderr=log)
        return self._cramped

    def cramped_worker(self) -> int | None:
        return next(iter(children_of(self._cramped.pid)), None) if self._cramped else None

    def workers(self, tree: Tree | None = None) -> list[int]:
        tree = tree or Tree()
        owners = [process.pid for process in (self.site.process, self._cramped) if process]
        return [pid for owner in owners for pid in tree.children(owner) if "worker" in arguments_of(pid)]

    def is_taking_work(self, worker: int) -> bool:
        """Its other threads start with its loop, once its sandboxes are warm."""
        return len(list(Path(f"/proc/{worker}/task").glob("*"))) > 1

    def scratch_of(self, worker: int) -> Path:
        path = Path(f"/proc/{worker}/root{self.scratch}")
        disk = os.statvfs(path)
        if disk.f_blocks * disk.f_frsize != SCRATCH_BYTES:
            raise Missed("The worker's scratch space is not the drill's own tmpfs, so it is left alone.")
        return path

    def until(self, what: str, look: Callable[[], _Found | None]) -> _Found:
        if not (found := self.within(PATIENCE_SECONDS, look)):
            raise Missed(f"The drill waited {PATIENCE_SECONDS} s for {what}.")
        return found

    def within(self, seconds: float, look: Callable[[], _Found | None]) -> _Found | None:
        """Meanwhile it restarts the worker that `serve` does not own, as systemd would."""
        deadline = time.monotonic() + seconds
        while not (found := look()) and time.monotonic() < deadline:
            self.supervisor.revive()
            time.sleep(0.1)
        return found

    def wait(self, seconds: float) -> None:
        self.within(seconds, lambda: None)


def fill(scratch: Path) -> Path:
    """Take the cache away, as a cleaner of temporary files might, and leave no room to build it again."""
    shutil.rmtree(scratch / "cache")
    filler = scratch / "filler"
    try:
        filler.write_bytes(bytes(SCRATCH_BYTES))
    except OSError as error:
        if error.errno != errno.ENOSPC:
            raise
    return filler


@contextmanager
def running_rig(lease: int, *, sweeper: bool) -> Iterator[Rig]:
    with ExitStack() as cleanup:
        folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="truemark-drill-")))
        # Under root, runs have another uid, which must reach the cache in there.
        folder.chmod(0o711)
        postgres = PrivatePostgres(durable=True)
        cleanup.callback(postgres.remove)
        postgres.start()
        rig = Rig(folder, postgres, lease, sweeper)
        cleanup.callback(rig.redis.stop)
        rig.redis.start()
        write_questions(rig.questions, 1)
        rig.site.manage("import_questions", rig.questions)
        cleanup.callback(rig.supervisor.stop)
        rig.supervisor.add("The cramped worker", rig.start_cramped_worker)
        cleanup.callback(rig.site.stop)
        rig.serve()
        try:
            yield rig
        except Missed as miss:
            logs = (log.read_text(errors="replace")[-3000:] for log in (rig.site.log, rig.cramped_log))
            raise Missed("\nA log ends:\n".join([str(miss), *logs])) from None
