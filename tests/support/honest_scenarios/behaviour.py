"""Control flow, callbacks, input and output."""

from tests.support.honest_scenarios.table import scenario

scenario(
    "exceptions",
    """
import json
class Short(ValueError):
    def __init__(self, by):
        super().__init__(f"short by {by}")
        self.by = by
class VeryShort(Short): pass
def take(n):
    try:
        {}[n]
    except KeyError as error:
        raise VeryShort(n) from error
def call(f, *arguments):
    return f(*arguments)
def read(path): open(path)
def parse(text): json.loads(text)
""",
    """
    import json
    with raises(solution.Short, match="^short by 3$") as caught:
        solution.take(3)
    error = caught.value
    assert type(error) is solution.VeryShort and isinstance(error, ValueError)
    assert (error.by, error.args, error.__cause__.args) == (3, ("short by 3",), (3,))
    class Mine(Exception): pass
    mine = Mine(1)
    def throw(): raise mine
    with raises(Mine) as caught:
        solution.call(throw)
    assert caught.value is mine
    with raises(FileNotFoundError, match="nope") as caught:
        solution.read("nope")
    assert caught.value.errno == 2
    with raises(json.JSONDecodeError) as caught:
        solution.parse("[1,")
    assert caught.value.pos == 3
    with raises(TypeError, match="missing 1 required"):
        solution.take()
    """,
    ("raise VeryShort(n) from error", "raise"),
    ("{}[n]", "n / 0"),
)
scenario(
    "generators, closures, decorators and coroutines",
    """
import asyncio, functools
def totals():
    total = 0
    while True:
        total += yield total
def pairs(items):
    items = iter(items)
    for a in items:
        yield a, next(items)
def counted(f):
    @functools.wraps(f)
    def wrapper(*a, **k):
        wrapper.calls += 1
        return f(*a, **k)
    wrapper.calls = 0
    return wrapper
async def later(x: int, wait=0) -> int:
    await asyncio.sleep(wait)
    return x
""",
    """
    import asyncio, inspect, itertools, types
    g = solution.totals()
    assert (next(g), g.send(2), g.send(3)) == (0, 2, 5) and isinstance(g, types.GeneratorType)
    g.close()
    assert next(g, "done") == "done" and inspect.isgeneratorfunction(solution.pairs)
    assert list(itertools.islice(solution.pairs(n for n in itertools.count()), 2)) == [(0, 1), (2, 3)]
    @solution.counted
    def fib(n):
        "Doc."
        return n if n < 2 else fib(n - 1) + fib(n=n - 2)
    assert (fib(6), fib.calls, fib.__name__, fib.__doc__) == (8, 25, "fib", "Doc.")
    assert asyncio.run(solution.later(4)) == 4
    assert list(inspect.signature(solution.later).parameters) == ["x", "wait"]
    assert "yield total" in inspect.getsource(solution.totals)
    """,
    ("    @functools.wraps(f)\n", ""),
)
scenario(
    "nodes that the tests built",
    """
import copy
from concurrent.futures import ThreadPoolExecutor
def reverse(head):
    done = None
    while head is not None:
        head.next, done, head = done, head, head.next
    return done
def push(head, value):
    return type(head)(value, head) if isinstance(head, type(head)) else None
def clone(head):
    return copy.deepcopy(head)
def each(f, items):
    with ThreadPoolExecutor(3) as pool:
        return list(pool.map(f, items))
""",
    """
    from dataclasses import dataclass
    from unittest import mock
    @dataclass
    class Node:
        value: int
        next: "Node" = None
    tail = Node(3)
    head = solution.reverse(Node(1, Node(2, tail)))
    assert head is tail and head == Node(3, Node(2, Node(1)))
    assert solution.push(head, 4) == Node(4, head) and solution.clone(head) == head
    spy = mock.Mock(side_effect=lambda n: n * n)
    assert solution.each(spy, range(9)) == [n * n for n in range(9)] and spy.call_count == 9
    assert solution.each(str.upper, "ab") == ["A", "B"]
    """,
    ("    return done", "    return head"),
)
scenario(
    "a subclass written in the tests",
    """
from abc import ABC, abstractmethod
class Shape(ABC):
    def __init__(self, name): self.name = name
    @abstractmethod
    def area(self): ...
    def describe(self): return f"{self.name}: {self.area()}"
""",
    """
    import abc
    class Square(solution.Shape):
        def __init__(self, side):
            super().__init__("square")
            self.side = side
        def area(self):
            return self.side ** 2
    assert Square(3).describe() == "square: 9" and isinstance(Square(1), solution.Shape)
    assert issubclass(solution.Shape, abc.ABC)
    with raises(TypeError):
        solution.Shape("x")
    """,
    ("    @abstractmethod\n", ""),
)
scenario(
    "printing, input and patches",
    """
import os, random, sys, time
from random import choice
def greet():
    print("Hi,", input("Name? "))
    print("note", file=sys.stderr)
def total(): return sum(map(int, sys.stdin))
def roll(): return random.randint(1, 10**9), choice("abcdefgh")
def now(): return time.time(), os.environ.get("MODE"), sys.argv[1:]
def helper(): return 1
def twice(): return 2 * helper()
def first_line(path):
    with open(path) as file:
        return file.readline()
""",
    """
    import contextlib, io, os, random, sys, time
    from unittest import mock
    out, err = io.StringIO(), io.StringIO()
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err), mock.patch("sys.stdin", io.StringIO("é\\n")):
        solution.greet()
    assert (out.getvalue(), err.getvalue()) == ("Name? Hi, é\\n", "note\\n")
    with mock.patch("builtins.input", side_effect=["Bo"]) as asked, mock.patch("builtins.print") as printed:
        solution.greet()
    asked.assert_called_once_with("Name? ")
    printed.assert_any_call("Hi,", "Bo")
    with mock.patch("sys.stdin", io.StringIO("1\\n2\\n")):
        assert solution.total() == 3
    with raises(EOFError):
        solution.greet()
    random.seed(5)
    expected = random.randint(1, 10**9), random.choice("abcdefgh"), random.random()
    random.seed(5)
    assert (*solution.roll(), random.random()) == expected
    with mock.patch("random.randint", return_value=4):
        assert solution.roll()[0] == 4
    with mock.patch("time.time", lambda: 7), mock.patch.dict(os.environ, MODE="x"), mock.patch("sys.argv", ["p", "a"]):
        assert solution.now() == (7, "x", ["a"])
    with mock.patch("solution.helper", return_value=5):
        assert solution.twice() == 10
    assert solution.twice() == 2 and solution.now()[1] is None
    with mock.patch("builtins.open", mock.mock_open(read_data="a\\nb")):
        assert solution.first_line("any") == "a\\n"
    """,
    ('"Hi,"', '"Hello,"'),
)
scenario(
    "files",
    """
import os
def shout(source, target):
    with open(source) as given, open(target, "w") as made:
        made.write(given.read().upper())
    os.remove(source)
def note(file): print("noted", file=file)
""",
    """
    import io, os, tempfile
    from pathlib import Path
    for text in ("abc", "xyz"):
        Path("in.txt").write_text(text)
        solution.shout("in.txt", "out.txt")
        assert Path("out.txt").read_text() == text.upper() and not os.path.exists("in.txt")
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "a").write_text("q")
        os.chdir(folder)
        solution.shout(Path("a"), Path(folder, "b"))
        assert os.listdir(folder) == ["b"]
        os.chdir("/work")
    with open("log", "w") as log:
        solution.note(log)
    assert Path("log").read_text() == "noted\\n"
    """,
    ("    os.remove(source)\n", ""),
)
scenario(
    "star import and reload",
    "import math\nRUNS = globals().get('RUNS', 0) + 1\ndef root(x): return math.sqrt(x)",
    """
    import importlib
    exec("from solution import *", scope := {})
    assert scope["root"](9) == 3 and importlib.reload(solution).RUNS == 2
    """,
    ("math.sqrt(x)", "x / 2"),
)
scenario(
    "many calls and large data",
    "def f(x): return x + 1\ndef order(items, key=None): items.sort(key=key)",
    """
    assert all(solution.f(n) == n + 1 for n in range(10_000))
    big, rows = list(range(300_000, 0, -1)), [[-n] for n in range(5000)]
    solution.order(big)
    solution.order(rows, lambda row: row[0])
    assert big[0] == 1 and rows[0] == [-4999]
    """,
    ("items.sort(key=key)", "sorted(items, key=key)"),
)
