"""Queries that are compiled to SQL once, for the look-ups that every request makes.

Building and compiling a queryset costs several times what running it does. Django has no public way to
keep the result, so this follows what its `ModelIterable` does; the tests compare the two.
"""

import sys
from collections.abc import Callable, Sequence
from functools import cache, wraps
from typing import Any, ParamSpec, TypeVar

import psycopg
from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import Field, Model, QuerySet, query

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
    database = connections[DEFAULT_DB_ALIAS]
    if database.vendor != "postgresql":
        with database.cursor() as cursor:
            cursor.execute(sql, values)
            return list(cursor.fetchall())
    database.close_if_health_check_failed()
    database.ensure_connection()
    with database.wrap_database_errors:
        kept = _cursor_for(database, sql)
        wrap = database.make_debug_cursor if database.queries_logged else database.make_cursor
        # The cursor knows its statement by identity.
        wrap(kept).execute(sys.intern(sql), values)
        return list(kept.fetchall())


def changed_rows(model: type[_Row], sql: str, values: Sequence[Any]) -> list[_Row]:
    """Run an UPDATE, which has no RETURNING of its own, and give the rows as it left them."""
    plan = _whole_rows(model)
    return plan.instances(fetch(f"{sql} RETURNING {plan.columns}", values))


def insert(instance: _Row) -> _Row:
    """Like `save` of a new row, for a model with no signals, no parent table and no values but its own."""
    database, (sql, fields) = connections[DEFAULT_DB_ALIAS], _insertion(type(instance))
    values = [field.get_db_prep_save(getattr(instance, field.attname), database) for field in fields]
    [(instance.pk,)] = fetch(sql, values)
    instance._state.adding, instance._state.db = False, DEFAULT_DB_ALIAS
    return instance


def _cursor_for(database: Any, sql: str) -> Any:
    """One for each statement, since it remembers how to convert that statement's values and rows."""
    cursors = vars(database).setdefault("kept_cursors", {})
    if sql not in cursors or cursors[sql].connection is not database.connection:
        # Django's own cursor puts the values into the text, so that no two statements are alike.
        cursors[sql] = psycopg.Cursor(database.connection)
    return cursors[sql]


@cache
def _whole_rows(model: type[Model]) -> "_Plan":
    return _Plan(model._base_manager.order_by(), ())


@cache
def _insertion(model: type[Model]) -> "tuple[str, list[Field[Any, Any]]]":
    fields = [field for field in model._meta.concrete_fields if not field.primary_key]
    columns, marks = ", ".join(f'"{field.column}"' for field in fields), ", ".join(["%s"] * len(fields))
    return f"INSERT INTO {model._meta.db_table} ({columns}) VALUES ({marks}) RETURNING id", fields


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
        self.columns = ", ".join(f'"{column.target.column}"' for column in columns)
        self._related = query.get_related_populators(  # type: ignore[attr-defined]
            compiler.klass_info, compiler.select, DEFAULT_DB_ALIAS
        )
        self._converters = compiler.get_converters(columns)
        self._model, self._compiler = queryset.model, compiler

    def rows(self, arguments: tuple[Any, ...]) -> list[Any]:
        return self.instances(fetch(self._sql, [arguments[place] for place in self._places]))

    def instances(self, rows: list[tuple[Any, ...]]) -> list[Any]:
        found = []
        for row in self._compiler.apply_converters(rows, self._converters):
            instance = self._model.from_db(DEFAULT_DB_ALIAS, self._names, [row[index] for index in self._own])
            for related in self._related:
                related.populate(row, instance)
            found.append(instance)
        return found
