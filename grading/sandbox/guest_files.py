"""Ships `grading.guest` into the cache, where a sandbox can import it."""

from functools import cache
from hashlib import sha256
from importlib.util import MAGIC_NUMBER
from pathlib import Path

from grading.sandbox.cache import cached, with_bytecode
from grading.sandbox.job import CACHE

PACKAGE = "_truemark"
_ACCOUNTS = {"passwd": b"student:x:1000:1000::/work:/bin/sh\n", "group": b"student:x:1000:\n"}


def install_guest(root: Path) -> str:
    """The name of the cache entry that holds the package, and the sandbox's passwd and group files."""
    name, files = _guest()
    cached(root, name, lambda: with_bytecode(files, f"{CACHE}/{name}"))
    return name


@cache
def _guest() -> tuple[str, dict[str, bytes]]:
    source = Path(__file__).parent.parent / "guest"
    files = {
        f"{PACKAGE}/{path.relative_to(source)}": path.read_bytes() for path in sorted(source.rglob("*.py"))
    }
    files.update(_ACCOUNTS)
    return f"guest-{sha256(repr(files).encode() + MAGIC_NUMBER).hexdigest()[:16]}", files
