"""The keys of the front matter: what each accepts and what it means."""

import keyword
import re
import unicodedata
from collections.abc import Callable, Mapping
from typing import Any

from grading.question.frontmatter import INDEX, Setting
from grading.question.model import EXTENSIONS
from grading.question.problems import Findings, closest, quoted

MAX_ID_CHARS = 100
MAX_TITLE_CHARS = 200
MAX_ENTRY_POINT_CHARS = 100
MAX_LABEL_CHARS = 40
MAX_TAGS = 30
POINTS_RANGE = (0, 10_000)
SECONDS_RANGE = (0.1, 60)
MEGABYTES_RANGE = (32, 4096)
TYPES = ("code",)

_ID = re.compile(r"\w[\w.+-]*")
_LANGUAGE_NAMES = {"py": "python", "python3": "python", "python 3": "python"}
_QUANTITY = re.compile(r"\+?([0-9]+[.,]?[0-9]*|[.,][0-9]+) *([a-z]*)")
_THOUSANDS_OR_DECIMALS = re.compile(r"[1-9][0-9]{0,2},[0-9]{3}")
_POINTS = dict.fromkeys(("", "pt", "pts", "point", "points"), 1.0)
_SECONDS = {**dict.fromkeys(("", "s", "sec", "secs", "second", "seconds"), 1.0), "ms": 0.001, "min": 60.0}
_MEGABYTES = {**dict.fromkeys(("", "m", "mb", "mib"), 1.0), **dict.fromkeys(("g", "gb", "gib"), 1024.0)}
_NOTHING = ("", "~", "null")
_OTHER_NAMES = {"name": "title", "lang": "language", "timeout": "time_limit", "memory": "memory_limit"}

Value = str | tuple[str, ...] | None


class BadValueError(ValueError):
    def __init__(self, fault: str, remedy: str) -> None:
        super().__init__(f"{fault} {remedy}")
        self.fault, self.remedy = fault, remedy


def read_fields(settings: Mapping[str, Setting], folder: str, findings: Findings) -> dict[str, Any]:
    """The sound settings, as arguments for `Question`."""
    fields: dict[str, Any] = {}
    for key, setting in settings.items():
        if key not in _READERS:
            meant = _OTHER_NAMES.get(key) or closest(key, _READERS)
            remedy = f"Did you mean {meant}?" if meant else f"The known keys are {', '.join(_READERS)}."
            findings.warn(INDEX, f"The key {quoted(key)} is unknown, and is ignored.", remedy, setting.line)
        elif key in _REQUIRED or setting.value not in _NOTHING:
            try:
                fields[key] = _READERS[key](setting.value)
            except BadValueError as bad:
                findings.error(INDEX, bad.fault, bad.remedy, setting.line, key)

    for key, example in _REQUIRED.items():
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
    text = _text(value, MAX_ID_CHARS)
    if not _ID.fullmatch(text) or text.endswith("."):
        raise BadValueError(
            f"{quoted(text)} cannot be part of a web address.",
            "Use letters, digits, hyphens and underscores for the id and its folder, as in add-two-numbers.",
        )
    return text


def read_language(value: Value) -> str:
    name = _text(value).lower()
    return _choice(_LANGUAGE_NAMES.get(name, name), tuple(EXTENSIONS))


def _text(value: Value, limit: int = MAX_TITLE_CHARS) -> str:
    if not isinstance(value, str):
        raise BadValueError(
            "One value belongs here, not a list or a table.", "If it is text, put it in quotes."
        )
    text = unicodedata.normalize("NFC", " ".join(value.split()))
    if not text:
        raise BadValueError("The value is empty.", "Write it after the colon.")
    if len(text) > limit:
        raise BadValueError(f"{quoted(text)} has {len(text):,} characters.", f"Shorten it to {limit}.")
    if any(unicodedata.category(character) in ("Cc", "Cs") for character in text):
        raise BadValueError(
            f"{quoted(text)} holds a control character.",
            "Remove it, or use single quotes around a backslash.",
        )
    return text


def _choice(value: Value, choices: tuple[str, ...]) -> str:
    text = _text(value).lower()
    if text not in choices:
        raise BadValueError(f"{quoted(text)} is not supported.", f"Write {' or '.join(choices)}.")
    return text


def _tags(value: Value) -> tuple[str, ...]:
    if value is None:
        raise BadValueError("Tags are a list of words.", 'Write them as in ["loops", "strings"].')
    items = [item.strip(' "“”') for item in re.split("[,;]", value)] if isinstance(value, str) else value
    tags = tuple(dict.fromkeys(_text(item, MAX_LABEL_CHARS) for item in items if item))
    if len(tags) > MAX_TAGS:
        raise BadValueError(f"There are {len(tags)} tags.", f"Keep at most {MAX_TAGS}.")
    return tags


def _quantity(value: Value, unit: str, scales: Mapping[str, float], bounds: tuple[float, float]) -> float:
    text = _text(value)
    low, high = bounds
    remedy = f"Write a number of {unit} from {low:g} to {high:g}."
    found = _QUANTITY.fullmatch(text.lower())
    if found is None or found[2] not in scales:
        raise BadValueError(f"{quoted(text)} is not a number of {unit}.", remedy)
    if _THOUSANDS_OR_DECIMALS.fullmatch(found[1]):
        raise BadValueError(
            f"The comma in {quoted(text)} could mark thousands or decimals.",
            f"Write {found[1].replace(',', '')} or {found[1].replace(',', '.')}.",
        )
    number = float(found[1].replace(",", ".")) * scales[found[2]]
    if not low <= number <= high:
        raise BadValueError(f"{quoted(text)} is out of range.", remedy)
    return number


def _is_name(name: str, language: str | None) -> bool:
    if language == "java":
        return name.replace("$", "_").isidentifier()
    return all(part.isidentifier() and not keyword.iskeyword(part) for part in name.split("."))


_READERS: dict[str, Callable[[Value], object]] = {
    "id": read_id,
    "title": _text,
    "type": lambda value: _choice(value, TYPES),
    "language": read_language,
    "tags": _tags,
    "entry_point": lambda value: _text(value, MAX_ENTRY_POINT_CHARS).removesuffix("()"),
    "points": lambda value: _quantity(value, "points", _POINTS, POINTS_RANGE),
    "time_limit": lambda value: _quantity(value, "seconds", _SECONDS, SECONDS_RANGE),
    "memory_limit": lambda value: round(_quantity(value, "megabytes", _MEGABYTES, MEGABYTES_RANGE)),
    "difficulty": lambda value: _text(value, MAX_LABEL_CHARS).lower(),
}
_REQUIRED = {"id": "", "title": "Add Two Numbers", "language": "python", "entry_point": "add"}
