import os
import shutil
import subprocess
import sys
from pathlib import Path

import grading
from grading.sandbox.cache import cached

OLD, NEW = "jars-" + "0" * 16, "jars-" + "1" * 16
WORKER = """
import pathlib, sys
from grading.sandbox.cache import cached
cached(pathlib.Path(sys.argv[1]), sys.argv[2], lambda: {"file": b"old"})
print(flush=True)
sys.stdin.read()
"""


def worker(root, name):
    """Another process, which has asked for the entry and ends with the `with` block."""
    command = [sys.executable, "-c", WORKER, root, name]
    cwd = Path(grading.__file__).parents[1]
    process = subprocess.Popen(command, cwd=cwd, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    assert process.stdout.readline() == b"\n"
    return process


def build(root, name):
    cached(root, name, lambda: {"file": b"new"})


def age(folder):
    folder.mkdir(exist_ok=True)
    os.utime(folder, (0, 0))


def test_an_upgrade_leaves_nothing_of_an_idle_entry(tmp_path):
    with worker(tmp_path, OLD):
        age(tmp_path / OLD)
    build(tmp_path, NEW)
    assert sorted(path.name for path in tmp_path.iterdir()) == [".jars.lock", NEW]


def test_an_entry_stays_while_a_worker_that_uses_it_lives(tmp_path):
    with worker(tmp_path, OLD):
        age(tmp_path / OLD)
        build(tmp_path, NEW)
    assert (tmp_path / OLD / "file").read_bytes() == b"old"


def test_an_old_entry_stays_if_it_was_used_lately(tmp_path):
    age(tmp_path / OLD)
    with worker(tmp_path, OLD):
        pass
    build(tmp_path, NEW)
    assert (tmp_path / OLD).is_dir()


def test_other_kinds_and_strangers_stay(tmp_path):
    others = [tmp_path / name for name in ("headers-" + "0" * 16, "jars-of-mine")]
    for other in others:
        age(other)
    build(tmp_path, NEW)
    assert all(other.is_dir() for other in others)


def test_a_deleted_entry_is_built_and_held_again(tmp_path):
    build(tmp_path, OLD)
    shutil.rmtree(tmp_path / OLD)
    build(tmp_path, OLD)
    age(tmp_path / OLD)
    build(tmp_path, NEW)
    assert (tmp_path / OLD / "file").read_bytes() == b"new"
