"""A question as the grader needs it: everything from its folder, and no path."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from typing import Any, Self

EXTENSIONS = {"python": ".py", "java": ".java"}
MAX_SOURCE_BYTES = 256 * 1024


@dataclass(frozen=True)
class Question:
    id: str
    title: str
    language: str
    entry_point: str
    statement: str
    """Markdown, without the front matter."""
    files: Mapping[str, bytes]
    """The folder by relative path. `index.md` and source files are UTF-8 with LF line ends."""
    type: str = "code"
    tags: tuple[str, ...] = ()
    points: float = 1.0
    time_limit: float = 2.0
    """Seconds of CPU for one run."""
    memory_limit: int = 256
    """Megabytes."""
    difficulty: str = ""

    @property
    def extension(self) -> str:
        return EXTENSIONS[self.language]

    @property
    def starter(self) -> str:
        return self.files[f"starter{self.extension}"].decode()

    @property
    def solution(self) -> str:
        return self.files[f"solution{self.extension}"].decode()

    @property
    def tests(self) -> str:
        return self.files[f"tests{self.extension}"].decode()

    @cached_property
    def support_files(self) -> dict[str, bytes]:
        """The files that are there for the tests."""
        own = {"index.md", *(f"{stem}{self.extension}" for stem in ("starter", "solution", "tests"))}
        return {path: content for path, content in self.files.items() if path not in own}

    @cached_property
    def may_hide_tests(self) -> bool:
        """Known before any test runs, for a run that ends before its report says which tests are hidden."""
        sources = (self.tests.encode(), *self.support_files.values())
        return any(b"hidden" in source.lower() for source in sources)

    @cached_property
    def digest(self) -> str:
        """Changes when, and only when, a file does."""
        whole = sha256()
        for path, content in sorted(self.files.items()):
            whole.update(sha256(path.encode()).digest() + sha256(content).digest())
        return whole.hexdigest()

    def to_stored(self) -> dict[str, Any]:
        """Every field but the files, as JSON. Stored versions are never parsed again."""
        return {name: getattr(self, name) for name in self.__dataclass_fields__ if name != "files"}

    @classmethod
    def from_stored(cls, stored: Mapping[str, Any], files: Mapping[str, bytes]) -> Self:
        return cls(**{**stored, "tags": tuple(stored["tags"]), "files": files})
