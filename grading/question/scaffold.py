"""Writes a new question folder that passes, for its author to edit."""

import re
from pathlib import Path

from grading.languages import all_languages
from grading.question.fields import read_id, read_language, read_languages
from grading.question.frontmatter import INDEX

_PAGE = """\
---
id: "{id}"
title: "{title}"
type: code
language: {language}
tags: []
entry_point: {entry_point}
---

Write `{call}(n)`, which returns twice the integer `n`.

| Call | Result |
| --- | --- |
| `{call}(4)` | `8` |
"""

_PYTHON = {
    "starter.py": 'def twice(n):\n    """Return twice n."""\n',
    "solution.py": "def twice(n):\n    return 2 * n\n",
    "tests.py": """\
import solution
from truemark import hidden, points


def test_positive():
    assert solution.twice(4) == 8


def test_zero():
    assert solution.twice(0) == 0


@hidden
@points(2)
def test_negative():
    assert solution.twice(-7) == -14
""",
}

_JAVA_CLASS = "public class Twice {\n    public static int of(int n) {\n        return %s;\n    }\n}\n"
_JAVA = {
    "starter.java": _JAVA_CLASS % "0",
    "solution.java": _JAVA_CLASS % "2 * n",
    "tests.java": """\
import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class TwiceTest {
    @Test
    void positive() {
        assertEquals(8, Twice.of(4));
    }

    @Test
    void zero() {
        assertEquals(0, Twice.of(0));
    }

    @Test
    @Tag("hidden")
    @Tag("points:2")
    void negative() {
        assertEquals(-14, Twice.of(-7));
    }
}
""",
}

_IO_PAGE = """\
---
id: "{id}"
title: "{title}"
type: io
languages: {languages}
tags: []
---

Read a name from one line, and print `hi`, a space and the name.
"""

_IO_CASES = {
    "tests/sample1.in": "Ada\n",
    "tests/sample1.out": "hi Ada\n",
    "tests/1.in": "Grace\n",
    "tests/1.out": "hi Grace\n",
}

_TEMPLATES = {"python": ("twice", "twice", _PYTHON), "java": ("Twice", "Twice.of", _JAVA)}


def write_new_question(bank_dir: Path, id: str, language: str | None = None, type: str = "code") -> Path:
    """Raises ValueError for an unfit id or language, and FileExistsError rather than overwrite."""
    id = read_id(id)
    title = re.sub(r"[-_]+", " ", id).strip().title() or id
    files = (
        _io_files(id, title, language or "all")
        if type == "io"
        else _code_files(id, title, language or "python")
    )
    folder = bank_dir / id
    try:
        folder.mkdir(parents=True)
    except FileExistsError:
        raise FileExistsError(f"{folder} already exists. Choose another id, or edit that folder.") from None
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8", newline="\n")
    return folder


def _code_files(id: str, title: str, language: str) -> dict[str, str]:
    language = read_language(language)
    entry_point, call, sources = _TEMPLATES[language]
    page = _PAGE.format(id=id, title=title, language=language, entry_point=entry_point, call=call)
    return {INDEX: page, **sources}


def _io_files(id: str, title: str, languages: str) -> dict[str, str]:
    names = read_languages(languages) or ("python",)
    is_all = len(names) == len(all_languages())
    page = _IO_PAGE.format(id=id, title=title, languages="all" if is_all else f"[{', '.join(names)}]")
    language = all_languages()["python" if is_all else names[0]]
    return {INDEX: page, f"solution{language.extension}": language.self_test, **_IO_CASES}
