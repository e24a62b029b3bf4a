"""Checks that the tests mean the same against a submission as against the reference solution.

They are compiled against the submission, so its declarations choose which `equals` or `assertEquals` they call.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from grading.java.guard import Refusal, short
from grading.java.members import STATIC, ClassFile, Declaration, lineage

_KEYWORDS = "boolean byte char short int long float double void"
_PRIMITIVES = dict(zip("ZBCSIJFDV", _KEYWORDS.split(), strict=True))
# Nothing can extend these, so their `equals` is the platform's.
_FINAL = re.compile(
    r"\[*(?:[ZBCSIJFDV]|Ljava/lang/(?:String|StringBuilder|Boolean|Byte|Character|Short|Integer|Long|Float|Double);)"
)
_EQUALS = "(Ljava/lang/Object;)Z"
_LIBRARY = re.compile(r"\[*Ljava/(?:util|math|time)/.*")


@dataclass(frozen=True)
class Use:
    """A member of the submission that the tests use."""

    file: ClassFile
    member: Declaration
    unqualified: bool
    """Whether the tests may have reached it by its bare name, which could have meant something else."""

    @property
    def result(self) -> str:
        return self.member.descriptor.rpartition(")")[2]


def uses(tests: dict[str, ClassFile], submission: dict[str, ClassFile]) -> Iterator[Use]:
    both = submission | tests
    for file in tests.values():
        for reference in file.references:
            key = (reference.name, reference.descriptor)
            family = (both[name] for name in lineage(reference.owner, both) if name in both)
            home = next((each for each in family if key in each.declared), None)
            if home and home.name in submission:
                member = home.declared[key]
                yield Use(home, member, reference.owner in tests or bool(member.flags & STATIC))


@dataclass(frozen=True)
class Expectation:
    """How the tests use the reference solution."""

    classes: frozenset[str]
    results: dict[str, set[str]]
    """The types that the members of each name give."""

    @classmethod
    def of(cls, tests: dict[str, ClassFile], solution: dict[str, ClassFile]) -> "Expectation":
        results = defaultdict(set)
        for use in uses(tests, solution):
            results[use.member.name].add(use.result)
        return cls(frozenset(solution), dict(results))

    def refusals(
        self, callers: dict[str, ClassFile], submission: dict[str, ClassFile], words: set[str]
    ) -> Iterator[Refusal]:
        """`callers` are the question's classes, and `words` the names in their sources."""
        named = {reference.owner for file in callers.values() for reference in file.references}
        for name in sorted(named & submission.keys() - self.classes):
            if (simple := name.rpartition("$")[2]) in words:
                what = f"Your class {simple} hides another of that name, which this question uses"
                yield Refusal(what, submission[name].first_line(), "Give yours another name.")
        for use in uses(callers, submission):
            name, wanted = f"{short(use.file.name)}.{use.member.name}", self.results.get(use.member.name)
            line = use.file.first_line(use.member)
            if wanted is None and use.unqualified and use.member.name != "<init>":
                what = f"{name} hides something of that name, which this question uses"
                yield Refusal(what, line, "Give yours another name, or make it private.")
            elif wanted is None and use.member.name == "equals" and use.member.descriptor != _EQUALS:
                what = f"{name} would take the place of the comparison that the tests make"
                yield Refusal(what, line, "Declare it as `public boolean equals(Object other)`.")
            elif wanted and not _fits(use.result, wanted):
                what = f"{name} gives {_in_words(use.result)}, where the tests need {_in_words(min(wanted))}"
                yield Refusal(what, line, "Declare its type as in the starter code.")


def _fits(result: str, wanted: set[str]) -> bool:
    if result in wanted or _FINAL.fullmatch(result):
        return True
    if any(_LIBRARY.fullmatch(each) for each in wanted) and _LIBRARY.fullmatch(result):
        return True
    # Where the reference gives another kind of object, an own class may be the very thing that was asked for.
    return not all(_FINAL.fullmatch(each) or _LIBRARY.fullmatch(each) for each in wanted)


def _in_words(descriptor: str) -> str:
    element = descriptor.lstrip("[")
    return (_PRIMITIVES.get(element) or short(element[1:-1])) + "[]" * descriptor.count("[")
