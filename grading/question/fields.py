"""The keys of the front matter: what each accepts and what it means."""

import keyword
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

from grading.executor.comparing import Mode
from grading.languages import UnknownLanguage, all_languages, find_language
from grading.question.frontmatter import INDEX, Setting
from grading.question.model import EXTENSIONS
from grading.question.problems import Findings, closest, quoted
from grading.question.values import BadValueError, Value, read_list, read_points, read_quantity, read_text
from grading.verdict import Isolation

MAX_ID_CHARS = 100
MAX_ENTRY_POINT_CHARS = 100
MAX_LABEL_CHARS = 40
MAX_TAGS = 30
SECONDS_RANGE = (0.1, 60)
MEGABYTES_RANGE = (32, 4096)
MAX_TOLERANCE = 1000
TYPES = ("code", "io")

_ID = re.compile(r"\w[\w.+-]*")
_LANGUAGE_NAMES = {"py": "python", "python3": "python", "python 3": "python"}
_SECONDS = {**dict.fromkeys(("", "s", "sec", "secs", "second", "seconds"), 1.0), "ms": 0.001, "min": 60.0}
_MEGABYTES = {**dict.fromkeys(("", "m", "mb", "mib"), 1.0), **dict.fromkeys(("g", "gb", "gib"), 1024.0)}
_IO_NAMES = ("i/o", "input/output", "input-output", "stdio")
_MODE_NAMES = {"token": "tokens", "floats": "float", "trimmed": "trim", "strict": "exact"}
_OTHER_NAMES = {"name": "title", "lang": "language", "timeout": "time_limit", "memory": "memory_limit"}


def declares_io(settings: Mapping[str, Setting]) -> bool | None:
    """None where `type` does not say."""
    try:
        return _type(settings["type"].value) == "io"
    except (KeyError, BadValueError):
        return None


def read_fields(
    settings: Mapping[str, Setting], folder: str, findings: Findings, *, is_io: bool = False
) -> dict[str, Any]:
    """The sound settings: arguments for `Question`, or for `read_io_question`."""
    readers = _IO_READERS if is_io else _READERS
    required = {key: _REQUIRED[key] for key in ("id", "title")} if is_io else _REQUIRED
    fields: dict[str, Any] = {}
    for key, setting in settings.items():
        if is_io and key in _READ_ELSEWHERE:
            continue
        if key not in readers:
            known = [*readers, *(_CASE_KEYS if is_io else ())]
            meant = _OTHER_NAMES.get(key) or closest(key, known)
            remedy = f"Did you mean {meant}?" if meant else f"The known keys are {', '.join(known)}."
            if key in (*_IO_READERS, *_CASE_KEYS):
                remedy = "It is for questions with `type: io`."
            elif key == "isolation":
                remedy = "Questions with `type: io` always run apart."
            findings.warn(INDEX, f"The key {quoted(key)} is unknown, and is ignored.", remedy, setting.line)
        elif key in required or not setting.is_blank:
            try:
                fields[key] = readers[key](setting.value)
            except BadValueError as bad:
                findings.error(INDEX, bad.fault, bad.remedy, setting.line, key)

    for key, example in required.items():
        if key not in settings:
            remedy = f"Add a line such as `{key}: {example or folder}` to the front matter."
            findings.error(INDEX, "This key is missing.", remedy, 1, key)
    if fields.get("id", folder) != folder:
        fault = f"The id is {quoted(fields['id'])}, but the folder is named {quoted(folder)}."
        findings.error(INDEX, fault, "Make the two the same.", settings["id"].line, "id")
    if "entry_point" in fields and not _is_name(fields["entry_point"], fields.get("language")):
        fault = f"{quoted(fields['entry_point'])} is not the name of a function or class."
        remedy = "Give the bare name, such as add or BankAccount, with no brackets, package or extension."
        findings.error(INDEX, fault, remedy, settings["entry_point"].line, "entry_point")
    return fields


def read_id(value: Value) -> str:
    text = read_text(value, MAX_ID_CHARS)
    if not _ID.fullmatch(text) or text.endswith("."):
        raise BadValueError(
            f"{quoted(text)} cannot be part of a web address.",
            "Use letters, digits, hyphens and underscores for the id and its folder, as in add-two-numbers.",
        )
    return text


