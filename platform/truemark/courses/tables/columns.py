"""Finds a table's header row, and the columns that say who each row is."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from truemark.courses.search import folded
from truemark.courses.tables.table import Table, TableError

HEADER_WITHIN = 50

# Where a file has several headings for one field, the earliest here wins.
SPELLINGS = {
    "name": """full name, student name, student full name, name, student, display name, sortable name,
        last name first name, last first, name last first, learner, participant, preferred name,
        vollständiger name, teilnehmer, nom complet, nom prénom, nom et prénom, étudiant, nombre completo,
        nombre y apellidos, apellidos y nombre, apellidos nombre, estudiante, alumno, naam""",
    "first_name": """first name, given name, given names, forename, forenames, first, fname, name first,
        student first name, student first, student first middle, preferred first name, vorname, prénom,
        nombre, nombres, voornaam""",
    "last_name": """last name, family name, surname, last, lname, name last, student last name, student last,
        nachname, familienname, nom de famille, nom, apellidos, apellido, achternaam""",
    "email": """email, email address, student email, student email address, campus email, university email,
        school email, institutional email, primary email, preferred email, mail, email id, email adresse,
        mailadresse, adresse email, adresse de courriel, courriel, adresse mail, adresse électronique,
        correo electrónico, dirección de correo, dirección de correo electrónico, correo, emailadres""",
    "username": """username, sis login id, login id, login, login name, net id, network id, unique name,
        uniqname, benutzername, anmeldename, benutzerkennung, nom d'utilisateur, identifiant,
        nombre de usuario, usuario, gebruikersnaam, user id, uid""",
    "student_id": """student id, sis user id, org defined id, id number, student number, student id number,
        student no, sis id, sid, uin, emplid, banner id, campus id, university id, perm, id no,
        matriculation number, registration number, roll number, roll no, matrikelnummer, matrikelnr,
        matr nr, id nummer, numéro étudiant, numéro d'étudiant, n étudiant, no étudiant,
        numéro d'identification, matricule, número de id, matrícula, número de estudiante,
        studentnummer, id""",
    "section": """section, sections, section name, section number, section id, section code, course section,
        class section, lab section, group, groups, tutorial, child course id, gruppe, gruppen,
        übungsgruppe, groupe, groupes, sección, grupo, grupos, groep""",
    "role": "role, roles, course role, role name, enrollment type, rolle, rollen, rol",
    "status": "enrollment status, enrolment status, registration status, status, availability, statut, estado",
    # Canvas's own number for a person. It is told from a student ID by the columns beside it.
    "lms_id": "canvas user id, canvas id",
}
IDENTITY_FIELDS = ("email", "username", "student_id")


def _key(heading: str) -> str:
    return re.sub(r"[^a-z0-9]", "", folded(heading[:200]))


HEADINGS = {
    _key(spelling): (field, rank)
    for field, spellings in SPELLINGS.items()
    for rank, spelling in enumerate(spellings.split(","))
}


@dataclass(frozen=True)
class Header:
    """`row` indexes `Table.rows`. `columns` maps the keys of SPELLINGS that were found to their places."""

    row: int
    columns: Mapping[str, int]

    def cell(self, row: Sequence[str], field: str) -> str:
        """Tidied, or "" where the table or the row lacks the column."""
        place = self.columns.get(field, len(row))
        return tidy(row[place]) if place < len(row) else ""


def tidy(text: str) -> str:
    """Composed, with single spaces, and without the invisible marks that come with pasted text."""
    visible = re.sub("[\u200b\u200e\u200f\u202a-\u202e\u2060\ufeff\xad\x1a]", "", text)
    return " ".join(unicodedata.normalize("NFC", visible).split())


def identifier(cell: str) -> str:
    """Without the guards that keep a spreadsheet from taking it for a number: ="0071", '0071, #0071."""
    text = tidy(cell)
    if formula := re.fullmatch(r'="(.*)"', text):
        return formula[1].strip()
    return text.removeprefix("'").removeprefix("#").strip()


def _meaning(heading: str) -> tuple[str, int] | None:
    plain = re.sub(r"\([^()]*\)\s*$", "", heading[:200])
    return HEADINGS.get(_key(heading)) or HEADINGS.get(_key(plain))


def known_headings(row: Sequence[str]) -> int:
    return len({meaning[0] for cell in row[:500] if cell and (meaning := _meaning(cell))})


def find_header(table: Table) -> Header:
    """The row with the most known headings, so that titles above it do no harm. Raises TableError."""
    top = table.rows[:HEADER_WITHIN]
    index = max(range(len(top)), key=lambda index: known_headings(top[index]), default=None)
    columns = {} if index is None else _columns(table, index)
    if index is None or not columns.keys() & {*IDENTITY_FIELDS, "lms_id"}:
        raise TableError(
            "No header row names a column that tells people apart. Above the students, "
            "put headings such as Name, Email, Username, Student ID and Section."
        )
    return Header(index, columns)


def _columns(table: Table, index: int) -> dict[str, int]:
    headings = table.rows[index][:500]
    keys = [_key(heading) for heading in headings]
    is_canvas = "id" in keys and (
        any(key.startswith("sis") for key in keys) or keys[:3] == ["student", "id", "section"]
    )
    best: dict[str, tuple[int, int]] = {}
    for place, heading in enumerate(headings):
        meaning = ("lms_id", 0) if is_canvas and keys[place] == "id" else _meaning(heading)
        if meaning is None:
            continue
        field, rank = meaning
        if field not in best or rank < best[field][0]:
            best[field] = rank, place
        elif keys[place] == keys[best[field][1]] and field not in ("status", "role"):
            _refuse_if_different(table, index, best[field][1], place)
    columns = {field: place for field, (_, place) in best.items()}
    # Beside "Vorname", "Name" is the family name. Alone, "Nom" or "Nombre" is the whole name.
    halves = columns.keys() & {"first_name", "last_name"}
    if halves == {"first_name"} and "name" in columns and keys[columns["name"]] in ("name", "naam"):
        columns["last_name"] = columns.pop("name")
    elif halves == {"last_name"} and "name" in columns and keys[columns["name"]] == "name":
        columns["first_name"] = columns.pop("name")
    elif len(halves) == 1 and "name" not in columns:
        columns["name"] = columns.pop(halves.pop())
    return columns


def _refuse_if_different(table: Table, index: int, first: int, second: int) -> None:
    if any(len(row) > second and row[second] not in ("", row[first]) for row in table.rows[index + 1 :]):
        raise TableError(
            f"Line {table.lines[index]}: columns {first + 1} and {second + 1} are both headed "
            f"“{tidy(table.rows[index][second])}”. Remove or rename the one that should not be read."
        )
