"""Finds question folders and reads each into a `Question`, or into what is wrong with it."""

import os
import unicodedata
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from grading.question.cases import is_case_file
from grading.question.fields import declares_io, read_fields
from grading.question.files import is_junk, load_files
from grading.question.frontmatter import INDEX, Page, parse_page
from grading.question.images import IMAGE_EXTENSIONS, linked_images, local_images
from grading.question.io_folder import read_io_question
from grading.question.model import EXTENSIONS, Question
from grading.question.problems import Findings, Problem, closest, quoted
from grading.question.programs import role_of
from grading.verdict import Isolation

_SOURCES = {
    "starter": "the code that students begin with",
    "solution": "an answer that passes the tests",
    "tests": "the tests",
}
_SOURCE_NAMES = {f"{stem}{extension}" for stem in _SOURCES for extension in EXTENSIONS.values()}
_MAX_IMAGE_WARNINGS = 20


@dataclass(frozen=True)
class Reading:
    folder: str
    """The folder's name, which is the id of a sound question."""
    question: Question | None
    """None when the folder could not be read. A question that fails its trial is kept: check `ok`."""
    errors: tuple[Problem, ...] = ()
    warnings: tuple[Problem, ...] = ()
    isolation: Isolation | None = None
    """Known once the reference solution has passed."""
    system_fault: bool = False
    """This host could not try the question, so the errors say nothing about the folder."""

    @property
    def ok(self) -> bool:
        return self.question is not None and not self.errors


def question_folders(directory: Path) -> list[Path]:
    """The folders in `directory` that are meant as questions, sound or not, by name.

    A `directory` that is itself a question gives `[directory]`; one that does not exist gives nothing.
    """
    if _is_one_question(directory):
        return [directory]
    return [
        folder
        for folder in _subfolders(directory)
        if not os.access(folder, os.R_OK) or _has_question_files(folder) or _groups_questions(folder)
    ]


def read_question(folder: Path) -> Reading:
    """Never raises for anything that a folder may hold, and runs none of its code."""
    folder = Path(os.path.normpath(folder.absolute()))
    name = unicodedata.normalize("NFC", os.fsencode(folder.name).decode(errors="replace"))
    findings = Findings()
    question = _read(folder, name, findings)
    return Reading(name, question, tuple(findings.errors), tuple(findings.warnings))


def _read(folder: Path, name: str, findings: Findings) -> Question | None:
    if not os.path.isdir(folder):  # noqa: PTH112 (Path.is_dir raises on a path that is too long or forbidden)
        findings.error(str(folder), "There is no such folder.", f"Name the folder that holds {INDEX}.")
        return None
    if not _has_question_files(folder) and _groups_questions(folder):
        remedy = "Move them up one level, or name this folder when you import."
        findings.error(INDEX, "This folder is not a question, but holds question folders.", remedy)
        return None
    files = load_files(folder, findings)
    if files is None:
        return None
    if INDEX not in files:
        _report_missing(INDEX, "the front matter and the statement", files, findings)
        return None
    page = parse_page(files[INDEX].decode(), findings)
    if page is None:
        return None
    is_io = declares_io(page.settings)
    if is_io is None:
        is_io = _has_only_cases(files)
    fields = {**read_fields(page.settings, name, findings, is_io=is_io), "files": files}
    if is_io:
        fields = read_io_question(fields, page.settings, files, findings)
    elif _has_only_cases(files):
        fault = "The folder has cases of input and output, and no test file."
        findings.error(INDEX, fault, "Write `type: io`.", page.settings["type"].line, "type")
    elif "language" in fields:
        _check_sources(EXTENSIONS[fields["language"]], files, findings)
    _check_statement(page, files, findings)
    return None if findings.errors else Question(**fields, statement=page.statement)


def _has_only_cases(files: Collection[str]) -> bool:
    has_test_file = any(f"tests{extension}" in files for extension in EXTENSIONS.values())
    return not has_test_file and any(map(is_case_file, files))


def _check_sources(extension: str, files: Collection[str], findings: Findings) -> None:
    for stem, purpose in _SOURCES.items():
        if f"{stem}{extension}" not in files:
            _report_missing(f"{stem}{extension}", purpose, files, findings)


def _report_missing(wanted: str, purpose: str, files: Collection[str], findings: Findings) -> None:
    stem, extension = wanted.split(".")
    other_language = [name for name in files if name in _SOURCE_NAMES and name.startswith(stem)]
    spare = [name for name in files if name not in _SOURCE_NAMES and name != INDEX]
    alike = [name for name in spare if name.lower().startswith(stem[:4])]
    if wanted == INDEX:
        alike += [name for name in spare if name.lower().endswith(f".{extension}")]
    if other_language:
        remedy = f"The folder has {other_language[0]}: correct `language` in {INDEX}, or rename the file."
    elif misnamed := closest(wanted, spare) or next(iter(alike), None):
        remedy = f"Did you mean {quoted(misnamed)}? Rename it to {wanted}."
    else:
        remedy = f"Add it, with {purpose}."
    findings.error(wanted, "This file is missing.", remedy)


def _check_statement(page: Page, files: Collection[str], findings: Findings) -> None:
    if not page.statement:
        findings.warn(INDEX, "The statement is empty.", "Describe the task below the closing ---.")
    servable = linked_images(page.statement)
    broken = {
        path: line for path, line in local_images(page.statement) if path not in servable or path not in files
    }
    for path, line in list(broken.items())[:_MAX_IMAGE_WARNINGS]:
        if path not in servable:
            fault = f"{quoted(path)} will not be shown."
            remedy = f"Link a file inside this folder that ends in {', '.join(IMAGE_EXTENSIONS)}."
        else:
            meant = closest(path, files)
            fault = f"The image {quoted(path)} is missing."
            remedy = f"Did you mean {quoted(meant)}?" if meant else "Add it to the folder."
        findings.warn(INDEX, fault, remedy, page.statement_line + line)


def _names(directory: Path) -> list[str]:
    try:
        return sorted(path.name for path in directory.iterdir())
    except OSError:
        return []


def _subfolders(directory: Path) -> list[Path]:
    shown = (directory / name for name in _names(directory) if not name.startswith(".") and not is_junk(name))
    return list(filter(os.path.isdir, shown))


def _has_question_files(folder: Path) -> bool:
    return any(name.lower() == INDEX or _is_source(name.lower()) for name in _names(folder))


def _is_one_question(folder: Path) -> bool:
    names = _names(folder)
    cases = (is_case_file(f"tests/{name}") for name in _names(folder / "tests"))
    return INDEX in names and (any(map(_is_source, names)) or any(cases))


def _is_source(name: str) -> bool:
    role = role_of(name)
    return name in _SOURCE_NAMES or (role is not None and role[0] in _SOURCES)


def _groups_questions(folder: Path) -> bool:
    return any(_is_one_question(inner) for inner in _subfolders(folder))
