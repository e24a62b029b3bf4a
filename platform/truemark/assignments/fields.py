"""Form fields that the assignment and extension forms share."""

from datetime import UTC, datetime
from typing import Any

from django import forms
from django.utils import timezone

YEARS = range(2000, 2200)


class ClockField(forms.DateTimeField):
    """A time on the course's clock. One that the day has twice is read as the later moment."""

    def __init__(self, **options: Any) -> None:
        widget = forms.DateTimeInput({"type": "datetime-local"}, format="%Y-%m-%dT%H:%M")
        super().__init__(required=False, widget=widget, **options)

    def to_python(self, value: Any) -> datetime | None:
        if not (text := (value or "").strip()):
            return None
        try:
            clock = datetime.fromisoformat(text)
        except ValueError:
            raise forms.ValidationError("Give a date and a time, such as 2030-09-15 23:59.") from None
        if clock.year not in YEARS:
            raise forms.ValidationError(f"Give a year from {YEARS[0]} to {YEARS[-1]}.")
        if clock.tzinfo:
            return clock.astimezone(UTC)
        zone = timezone.get_current_timezone()
        moment = clock.replace(tzinfo=zone, fold=1).astimezone(UTC)
        if moment.astimezone(zone).replace(tzinfo=None) != clock:
            raise forms.ValidationError(
                f"{clock:%H:%M} does not exist on {clock.day} {clock:%B %Y} in {zone}, because the clocks "
                "go forward then. Choose an earlier or a later time."
            )
        return moment
