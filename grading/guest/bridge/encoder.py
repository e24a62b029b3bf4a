"""Takes objects apart into a message.

A message is `[verb, values, nodes, fills, released]`. A value is a JSON scalar, or `[n]` for node n. A node is a
flat list that names only nodes before it. A fill is a twin's number and its items, which may name any node. So
data of any depth, shared or cyclic, makes JSON of a fixed depth.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from types import CoroutineType
from typing import TYPE_CHECKING, Any

from . import kinds, names, standins
from .kinds import CONTAINERS, LARGEST_PLAIN_INT, SCALARS, VALUES
from .table import Entry

if TYPE_CHECKING:
    from .peer import Peer

# Immutable values get a number too, so that `is` holds for them, until a message has this many nodes.
_NUMBERED_VALUES = 64
_LONGEST_CHAIN = 5
_SHORT = 6
_STEPS_OF_ASYNC_GENERATORS = ("async_generator_asend", "async_generator_athrow")
_NEVER_NESTED: tuple[set[type], ...] = {str}, {bool}, {type(None)}, set()


class Encoder:
    """For one message."""

    def __init__(self, peer: Peer) -> None:
        self._peer, self._table = peer, peer.table
        self.nodes: list[list[Any]] = []
        self.fills: list[list[Any]] = []
        self.checked: dict[int, Entry] = {}
        self.added: list[Entry] = []
        self._done: dict[int, tuple[list[int], object]] = {}
        self._to_check: list[Any] = []
        self._chain = 0

    def value(self, thing: Any) -> Any:
        cls = type(thing)
        if cls in SCALARS and thing == thing and (cls is not int or abs(thing) < LARGEST_PLAIN_INT):
            return thing
        return self.node(thing)

    def node(self, thing: Any) -> list[int]:
        if id(thing) not in self._done:
            if type(thing) is tuple and id(thing) not in self._table.by_identity:
                self._nested_tuples(thing)
            else:
                self._place(thing, self._describe(thing))
        return self._done[id(thing)][0]

    def values(self, things: Sequence[Any]) -> list[Any]:
        if len(things) < _SHORT:
            return list(map(self.value, things))
        types = set(map(type, things))
        if (
            types in _NEVER_NESTED
            or (types == {int} and max(things) < LARGEST_PLAIN_INT and min(things) > -LARGEST_PLAIN_INT)
            or (types == {float} and (total := sum(things)) == total)
        ):
            return list(things)
        return list(map(self.value, things))

    def check(self, entries: Iterable[Entry]) -> None:
        """Add a fill for each twin that has changed: among `entries`, the values so far, and all they hold."""
        self._to_check += [entry.thing for entry in entries]
        # The list grows as it is read, so that a container is checked before those in it.
        for thing in self._to_check:
            entry = self._table.by_identity.get(id(thing))
            if entry is None or entry.container is None:
                if type(thing) is tuple:
                    self._check_within(thing)
            elif entry.number not in self.checked:
                self.checked[entry.number] = entry
                items = entry.container.items(thing)
                if entry.differs_from(items):
                    self.fills.append([entry.number, *self.values(items)])
                    self._table.agree(entry, items)
                else:
                    self._check_within(items)
        self._to_check.clear()
        self._done.clear()

    def _check_within(self, items: Sequence[Any]) -> None:
        if not SCALARS.issuperset(map(type, items)):
            fresh = {
                id(item): item for item in items if type(item) not in SCALARS and id(item) not in self._done
            }
            self._to_check += fresh.values()

    def _place(self, thing: object, node: list[Any]) -> None:
        self._done[id(thing)] = [len(self.nodes)], thing
        self.nodes.append(node)

    def _nested_tuples(self, outermost: tuple[Any, ...]) -> None:
        """Innermost first and without recursion, since pairs make linked lists of any length."""
        waiting = [outermost]
        while waiting:
            inner = [item for item in waiting[-1] if type(item) is tuple and id(item) not in self._done]
            if inner:
                waiting += inner
            elif id(last := waiting.pop()) not in self._done:
                self._place(last, self._describe(last))

    def _describe(self, thing: Any) -> list[Any]:
        if entry := self._table.by_identity.get(id(thing)):
            if entry.container or type(thing) is tuple:
                self._to_check.append(thing)
            return ["known", entry.number]
        if standins.is_stand_in(thing):
            raise self._peer.lost(thing)
        kind = kinds.kind_of(thing)
        if kind in VALUES:
            parts = self.values(VALUES[kind].parts(thing))
            is_numbered = len(self.nodes) < _NUMBERED_VALUES and id(thing) not in self._table.by_identity
            return ["value", self._add(thing) if is_numbered else 0, kind, *parts]
        self._peer.before_sending(thing)
        if kind:
            options = self.values(CONTAINERS[kind].options(thing))
            return ["twin", self._add(thing, kind), kind, *options]
        if issubclass(type(thing), type):
            return self._class(thing)
        if type(thing) is CoroutineType or type(thing).__name__ in _STEPS_OF_ASYNC_GENERATORS:
            return ["coroutine", self.node(lambda: self._peer.finish_coroutine(thing))]
        if name := names.name_of(thing, self._peer.helpers):
            cls = self.node(type(thing))
            # An IntEnum's member has a value too, for a side that will not take it by name.
            kind = kinds.BASES.get(kinds.content_base(type(thing)) or object, "")
            parts = self.values(VALUES[kind].parts(thing)) if kind in VALUES else []
            return ["named", self._add(thing, is_lent=True), cls, *name, *parts]
        return self._error(thing) if issubclass(type(thing), BaseException) else self._object(thing)

    def _class(self, cls: type) -> list[Any]:
        name = names.name_of(cls, self._peer.helpers)
        # A library class is described in one piece, in case the other side will not take it by name.
        parents = [
            base for base in cls.__bases__ if not name or issubclass(base, (*kinds.BASES, BaseException))
        ]
        owners = [base for base in cls.__mro__[:-1] if base not in kinds.BASES] if name else [cls]
        members = {key: value for owner in reversed(owners) for key, value in vars(owner).items()}
        present = " ".join(key for key, value in members.items() if type(key) is str and value is not None)
        bases = self.values(parents)
        heading = [*(name or (str(cls.__module__), cls.__qualname__)), bool(name), cls.__name__]
        is_hashable = members.get("__hash__", True) is not None
        return ["class", self._add(cls, is_lent=True), *heading, present, is_hashable, *bases]

    def _object(self, thing: Any) -> list[Any]:
        cls = self.node(type(thing))
        base = kinds.content_base(type(thing))
        kind = kinds.BASES[base] if base else ""
        content = (
            VALUES[kind].parts(thing) if kind in VALUES else CONTAINERS[kind].options(thing) if kind else ()
        )
        parts = self.values(content)
        return ["object", self._add(thing, kind, is_lent=True), cls, *parts]

    def _error(self, error: Any) -> list[Any]:
        self._chain += 1
        cause = error.__cause__ if self._chain < _LONGEST_CHAIN else None
        is_common = names.name_of(type(error), self._peer.helpers)
        fields = {key: value for key, value in vars(error).items() if is_common and key[:1] != "_"}
        if isinstance(error, OSError) and error.filename is not None:
            fields["filename"] = error.filename
        if error.__context__ is not None and self._chain < _LONGEST_CHAIN and not self._peer.holds_secrets:
            fields["__context__"] = error.__context__
        # A group cannot be made of a list, which is filled only later.
        arguments = (error.message, error.exceptions) if isinstance(error, BaseExceptionGroup) else error.args
        parts = self.values([type(error), cause, tuple(fields.items()), *arguments])
        self._chain -= 1
        return ["error", self._add(error, is_lent=True), *parts]

    def _add(self, thing: object, kind: str = "", *, is_lent: bool = False) -> int:
        self.added.append(entry := self._table.add(thing, CONTAINERS.get(kind), is_lent=is_lent))
        if entry.container:
            self._to_check.append(thing)
        return entry.number
