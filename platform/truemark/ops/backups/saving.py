"""Writes a backup from one snapshot, which holds up no writer."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from django.conf import settings
from django.db import connection, models, transaction
from django.utils import timezone

from truemark.ops.backups import archive, cells, schema
from truemark.ops.backups.archive import BackupError, Manifest, Table

_DATED = re.compile(r"truemark-\d{8}T\d{6}Z\.zip")


def back_up(path: Path) -> Manifest:
    if path.exists() and not (path.is_file() and (path.stat().st_size == 0 or archive.is_backup(path))):
        raise BackupError(f"{path} exists and is not a Truemark backup, so it stays. Choose another name.")
    with _snapshot():
        made_at = timezone.now()
        migrations = schema.applied_migrations()
        if not migrations:
            raise BackupError(
                f"The database {connection.settings_dict['NAME']} holds no site. "
                "Set TRUEMARK_DATA and DATABASE_URL as the site has them."
            )
        with schema.apps_for(migrations):
            if unknown := schema.unknown_among(migrations):
                raise BackupError(
                    f"A newer release made this database (it has {unknown[0]}). {archive.UPGRADE}"
                )
            with (
                archive.whole_file(path) as file,
                ZipFile(file, "w", ZIP_DEFLATED, compresslevel=3) as zipped,
            ):
                tables = [_save(zipped, model) for model in schema.models_after(migrations).values()]
                manifest = Manifest(_release(), made_at.isoformat(), settings.SECRET_KEY, migrations, tables)
                archive.write_manifest(zipped, manifest)
    return manifest


def dated_file(folder: Path) -> Path:
    return folder / f"truemark-{timezone.now():%Y%m%dT%H%M%S}Z.zip"


def remove_older(newest: Path, keep: int) -> list[Path]:
    """Only files named as `dated_file` names them. `newest` stays, whatever the clock said before."""
    others = sorted(
        path for path in newest.parent.iterdir() if _DATED.fullmatch(path.name) and path != newest
    )
    removed = others[::-1][keep - 1 :]
    for path in removed:
        path.unlink(missing_ok=True)
    return removed


@contextmanager
def _snapshot() -> Iterator[None]:
    if connection.vendor == "sqlite":
        # `atomic` would begin IMMEDIATE, and so keep every writer waiting.
        with connection.cursor() as cursor:
            cursor.execute("BEGIN DEFERRED")
        try:
            yield
        finally:
            connection.rollback()
        return
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
        cursor.execute("SET LOCAL extra_float_digits = 3")
        cursor.execute("SET LOCAL statement_timeout = 0")
        cursor.execute("SET LOCAL idle_in_transaction_session_timeout = 0")
        yield


def _save(zipped: ZipFile, model: type[models.Model]) -> Table:
    name, fields = model._meta.db_table, schema.stored_fields(model)
    rows = model._base_manager.order_by("pk").values_list(*map(cells.selected, fields.values()))
    count = archive.write_rows(zipped, name, map(cells.encode_row, rows.iterator(cells.ROWS_IN_MEMORY)))
    return Table(name, list(fields), count)


def _release() -> str:
    try:
        return version("truemark")
    except PackageNotFoundError:
        return "unknown"
