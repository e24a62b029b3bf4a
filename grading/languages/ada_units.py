"""Finds the main procedure among the units of an Ada file, and the declarations that open a body."""

import re
from dataclasses import dataclass

_TOKEN = re.compile(r"\w[\w.]*|<>|[();]")
_UNITS = {"procedure", "function", "package", "task", "protected", "entry"}
_NO_BODY = {"new", "separate", "null", "abstract", "(", "<>"}
_BLOCKS = {"if", "case", "loop", "select", "record", "do"}
_DECLARATION = re.compile(
    r"(?i)\s*+(?:(?:type|subtype|procedure|function|package|generic|task|protected|use|pragma)\b"
    # A name and a colon may also label a loop or a block.
    r"|\w++(?:\s*+,\s*+\w++)*+\s*+:(?!=|\s*+(?:loop|while|for|declare|begin)\b))"
)


@dataclass(frozen=True)
class Procedure:
    name: str
    start: int
    """Where the unit before it ends."""
    begin: int
    """Where its declarative part ends."""


def main_procedure(bare: str) -> Procedure | None:
    """The last outermost procedure without parameters. `bare` has no comments or literals."""
    return _scan(bare)[0]


def end_of_declarations(bare: str) -> int:
    """Where the declarations with which a body begins give way to its statements."""
    at = 0
    for end in _scan(bare)[1]:
        if not _DECLARATION.match(bare, at, end):
            break
        at = end
    return at


def _scan(bare: str) -> tuple[Procedure | None, list[int]]:
    """The main procedure, and where each outermost declaration or statement ends."""
    tokens, ends = _outside_parentheses(bare), []
    words = ["", *(token[0].lower() for token in tokens), "", ""]
    awaits_begin: list[bool] = []  # One for each open construct.
    main, name, start, is_heading, has_ended = None, "", 0, False, False
    for index, token in enumerate(tokens):
        before, word, after, next_but_one = words[index : index + 4]
        if word in _UNITS and before not in ("with", "access"):
            is_heading = True
            if not awaits_begin:
                name = after if word == "procedure" and next_but_one in ("is", "with") else ""
        elif word == "declare" or (word == "is" and is_heading and after not in _NO_BODY):
            awaits_begin.append(True)
            is_heading = False
        elif word == "begin" and awaits_begin and awaits_begin[-1]:
            awaits_begin[-1] = False
            if name and len(awaits_begin) == 1:
                main = Procedure(name, start, token.start())
        elif word == "begin" or (word in _BLOCKS and before not in ("end", "null")):
            awaits_begin.append(False)
        elif word == "end" and awaits_begin:
            awaits_begin.pop()
            has_ended = not awaits_begin
        elif word == ";":
            start = token.end() if has_ended else start
            is_heading = has_ended = False
            if not awaits_begin:
                ends.append(token.end())
    return main, ends


def _outside_parentheses(bare: str) -> list[re.Match[str]]:
    """Each outermost opening parenthesis stands for all that it holds."""
    tokens, depth = [], 0
    for token in _TOKEN.finditer(bare):
        if depth == 0:
            tokens.append(token)
        depth = max(0, depth + (token[0] == "(") - (token[0] == ")"))
    return tokens
