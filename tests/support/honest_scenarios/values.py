"""Values and objects that pass between the tests and the submission."""

from tests.support.honest_scenarios.table import scenario

scenario(
    "plain values",
    "def f(x):\n    import copy\n    return copy.deepcopy(x)",
    """
    import math, array, uuid
    from collections import Counter, OrderedDict, defaultdict, deque
    from datetime import date, datetime, time, timedelta, timezone
    from decimal import Decimal
    from fractions import Fraction
    from pathlib import Path
    from types import SimpleNamespace
    for x in [None, True, -7**6000, [1, 7**6000], -0.0, math.inf, 1 + 2j, "é\\0\\ud83d\\ude00", b"\\xff",
              bytearray(b"a"), (), (1, [2]), {1: {2}, (3,): frozenset("a")}, range(1, 9, 2), slice(1, 2), Counter("aa"),
              OrderedDict(b=1, a=2), defaultdict(list, a=[1]), deque([1], 3), date(2020, 2, 29), time(1, 2),
              datetime(2020, 1, 2, 3, tzinfo=timezone(timedelta(hours=2))), timedelta(1, 2), Decimal("1.10"),
              Fraction(1, 3), Path("a/b"), uuid.UUID(int=5), SimpleNamespace(a=1), array.array("i", [1]), ..., int]:
        got = solution.f(x)
        assert got == x and type(got) is type(x), type(x)
    assert math.isnan(solution.f(math.nan)) and math.copysign(1, solution.f(-0.0)) == -1
    assert solution.f(deque([1], 3)).maxlen == 3 and solution.f(defaultdict(int))["new"] == 0
    """,
    ("copy.deepcopy(x)", "list(x) if type(x) is tuple else x"),
)
scenario(
    "shared, cyclic and deep structure",
    """
def ring():
    a = []
    a.append((a, a))
    return a
def grid(n):
    return [[0] * n for _ in range(n)]
def chain(n, kind):
    head = None
    for i in range(n):
        head = kind((i, head))
    return head
""",
    """
    a = solution.ring()
    assert a[0][0] is a[0][1] is a
    rows = solution.grid(3)
    assert rows[0] is not rows[1]
    assert solution.chain(5000, tuple)[1][0] == solution.chain(5000, list)[1][0] == 4998
    """,
    ("[[0] * n for _ in range(n)]", "[[0] * n] * n"),
)
scenario(
    "changes in place and identity",
    """
def bump(rows, seen):
    rows.pop(0).append("gone")
    rows[0][0] += 1
    seen["n"].add(len(rows))
    return rows
def same(x):
    return x
def fail(items):
    items.clear()
    raise ValueError
""",
    """
    first, second = [1], [2]
    rows, seen = [first, second], {"n": set()}
    assert solution.bump(rows, seen) is rows
    assert (first, second, seen) == ([1, "gone"], [3], {"n": {1}}) and rows[0] is second
    for x in [(1, 2), "a long string", 1.5, 10**20, object(), len, first]:
        assert solution.same(x) is x, x
    with raises(ValueError):
        solution.fail(rows)
    assert rows == []
    """,
    ("    return rows", "    return list(rows)"),
)
scenario(
    "aliasing over time",
    """
LOG = []
class Bag:
    def __init__(self, items):
        self.items = list(items)
    def add(self, x):
        self.items.append(x)
        LOG.append(x)
    def snapshot(self):
        return self.items[:]
""",
    """
    given = [1]
    bag = solution.Bag(given)
    given.append(2)
    assert bag.snapshot() == [1]
    bag.snapshot().append(9)
    items, log = bag.items, solution.LOG
    bag.add(3)
    assert items == [1, 3] and log == [3] and items is bag.items
    bag.items.append(4)
    solution.LOG.clear()
    bag.add(5)
    assert bag.snapshot() == [1, 3, 4, 5] and solution.LOG == [5]
    """,
    ("list(items)", "items"),
    ("self.items[:]", "self.items"),
)
scenario(
    "special methods",
    """
from functools import total_ordering
@total_ordering
class Money:
    "Cents."
    def __init__(self, n): self.n = n
    def __eq__(self, o): return self.n == getattr(o, "n", o)
    def __lt__(self, o): return self.n < getattr(o, "n", o)
    def __hash__(self): return hash(self.n)
    def __add__(self, o): return Money(self.n + getattr(o, "n", o))
    __radd__ = __add__
    def __sub__(self, o): return Money(self.n - o)
    def __neg__(self): return Money(-self.n)
    def __bool__(self): return self.n != 0
    def __repr__(self): return f"Money({self.n})"
    def __format__(self, spec): return format(self.n, spec)
    def __enter__(self): return self
    def __exit__(self, kind, error, trace): return kind is KeyError
    @property
    def euros(self): return self.n / 100
    @classmethod
    def zero(cls): return cls(0)
""",
    """
    import copy
    from collections.abc import Hashable, Iterable
    from solution import Money
    assert sum([Money(1), Money(2)]) == Money(3) == 3 and Money(3) != 4 and Money(3) - 1 == 2
    assert Money(1) != None and Money(1) <= Money(2) < 5 and not Money.zero() and -Money(1) == Money(-1)
    assert len({Money(1), Money(1)}) == 1 and f"{Money(5):03} {Money(5)!r}" == "005 Money(5)"
    assert eval(repr(Money(2))) == Money(2) and max([Money(1), Money(2)]).euros == 0.02
    m = Money(1)
    assert type(m) is Money is m.__class__ and Money.__name__ == "Money" and Money.__doc__ == "Cents."
    assert isinstance(m, Hashable) and not isinstance(m, Iterable) and not callable(m) and vars(m) == {"n": 1}
    assert isinstance(Money.euros, property) and "euros" in dir(m) and copy.deepcopy(m) is not m
    m.n = 7
    assert m == Money(7) and not hasattr(m, "other")
    with raises(AttributeError):
        m.euros = 1
    with m as entered:
        raise KeyError
    assert entered is m
    """,
    ("self.n < getattr", "self.n > getattr"),
    ("    def __hash__(self): return hash(self.n)\n", ""),
)
scenario(
    "records, enums and subclasses of built-ins",
    """
import dataclasses, enum, typing
from collections import UserDict, defaultdict
from collections.abc import Mapping
class Point(typing.NamedTuple):
    x: int
    y: int
@dataclasses.dataclass(frozen=True, order=True)
class Card:
    rank: int
    tags: tuple = ()
class Suit(enum.Enum):
    RED = 1
    BLACK = 2
class Level(enum.IntEnum):
    LOW = 1
class Stack(list):
    def push(self, x): self.append(x)
class Squares(Mapping):
    def __getitem__(self, n): return {1: 1, 2: 4}[n]
    def __iter__(self): return iter((1, 2))
    def __len__(self): return 2
def views(d):
    return d.keys(), d.items(), UserDict(d), map(str, d)
""",
    """
    import dataclasses, enum, json
    from collections.abc import Mapping
    from solution import Card, Level, Point, Squares, Stack, Suit, views
    p = Point(1, y=2)
    assert p == (1, 2) and isinstance(p, tuple) and p._replace(x=5).x == 5 and {(1, 2): "a"}[p] == "a"
    assert dataclasses.asdict(Card(1)) == {"rank": 1, "tags": ()} and Card(1) < Card(2)
    with raises(dataclasses.FrozenInstanceError):
        Card(1).rank = 2
    assert list(Suit) == [Suit.RED, Suit["BLACK"]] and Suit(1) is Suit.RED and issubclass(Suit, enum.Enum)
    assert Level.LOW == 1 and Level.LOW + 1 == 2 and Level.LOW.name == "LOW"
    s = Stack([1])
    s.push(2)
    s.append(3)
    assert s == [1, 2, 3] and json.dumps(s) == "[1, 2, 3]" and s.pop() == 3
    assert Squares() == {1: 1, 2: 4} and isinstance(Squares(), Mapping) and 2 in Squares()
    keys, items, user, mapped = views({1: 2})
    assert keys == {1} and list(items) == [(1, 2)] and user == {1: 2} and list(mapped) == ["1"]
    """,
    ("frozen=True, ", ""),
)
