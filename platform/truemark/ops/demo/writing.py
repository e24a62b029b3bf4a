"""The answers in `answers/`, and how each student makes them their own.

A file is named for its question. It holds `right` answers, `wrong` ones by their mistake with the commonest
first, and perhaps `copies`. Each `$word` in an answer is a key of `NAMES`.
"""

import re
import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from random import Random
from string import Template
from typing import Self

FOLDER = Path(__file__).with_name("answers")
NAMES = {
    "i": ("i", "x", "idx", "k", "pos"),
    "j": ("j", "y", "col", "m"),
    "result": ("result", "answer", "res", "out", "ans"),
    "total": ("total", "s", "tot", "my_sum"),
    "count": ("count", "counter", "cnt", "how_many"),
    "text": ("text", "line", "word", "entry"),
    "value": ("value", "v", "val", "amount"),
    "values": ("values", "nums", "data", "lst", "numbers"),
    "table": ("table", "d", "lookup", "tab"),
    "helper": ("digit", "convert", "one_place", "helper"),
}
REMARKS = ("", "", "", "# my solution\n", "# TODO: tidy this up\n", "# checked with the examples\n\n")


@dataclass(frozen=True)
class Answers:
    right: list[str]
    wrong: list[str]
    copies: list[str]


@cache
def answers_to(slug: str) -> Answers:
    stored = tomllib.loads((FOLDER / f"{slug}.toml").read_text(encoding="utf-8"))
    return Answers(stored["right"], list(stored["wrong"].values()), stored.get("copies", []))


@dataclass(frozen=True)
class Style:
    """One student's habits, the same in all their work."""

    names: dict[str, str]
    indent: str
    quote: str
    remark: str
    is_cramped: bool

    @classmethod
    def pick(cls, random: Random) -> Self:
        return cls(
            names={word: random.choice(choices) for word, choices in NAMES.items()},
            indent=random.choice(("    ", "    ", "    ", "  ")),
            quote=random.choice('""\''),
            remark=random.choice(REMARKS),
            is_cramped=random.random() < 0.3,
        )

    def write(self, answer: str) -> str:
        code = Template(answer).substitute(self.names).replace("    ", self.indent).replace('"', self.quote)
        if self.is_cramped:
            code = re.sub(r" ([-+*%]|//?|[=!<>+-]=) ", r"\1", code).replace("\n\n", "\n")
        return self.remark + code
