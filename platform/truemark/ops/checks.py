"""Django system checks for mistakes in the environment. `serve` and `check --deploy` run them all."""

import os
import shlex
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core import checks
from django.http.request import split_domain_port

TAG = "truemark"
SHORTEST_SECRET_KEY = 32
NETWORK_FILE_SYSTEMS = {"9p", "cifs", "fuse.sshfs", "nfs", "nfs4", "smb3"}


@checks.register(TAG)
def hosts_are_bare_names(**kwargs: Any) -> list[checks.CheckMessage]:
    return [
        checks.Error(
            f"TRUEMARK_HOSTS holds {host!r}, which no request can match.",
            hint="List names alone, such as code.example.edu, with no scheme, port or path.",
            id="truemark.E001",
        )
        for host in settings.ALLOWED_HOSTS
        if host != "*" and split_domain_port(host) != (host.lower(), "")
    ]


@checks.register(TAG)
def secret_key_is_long(**kwargs: Any) -> list[checks.CheckMessage]:
    if len(settings.SECRET_KEY) >= SHORTEST_SECRET_KEY:
        return []
    return [
        checks.Error(
            f"The secret key has fewer than {SHORTEST_SECRET_KEY} characters, so it can be guessed.",
            hint="Unset TRUEMARK_SECRET_KEY, or set it to the output of `openssl rand -base64 48`.",
            id="truemark.E002",
        )
    ]


@checks.register(TAG, deploy=True)
def debug_is_off(**kwargs: Any) -> list[checks.CheckMessage]:
    if not settings.DEBUG:
        return []
    return [
        checks.Warning(
            "Debugging is on, so an error page can show students solutions and tests.",
            hint="Unset TRUEMARK_DEBUG.",
            id="truemark.W001",
        )
    ]


@checks.register(TAG, deploy=True)
def data_folder_is_private(**kwargs: Any) -> list[checks.CheckMessage]:
    data = settings.TRUEMARK_DATA
    if not data.stat().st_mode & 0o007:
        return []
    return [
        checks.Warning(
            f"Every user of this machine can look into the data folder {data}.",
            hint=f"Run `chmod o-rwx {shlex.quote(str(data))}`.",
            id="truemark.W002",
        )
    ]


@checks.register(TAG, deploy=True)
def sqlite_is_on_a_local_disk(**kwargs: Any) -> list[checks.CheckMessage]:
    database = settings.DATABASES["default"]
    mounts = Path("/proc/self/mounts")
    if not str(database["ENGINE"]).endswith("sqlite3") or not mounts.exists():
        return []
    kind = file_system_of(Path(str(database["NAME"])), os.fsdecode(mounts.read_bytes()))
    if kind not in NETWORK_FILE_SYSTEMS:
        return []
    return [
        checks.Warning(
            f"The SQLite database is on a network file system ({kind}), where it can be corrupted.",
            hint="Set TRUEMARK_DATA to a folder on a local disk, or DATABASE_URL to a PostgreSQL server.",
            id="truemark.W003",
        )
    ]


def file_system_of(path: Path, mounts: str) -> str:
    """The type of the deepest mount that holds `path`, given the text of /proc/self/mounts."""
    rows = (line.split(" ") for line in mounts.splitlines())
    kinds = {Path(row[1].replace("\\040", " ")): row[2] for row in rows if len(row) > 2}
    return next((kinds[folder] for folder in path.parents if folder in kinds), "")
