"""Files built once per host, which every sandbox sees read-only. No question or submission goes in."""

import fcntl
import importlib.util
import marshal
import os
import shutil
from collections.abc import Callable, Mapping
from pathlib import Path

from grading.sandbox.job import CACHE, HostError

_UNCHECKED_HASH = (0b01).to_bytes(4, "little") + bytes(8)


def cached(root: Path, name: str, build: Callable[[], Mapping[str, bytes]]) -> str:
    """The folder, as a sandbox sees it, that holds what `build` returned."""
    folder = root / name
    if not folder.is_dir():
        try:
            _build_once(folder, build)
        except OSError as error:
            raise HostError(
                f"Cannot write the cache folder {root} ({error}). Free some space there, or set TRUEMARK_CACHE."
            ) from error
    return f"{CACHE}/{name}"


def prepare(root: Path) -> None:
    """Runs execute what the cache holds, so it must be ours alone to write."""
    try:
        root.mkdir(parents=True, exist_ok=True)
        if root.stat().st_uid != os.geteuid():
            raise PermissionError("it belongs to another user")
        root.chmod(0o755)
    except OSError as error:
        raise HostError(
            f"Cannot use the cache folder {root} ({error}). Set TRUEMARK_CACHE to another."
        ) from error


def with_bytecode(sources: Mapping[str, bytes], folder: str) -> dict[str, bytes]:
    """Add compiled copies, which a read-only folder cannot gain later. Another Python version ignores them."""
    files = dict(sources)
    for path, source in sources.items():
        if path.endswith(".py"):
            code = compile(source, f"{folder}/{path}", "exec", dont_inherit=True, optimize=0)
            parent, stem = Path(path).parent, Path(path).stem
            name = Path(importlib.util.cache_from_source(f"{stem}.py", optimization="")).name
            files[f"{parent}/__pycache__/{name}"] = (
                importlib.util.MAGIC_NUMBER + _UNCHECKED_HASH + marshal.dumps(code)
            )
    return files


def _build_once(folder: Path, build: Callable[[], Mapping[str, bytes]]) -> None:
    with folder.with_name(f".{folder.name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if folder.is_dir():
            return
        files = build()
        draft = folder.with_name(f".{folder.name}.draft")
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir()
        try:
            for path, content in files.items():
                (draft / path).parent.mkdir(parents=True, exist_ok=True)
                (draft / path).write_bytes(content)
        except OSError:
            # Half an entry would keep the last of a full disk from everything else.
            shutil.rmtree(draft, ignore_errors=True)
            raise
        for made in (draft, *draft.rglob("*")):
            made.chmod(0o755)
        draft.rename(folder)
