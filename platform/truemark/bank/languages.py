"""How pages name and show languages."""

from collections.abc import Sequence
from dataclasses import dataclass

from grading.languages import all_languages

MAX_NAMED = 3


@dataclass(frozen=True)
class ShownLanguage:
    name: str
    title: str
    extension: str = ".txt"
    editor_mode: str = "text"
    lexer: str = "text"


def shown_language(name: str) -> ShownLanguage:
    """Stored work can outlast a language's definition, and is then plain text."""
    if found := all_languages().get(name):
        return ShownLanguage(name, found.title, found.extension, found.editor_mode, found.lexer)
    return ShownLanguage(name, name.capitalize())


def languages_in_words(names: Sequence[str]) -> str:
    if len(names) > MAX_NAMED:
        return f"{len(names)} languages"
    *others, last = (shown_language(name).title for name in names)
    return f"{', '.join(others)} or {last}" if others else last
