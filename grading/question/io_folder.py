"""Reads what is particular to a folder of `type: io`: its programs, its languages and its cases."""

from collections.abc import Collection, Mapping
from typing import Any

from grading.executor.comparing import Mode
from grading.languages import all_languages
from grading.question.cases import is_case_file, read_cases
from grading.question.frontmatter import INDEX, Setting
from grading.question.model import MAX_SOURCE_BYTES, case_text
from grading.question.problems import Findings, quoted
from grading.question.programs import STEMS, role_of
from grading.source import decode_source


def read_io_question(
    fields: Mapping[str, Any], settings: Mapping[str, Setting], files: Mapping[str, bytes], findings: Findings
) -> dict[str, Any]:
    """The arguments for `Question`, all but the statement. Of no use once `findings` has an error."""
    files = {path: _as_text(path, content, findings) for path, content in files.items()}
    programs = _programs(files, findings)
    solved = [language for stem, language in programs if stem == "solution"]
    languages, default = _languages(fields.get("language", ()), fields.get("languages", ()), solved)
    if not solved:
        extension = all_languages()[default].extension
        remedy = "Add it, with a program that passes every case."
        if misnamed := next((path for path in files if path.lower().startswith("sol")), None):
            remedy = f"Did you mean {quoted(misnamed)}? Rename it to solution{extension}."
        findings.error(f"solution{extension}", "This file is missing.", remedy)
    elif not findings.errors:
        _check_programs(programs, languages, findings)
    for stem in ("header", "footer"):
        if stem in settings and not settings[stem].is_blank:
            remedy = f"Put it in {stem}{all_languages()[default].extension}, and delete this key."
            findings.error(INDEX, f"The {stem} is a file, not a setting.", remedy, settings[stem].line, stem)
    compare = fields.get("compare", Mode.FLOAT.value if "tolerance" in fields else Mode.TRIM.value)
    if "tolerance" in fields and compare != Mode.FLOAT:
        fault, line = f"It has no effect with `compare: {compare}`.", settings["tolerance"].line
        findings.warn(INDEX, fault, "Write `compare: float`.", line, "tolerance")
    return {
        **{key: value for key, value in fields.items() if key != "languages"},
        "type": "io",
        "language": default,
        "offered_languages": languages,
        "entry_point": "",
        "compare": compare,
        "case_files": read_cases(files, settings, findings),
        "files": files,
    }


def _as_text(path: str, content: bytes, findings: Findings) -> bytes:
    if not role_of(path) and not is_case_file(path):
        return content
    text = decode_source(content)
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        findings.error(path, "The file holds a NUL character.", "Save it as plain UTF-8 text.", line)
    return (case_text(text) if is_case_file(path) else text).encode(errors="replace")


def _programs(files: Mapping[str, bytes], findings: Findings) -> dict[tuple[str, str], str]:
    """Paths by stem and language."""
    programs: dict[tuple[str, str], str] = {}
    for path, content in files.items():
        role = role_of(path)
        if role is None:
            if path.rpartition(".")[0].lower() in STEMS:
                known = ", ".join(language.extension for language in all_languages().values())
                findings.warn(path, "This file is in no known language.", f"End its name in one of {known}.")
        elif programs.setdefault(role, path) != path:
            findings.error(path, f"The folder already has {programs[role]}.", "Delete one of the two.")
        elif len(content) > MAX_SOURCE_BYTES:
            findings.error(path, f"The file is larger than {MAX_SOURCE_BYTES >> 10} KB.", "Shorten it.")
    return programs


def _languages(
    singular: tuple[str, ...], plural: tuple[str, ...], solved: Collection[str]
) -> tuple[tuple[str, ...], str]:
    """Those on offer, and the one to open with: the first that the author names, else a solution's."""
    named = singular or plural
    offered = tuple(dict.fromkeys((*plural, *singular))) or tuple(sorted(solved))
    if named and named != tuple(all_languages()):
        return offered, named[0]
    return offered, "python" if "python" in solved or not solved else min(solved)


def _check_programs(
    programs: Mapping[tuple[str, str], str], languages: Collection[str], findings: Findings
) -> None:
    for (stem, language), path in programs.items():
        is_solved = ("solution", language) in programs
        if language not in languages and (stem == "starter" or not is_solved):
            fault = f"Students cannot choose {language}, so this file is not used."
            findings.warn(path, fault, f"Add {language} to `languages` in {INDEX}.")
        elif stem in ("header", "footer") and not is_solved:
            remedy = f"Add solution{all_languages()[language].extension}."
            findings.warn(path, "No solution shows that this file works.", remedy)
