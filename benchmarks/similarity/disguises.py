"""Scripted ways to hide a copy of Python code. Each keeps what the code does."""

import ast
import re
from collections.abc import Callable
from random import Random

_DEAD = (
    "{0} = {1}",
    "{0} = [{1}, None]",
    "if False:\n    print({1})",
    "{0} = str({1}) * 2",
    "assert {1} > 0",
)


def renamed(source: str, random: Random) -> str:
    """Every variable and every function that the code itself calls."""
    tree = ast.parse(source)
    nodes = list(ast.walk(tree))
    used = {node.id for node in nodes if isinstance(node, ast.Name)}
    own = {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
    own |= {node.arg for node in nodes if isinstance(node, ast.arg)}
    own |= {node.name for node in nodes if isinstance(node, ast.FunctionDef)} & used
    names = {name: f"{random.choice('pqxyz')}_{at}" for at, name in enumerate(sorted(own))}
    for node in nodes:
        if field := {ast.Name: "id", ast.arg: "arg", ast.FunctionDef: "name"}.get(type(node)):
            setattr(node, field, names.get(getattr(node, field), getattr(node, field)))
    return ast.unparse(tree)


def commented(source: str, random: Random) -> str:
    lines = [line + random.choice(("", "  # check this", "\n# next step")) for line in source.splitlines()]
    return "\n".join(['"""My own work."""', *lines])


def laid_out(source: str, random: Random) -> str:
    text = re.sub(r" ([-+<>]|[=!<>+]?=) ", r"\1", source).replace("    ", "\t")
    return "".join(line + random.choice(("\n", "\n\n")) for line in text.splitlines())


def reordered(source: str, random: Random) -> str:
    tree = ast.parse(source)
    tree.body.reverse()
    return ast.unparse(tree)


def padded(source: str, random: Random, chance: float = 1 / 3) -> str:
    """A dead statement goes before each statement in a function, with this chance."""
    tree = ast.parse(source)
    for node in list(ast.walk(tree)):
        if isinstance(node, ast.FunctionDef | ast.For | ast.While | ast.If):
            for at in reversed(range(len(node.body))):
                if random.random() < chance:
                    dead = random.choice(_DEAD).format(f"spare{at}", random.randint(1, 99))
                    node.body[at:at] = ast.parse(dead).body
    return ast.unparse(tree)


def all_five(source: str, random: Random) -> str:
    for disguise in (padded, reordered, renamed, laid_out, commented):
        source = disguise(source, random)
    return source


DISGUISES: dict[str, Callable[[str, Random], str]] = {
    "renamed": renamed,
    "commented": commented,
    "laid out anew": laid_out,
    "functions reordered": reordered,
    "dead code before a third of the statements": padded,
    "all five": all_five,
    "dead code before every statement": lambda source, random: padded(source, random, 1),
}
