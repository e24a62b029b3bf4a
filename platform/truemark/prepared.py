"""Queries that are compiled to SQL once, for the look-ups that every request makes.

Building and compiling a queryset costs several times what running it does. Django has no public way to
keep the result, so this follows what its `ModelIterable` does; the tests compare the two.
"""

from collections.abc import Callable, Sequence
from functools import cache, wraps
from typing import Any, ParamSpec, TypeVar

import psycopg
from django.db import DEFAULT_DB_ALIAS, connection
from django.db.models import Model, QuerySet, query

_Arguments = ParamSpec("_Arguments")
_Row = TypeVar("_Row", bound=Model)

_MARK = 1_987_654_300
_LARGEST_INTEGER = 2**63 - 1


def prepared(build: Callable[_Arguments, QuerySet[_Row]]) -> Callable[_Arguments, list[_Row]]:
    """Turns a function that returns a queryset into one that returns its rows.

    `build` runs once for each combination of its booleans, with stand-ins for its integers and strings.
    So it may branch on booleans alone, must hand the other arguments to exact look-ups unchanged, and
    takes the time from `Now()`. Pass the arguments by position.
    """
    plan_for = cache(lambda *stand_ins: _Plan(build(*stand_ins), stand_ins))  # type: ignore[call-arg]

    @wraps(build)
    def rows(*arguments: Any) -> list[Any]:
        if any(isinstance(value, int) and abs(value) > _LARGEST_INTEGER for value in arguments):
            return []
        return plan_for(*(_stand_in(value, place) for place, value in enumerate(arguments))).rows(arguments)

    return rows  # type: ignore[return-value]


def fetch(sql: str, values: Sequence[Any] = ()) -> list[tuple[Any, ...]]:
    """Run a statement that is run often. PostgreSQL then plans it once for each connection."""
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            # Django's own cursor puts the values into the text, so that no two statements are alike.
            cursor.cursor = psycopg.Cursor(connection.connection)
        cursor.execute(sql, values)
        return list(cursor.fetchall())


def _stand_in(value: object, place: int) -> bool | int | str:
    if isinstance(value, bool):
        return value
    if isinstance(value, int):
        return _MARK + place
    if isinstance(value, str):
        return f"{_MARK}-{place}"
    raise TypeError(f"A prepared query takes booleans, integers and strings, not {value!r}.")


class _Plan:
    def __init__(self, queryset: QuerySet[Any], stand_ins: tuple[object, ...]) -> None:
        compiler: Any = queryset.query.get_compiler(DEFAULT_DB_ALIAS)
        self._sql, values = compiler.as_sql()
        places = {value: place for place, value in enumerate(stand_ins) if not isinstance(value, bool)}
        # Any other value, such as today's date, would be frozen into the query.
        if queryset.query.annotations or any(value not in places for value in values):
            raise TypeError(f"A prepared query has no annotations, and no values but its arguments: {values}")
        self._places = [places[value] for value in values]
        columns = [column for column, *_ in compiler.select]
        self._own = compiler.klass_info["select_fields"]
        self._names = [columns[index].target.attname for index in self._own]
        self._related = query.get_related_populators(  # type: ignore[attr-defined]
            compiler.klass_info, compiler.select, DEFAULT_DB_ALIAS
        )
        self._converters = compiler.get_converters(columns)
        self._model, self._compiler = queryset.model, compiler

    def rows(self, arguments: tuple[Any, ...]) -> list[Any]:
        rows = fetch(self._sql, [arguments[place] for place in self._places])
        found = []
        for row in self._compiler.apply_converters(rows, self._converters):
            instance = self._model.from_db(DEFAULT_DB_ALIAS, self._names, [row[index] for index in self._own])
            for related in self._related:
                related.populate(row, instance)
            found.append(instance)
        return found
