"""Reduces a trace or a compiler's message to the part that two students would share."""

import builtins
import re

_LINES_AT_EACH_END, _LINE_CHARS = 100, 300
_EXCEPTION = re.compile(r"(?:^|[ .])((?:[A-Z]\w*)?(?:Error|Exception)(?::.*)?|StopIteration)$")
_DIAGNOSTIC = re.compile(r"\berror(?:\[\w+\])?: *(.+)", re.IGNORECASE)
_AFTER_A_PLACE = re.compile(r"\.\w+(?::\d+)+: *(?!warning|note)(\S.*)")
_ASIDE = re.compile(r"\.? Did you (?:mean|forget).*|[;(] ?did you mean.*| \((?:[\w.]+, )?line \d+\)")
_NAME = re.compile(
    r"""
      (?<!attribute\ .)(?<!named\ .)(?<=['"`\u2018])[A-Za-z_<][\w.<>]*(?=['"`\u2019])
    | \b[A-Za-z_][\w.]*(?=\(\))
    | (?:(?<=variable\ )|(?<=undefined:\ )|(?<=not\ used:\ ))\w+
    | (?<=ReferenceError:\ )\w+
    """,
    re.VERBOSE,
)
_NUMBER = re.compile(r"(?<!base )\b(?:0x[0-9a-f]+|\d+)\b")
_ADDRESS = re.compile(r"(?<=<)[\w.<> ]{1,100} at 0x[0-9a-fA-F]+(?=>)|(?<![\w$])[\w$]+@[0-9a-f]{6,8}\b")
_POINTER = re.compile(r"\b0x[0-9a-fA-F]{9,16}\b")
_LANGUAGES_OWN = {name for name, value in vars(builtins).items() if isinstance(value, type)}
_LANGUAGES_OWN |= {"NoneType", "function", "len", "double", "char", "long", "String"}


def exception_in(text: str) -> str:
    """The exception that ended a run, or nothing. A failed assertion is a wrong value, not an error."""
    found = next(filter(None, map(_EXCEPTION.search, reversed(_lines(text)))), None)
    return _impersonal(found[1]) if found and not found[1].startswith("Assertion") else ""


def complaint_in(text: str) -> str:
    """A compiler's first complaint, since later ones often follow from it."""
    lines = _lines(text)
    if lines and (exception := exception_in(lines[-1])):
        return exception
    for pattern in (_DIAGNOSTIC, _AFTER_A_PLACE):
        if found := next(filter(None, map(pattern.search, lines)), None):
            return _impersonal(found[1])
    return exception_in(text) or _impersonal(lines[min(1, len(lines) - 1)] if lines else "")


def without_addresses(text: str) -> str:
    return _POINTER.sub("…", _ADDRESS.sub("an object", text))


def _lines(text: str) -> list[str]:
    """Without the indented ones, which quote the student's code."""
    lines = [line[:_LINE_CHARS].rstrip() for line in text.splitlines() if line[:1].strip()]
    del lines[_LINES_AT_EACH_END:-_LINES_AT_EACH_END]
    return lines


def _impersonal(line: str) -> str:
    line = _NAME.sub(lambda name: name[0] if name[0] in _LANGUAGES_OWN else "…", _ASIDE.sub("", line))
    return _NUMBER.sub("…", without_addresses(line)).strip()
