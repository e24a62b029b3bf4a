"""A damaged SQLite file is named as such, with a remedy that works."""

import sqlite3
from contextlib import closing

import pytest

from truemark.ops.diagnosis import check_database


@pytest.fixture
def database(tmp_path):
    path = tmp_path / "truemark.sqlite3"
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript("PRAGMA journal_mode=WAL; CREATE TABLE a (x); CREATE TABLE b (x);")
    return path


def test_a_sound_file_passes_and_gains_no_neighbours(database):
    assert check_database(None, database.parent).ok
    assert list(database.parent.iterdir()) == [database]


@pytest.mark.parametrize("spoil", [lambda whole: whole[:4096], lambda whole: whole[::-1]])
def test_a_file_cut_short_or_overwritten_is_a_fault(database, spoil):
    database.write_bytes(spoil(database.read_bytes()))
    assert "truemark restore" in check_database(None, database.parent).remedy
    assert not check_database(f"sqlite:///{database}", database.parent / "elsewhere").ok


def test_each_command_gives_the_remedy_and_it_works(site):
    backup, database = site.folder / "backup.zip", site.data / "truemark.sqlite3"
    site.manage("migrate")
    site.manage("backup", backup)
    database.write_bytes(database.read_bytes()[:8192])
    for command in (["serve", "--port", "0"], ["backup", backup], ["restore", backup, "--replace"], ["demo"]):
        finished = site.run(*command)
        assert finished.returncode == 1
        assert f"move {database}* to another folder" in finished.stderr
    for file in list(site.data.glob("truemark.sqlite3*")):
        file.rename(site.folder / file.name)
    assert "Restored" in site.manage("restore", backup)
