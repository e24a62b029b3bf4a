"""What can be told about Java source without compiling it, and which file is compiled with which."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from grading.question.model import Question

TESTS_FILE = "tests.java"

# Every alternative matches once it has begun, so that unclosed text cannot make the scan quadratic.
_NOT_CODE = re.compile(
    r'''//[^\n]*|/\*.*?(?:\*/|\Z)|"""(?:\\.?|[^\\])*?(?:"""|\Z)|"(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n])*'?''',
    re.DOTALL,
)
_PACKAGE = re.compile(r"\s*+(package\s[\w$.\s]++;)")
_DECLARATION = re.compile(r"\b(?:class|interface|enum|record)\s+([\w$]+)")
_JUNIT_TEST = re.compile(r"@(?:[\w.]+\.)?(?:Test|ParameterizedTest|RepeatedTest|TestFactory|TestTemplate)\b")


def code_only(source: str) -> str:
    """With comments and literals blanked, and everything else in its place."""
    return _NOT_CODE.sub(lambda found: _blank(found[0]), source)


def normalised(source: str) -> str:
    """In the default package, with plain line ends. Every line keeps its number."""
    source = source.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    package = _PACKAGE.match(code_only(source))
    if package is None:
        return source
    return source[: package.start(1)] + _blank(package[1]) + source[package.end(1) :]


def words(source: str) -> set[str]:
    return set(re.findall(r"[\w$]+", code_only(source)))


def declared_types(source: str) -> list[str]:
    return _DECLARATION.findall(code_only(source))


def outermost(class_name: str) -> str:
    return class_name.partition("$")[0]


def _blank(text: str) -> str:
    return "\n".join(" " * len(line) for line in text.split("\n"))


@dataclass(frozen=True)
class Layout:
    """A question's files, sorted by where they go."""

    given: dict[str, str]
    """Sources that the starter or the solution builds on, such as an interface. The submission sees them."""
    tests: dict[str, str]
    """The test file and all other sources. The submission is compiled without them."""
    data: dict[str, bytes]
    """What goes into the work folder."""

    @classmethod
    def of(cls, question: Question) -> Self:
        files = question.support_files
        rest = {path: files[path].decode() for path in files if path.endswith(".java")}
        # A copy of the class that the student writes would clash with theirs.
        rest.pop(f"{question.entry_point}.java", None)
        given: dict[str, str] = {}
        wanted = words(question.files.get("starter.java", b"").decode()) | words(question.solution)
        while needed := [path for path in rest if path.rpartition("/")[2].removesuffix(".java") in wanted]:
            for path in needed:
                given[path] = rest.pop(path)
                wanted |= words(given[path])
        data = {path: files[path] for path in files if not path.endswith(".java")}
        return cls(given, {TESTS_FILE: normalised(question.tests), **rest}, data)

    @cached_property
    def test_code(self) -> str:
        return "\n".join(map(code_only, self.tests.values()))

    @property
    def needs_junit(self) -> bool:
        return "org.junit." in self.test_code

    @property
    def bypasses_system_out(self) -> bool:
        """Such tests share the submission's standard output, so their report must be looked for there."""
        return "FileDescriptor.out" in self.test_code and not self.is_junit

    @property
    def is_junit(self) -> bool:
        """A file with a `main` of its own may borrow JUnit's assertions without being a JUnit test."""
        return self.needs_junit and _JUNIT_TEST.search(self.test_code) is not None
