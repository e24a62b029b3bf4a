from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo


def shifted(moments: Sequence[datetime | None], days: int, zone: ZoneInfo) -> list[datetime | None]:
    """The same clock times, `days` later. `moments` are in order, and so is the result."""
    moved: list[datetime | None] = []
    for moment in moments:
        if moment is None:
            moved.append(None)
            continue
        later = (moment.astimezone(zone) + timedelta(days=days)).astimezone(UTC)
        # A time that the clocks skip becomes an hour later, which could overtake the next one.
        moved.append(max([later, *filter(None, moved)]))
    return moved
