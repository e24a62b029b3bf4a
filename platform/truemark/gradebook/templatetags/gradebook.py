from collections.abc import Sequence
from datetime import datetime
from html import escape
from urllib.parse import quote

from django import template
from django.utils import dateformat, timezone
from django.utils.safestring import SafeString, mark_safe

from truemark.courses.models import Course
from truemark.courses.templatetags.scores import percent, points
from truemark.gradebook.sheet import Column, Row
from truemark.gradebook.summary import Flag, Mark

register = template.Library()


@register.filter
def has_open_assignments(course: Course) -> bool:
    return course.assignments.filter(opens_at__lte=timezone.now()).exists()


@register.filter
def moment(at: datetime) -> str:
    """In the course's zone, and named, as in "Fri 5 Mar 2027, 23:59 CET"."""
    return dateformat.format(timezone.localtime(at), "D j M Y, H:i T")


@register.filter
def share_in_percent(share: float) -> str:
    """Exactly, where `percent` would round a penalty of 2.5% a day."""
    return f"{points(share * 100)}%"


@register.filter
def aria_sort(sort: str, key: str) -> SafeString:
    order = {key: "ascending", f"-{key}": "descending"}.get(sort)
    return mark_safe(f'aria-sort="{order}"' if order else "")


@register.simple_tag
def score_badge(mark: Mark) -> SafeString:
    return mark_safe(_badge(mark, "", timezone.now().timestamp()))


@register.simple_tag
def score_cells(row: Row, columns: Sequence[Column], student_url: str) -> SafeString:
    """Written in Python, since a page has thousands and a template would take most of its time over them."""
    now, base, cells = timezone.now().timestamp(), escape(student_url), []
    for column in columns:
        assert column.part is not None
        link = f"{base}{column.part.number}/"
        if column.question:
            link += f"?question={quote(column.question.slug)}"
        cells.append(f"<td>{_badge(row.marks[column.place], link, now)}</td>")
    return mark_safe("".join(cells))


def _badge(mark: Mark, escaped_link: str, now: float) -> str:
    tone, text = _tone_and_text(mark, now)
    inside = f'class="badge badge-{tone}">{text}'
    badge = f'<a href="{escaped_link}" {inside}</a>' if escaped_link else f"<span {inside}</span>"
    if not mark.has_points:
        return badge
    notes = [
        note
        for flag, note in (
            (Flag.OVERRIDDEN, "override"),
            (Flag.LATE, "late"),
            (Flag.EXCUSED, f"of {points(mark.possible)}" if mark.flags & Flag.EXCUSED else ""),
            (Flag.WAITING, "grading"),
        )
        if mark.flags & flag
    ]
    return f'{badge}<span class="subline">{", ".join(notes)}</span>' if notes else badge


def _tone_and_text(mark: Mark, now: float) -> tuple[str, str]:
    if mark.is_excused:
        return "neutral", "Excused"
    if mark.has_points:
        tone = "success" if mark.share >= 1 else "warning" if mark.share else "danger"
        return tone, points(mark.points) if mark.possible or mark.points else percent(mark.share)
    if mark.flags & Flag.WAITING:
        return "accent", "Grading"
    if mark.missing_after < now:
        return "danger", "Missing"
    return "blank", '<span class="visually-hidden">No score yet</span>'
