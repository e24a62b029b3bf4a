"""The gradebook as a CSV file that a spreadsheet opens as it is."""

import csv
import io
import re

from truemark.courses.templatetags.scores import points
from truemark.gradebook.table import Table

# After a separator too: a spreadsheet that expects another one than ours starts a new cell there.
_FORMULA_START = re.compile(r"""(^|[,;\t\r\n])(?=[\s"]*[=+\-@＝＋－＠])""")


def as_text(value: str) -> str:
    """With an apostrophe wherever a spreadsheet could take what follows for a formula."""
    return _FORMULA_START.sub(r"\1'", value)


def to_csv(table: Table, *, decimal_comma: bool = False) -> bytes:
    """Points for each student and question; empty where nothing was graded."""

    def number(value: float | None) -> str:
        return "" if value is None else points(value).replace(".", "," if decimal_comma else ".")

    file = io.StringIO()
    writer = csv.writer(file, delimiter=";" if decimal_comma else ",")
    headings = [
        f"{question.slug} ({'archived' if question.archived else number(question.version.points)})"
        for question in table.questions
    ]
    total = f"Total ({number(table.possible)})"
    writer.writerow(["Name", "Username", "Email", "Student ID", "Section", *map(as_text, headings), total])
    for row in table.students:
        member, user = row.member, row.member.user
        person = (user.name, user.username, user.email, member.student_id, str(member.section or ""))
        scores = (*(cell.points for cell in row.cells), row.total)
        writer.writerow([*map(as_text, person), *map(number, scores)])
    # Excel reads UTF-8 only after a byte order mark.
    return file.getvalue().encode("utf-8-sig")
