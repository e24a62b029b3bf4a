"""Winnowing (Schleimer, Wilkerson and Aiken, 2003), and the passages that two answers share."""

from array import array
from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from struct import Struct
from zlib import crc32

from truemark.insights.similarity.tokens import NOT_A_NAME

GRAM = 8
WINDOW = 4
# How many places of one gram are tried, so that repetitive code cannot take quadratic time.
_PLACES = 8
_PACK = Struct(f"<{GRAM}I").pack


def grams_of(codes: Sequence[int]) -> Sequence[int]:
    """A hash of each `GRAM` tokens in a row. A name whose previous use lies outside them counts as new."""
    hashes = array("I")
    for start in range(len(codes) - GRAM + 1):
        gram = enumerate(codes[start : start + GRAM])
        hashes.append(crc32(_PACK(*[0 if at < code < NOT_A_NAME else code for at, code in gram])))
    return hashes


def winnow(grams: Sequence[int]) -> set[int]:
    """The least hash of each window. Texts that share `GRAM + WINDOW - 1` tokens in a row share one."""
    return {min(grams[start : start + WINDOW]) for start in range(len(grams) - WINDOW + 1)}


def shared_runs(
    first: Sequence[int], second: Sequence[int], evidence: set[int], starter: Container[int]
) -> Iterator[tuple[int, int, int]]:
    """Where each run of like tokens starts in either, and its length. Each holds some of the evidence."""
    places: defaultdict[int, list[int]] = defaultdict(list)
    for at, gram in enumerate(second):
        if len(places[gram]) < _PLACES:
            places[gram].append(at)
    taken: set[int] = set()

    def length(here: int, there: int) -> int:
        count = 0
        while here + count < len(first) and there + count < len(second):
            gram = first[here + count]
            if gram != second[there + count] or gram in starter or there + count in taken:
                break
            count += 1
        return count

    here = 0
    while here < len(first):
        count, there = max(((length(here, at), at) for at in places.get(first[here], ())), default=(0, 0))
        if not evidence.isdisjoint(first[here : here + count]):
            count += GRAM - 1
            taken.update(range(there - GRAM + 1, there + count))  # Every gram that touches the run.
            yield here, there, count
        here += count or 1
