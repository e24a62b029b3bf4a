"""One side of a pair, line by line, with its passages numbered."""

from dataclasses import dataclass

from truemark.bank.statement import highlight_code
from truemark.insights.similarity.ranking import Side
from truemark.insights.similarity.tokens import MAX_CHARS, PLAIN, tidied

# The scan may stop early in longer code, and so has not shown that the lexer gets through it.
MAX_HIGHLIGHTED_CHARS = 5_000


@dataclass(frozen=True)
class MarkedLine:
    number: int
    html: str
    is_match: bool
    starts: list[int]
    """The numbers of the passages that begin here."""


def marked_lines(source: str, side: Side | None) -> list[MarkedLine]:
    text = tidied(source[:MAX_CHARS])
    lexer = side.lexer if side and len(text) <= MAX_HIGHLIGHTED_CHARS else PLAIN
    matched: set[int] = set()
    starts: dict[int, list[int]] = {}
    for number, (first, last) in enumerate(side.passages if side else (), 1):
        matched.update(range(first, last + 1))
        starts.setdefault(first, []).append(number)
    rows = highlight_code(text, lexer).removesuffix("\n").split("\n")
    return [MarkedLine(at, html, at in matched, starts.get(at, [])) for at, html in enumerate(rows, 1)]