def read_language(value: Value) -> str:
    name = read_text(value).lower()
    if _LANGUAGE_NAMES.get(name, name) not in EXTENSIONS:
        remedy = f"Write {' or '.join(EXTENSIONS)}. Other languages are for questions with `type: io`."
        raise BadValueError(f"{quoted(name)} is not supported.", remedy)
    return _LANGUAGE_NAMES.get(name, name)


def read_languages(value: Value) -> tuple[str, ...]:
    """For an `io` question: one name, several, or `all`."""
    return tuple(dict.fromkeys(name for item in read_list(value) for name in _languages_in(item)))


def _languages_in(text: str) -> list[str]:
    if text.lower() in ("all", "any", "*"):
        return list(all_languages())
    try:
        return [find_language(text).name]
    except UnknownLanguage:
        if " " in text:
            return [
                name for word in text.split() if word not in ("and", "or") for name in _languages_in(word)
            ]
    meant = closest(text, all_languages())
    remedy = f"Did you mean {meant}?" if meant else f"Write all, or any of {', '.join(all_languages())}."
    raise BadValueError(f"{quoted(text)} is not a known language.", remedy)


def _type(value: Value) -> str:
    return "io" if read_text(value).lower() in _IO_NAMES else _choice(value, TYPES)


def _mode(value: Value) -> str:
    return _MODE_NAMES.get(read_text(value).lower()) or _choice(value, tuple(mode.value for mode in Mode))


def _tolerance(value: Value) -> float:
    text = read_text(value)
    with suppress(ValueError):
        if 0 <= (number := float(text.replace(",", "."))) <= MAX_TOLERANCE:
            return number
    remedy = f"Write a number from 0 to {MAX_TOLERANCE}, such as 0.001 or 1e-6."
    raise BadValueError(f"{quoted(text)} is not a tolerance.", remedy)


def _choice(value: Value, choices: tuple[str, ...]) -> str:
    text = read_text(value).lower()
    if text not in choices:
        raise BadValueError(f"{quoted(text)} is not supported.", f"Write {' or '.join(choices)}.")
    return text


def _tags(value: Value) -> tuple[str, ...]:
    if value is None:
        raise BadValueError("Tags are a list of words.", 'Write them as in ["loops", "strings"].')
    tags = tuple(read_text(item, MAX_LABEL_CHARS) for item in read_list(value))
    if len(tags) > MAX_TAGS:
        raise BadValueError(f"There are {len(tags)} tags.", f"Keep at most {MAX_TAGS}.")
    return tags


def _is_name(name: str, language: str | None) -> bool:
    if language == "java":
        return name.replace("$", "_").isidentifier()
    return all(part.isidentifier() and not keyword.iskeyword(part) for part in name.split("."))


_READERS: dict[str, Callable[[Value], object]] = {
    "id": read_id,
    "title": read_text,
    "type": _type,
    "language": read_language,
    "tags": _tags,
    "entry_point": lambda value: read_text(value, MAX_ENTRY_POINT_CHARS).removesuffix("()"),
    "points": read_points,
    "time_limit": lambda value: read_quantity(value, "seconds", _SECONDS, SECONDS_RANGE),
    "memory_limit": lambda value: round(read_quantity(value, "megabytes", _MEGABYTES, MEGABYTES_RANGE)),
    "difficulty": lambda value: read_text(value, MAX_LABEL_CHARS).lower(),
    "isolation": lambda value: _choice(value, tuple(mode.value for mode in Isolation)),
}
_IO_READERS: dict[str, Callable[[Value], object]] = {
    **{key: reader for key, reader in _READERS.items() if key not in ("entry_point", "isolation")},
    "language": read_languages,
    "languages": read_languages,
    "compare": _mode,
    "tolerance": _tolerance,
}
_CASE_KEYS = ("samples", "weights")
_READ_ELSEWHERE = (*_CASE_KEYS, "header", "footer", "entry_point")
_REQUIRED = {"id": "", "title": "Add Two Numbers", "language": "python", "entry_point": "add"}
