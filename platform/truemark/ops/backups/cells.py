"""Values as JSON, in a form that is the same for either database."""

import json
from base64 import b64encode
from collections.abc import Callable
from datetime import date, time, timedelta
from decimal import Decimal
from typing import Any
from uuid import UUID

from django.db import DEFAULT_DB_ALIAS, connections, models
from django.db.models.functions import Cast
from django.utils.duration import duration_iso_string

ROWS_IN_MEMORY = 200
_AS_THEY_ARE = (
    models.BooleanField,
    models.CharField,
    models.FloatField,
    models.IntegerField,
    models.JSONField,
    models.TextField,
)


def selected(field: "models.Field[Any, Any]") -> str | Cast:
    """A JSON column is read as its text, which tells JSON's null from SQL's."""
    return Cast(field.attname, models.TextField()) if isinstance(field, models.JSONField) else field.attname


def _as_text(value: object) -> str:
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, bytes | memoryview):
        return b64encode(value).decode()
    if isinstance(value, timedelta):
        return duration_iso_string(value)
    if isinstance(value, UUID | Decimal):
        return str(value)
    raise TypeError(f"A backup has no form for {type(value).__name__}.")


encode_row = json.JSONEncoder(default=_as_text, separators=(",", ":")).encode


def decoder(field: "models.Field[Any, Any]") -> Callable[[Any], Any] | None:
    """From a cell that is not null to what the database's driver takes. None if it takes the cell."""
    while isinstance(field, models.ForeignKey):
        field = field.target_field
    if isinstance(field, _AS_THEY_ARE):
        return None
    database = connections[DEFAULT_DB_ALIAS]
    return lambda cell: field.get_db_prep_save(field.to_python(cell), database)
