"""The changes that Python and Java have in common. Each replaces one node of the syntax tree."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from tree_sitter import Node

_BOUNDS = {"<": "<=", "<=": "<", ">": ">=", ">=": ">"}
_OPPOSITES = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "==": "!=", "!=": "=="}
_OPERATORS = {
    "+": ("-", "*"),
    "-": ("+",),
    "*": ("+", "/"),
    "/": ("*",),
    "%": ("/",),
    "&": ("|",),
    "|": ("&",),
    "^": ("|",),
    "<<": (">>",),
    ">>": ("<<",),
    "+=": ("-=", "="),
    "-=": ("+=",),
    "*=": ("+=",),
    "/=": ("*=",),
    "%=": ("/=",),
    "&=": ("|=",),
    "|=": ("&=",),
    "^=": ("|=",),
    "<<=": (">>=",),
    ">>=": ("<<=",),
}
_NEEDS_NO_BRACKETS = ("identifier", "call", "attribute", "subscript", "field_access", "method_invocation")
_OTHER_EXTREME = {"min": "max", "max": "min", "any": "all", "all": "any"}


@dataclass(frozen=True)
class Edit:
    start: int
    end: int
    """Byte offsets."""
    new: str
    kind: str
    """`comparison`, `bound`, `constant`, `operator`, `condition`, `statement` or `return`."""


def text_of(node: Node | None) -> str:
    return node.text.decode() if node and node.text else ""


def replacing(node: Node | None, kind: str, *texts: str) -> Iterator[Edit]:
    if node:
        yield from (Edit(node.start_byte, node.end_byte, text, kind) for text in texts)


def operator_edits(operators: Iterable[Node], own: Mapping[str, tuple[str, ...]]) -> Iterator[Edit]:
    """`own` adds a language's operators, and overrides the common ones."""
    for node in operators:
        if node.type in _BOUNDS:
            yield from replacing(node, "bound", _BOUNDS[node.type])
        if node.type in _OPPOSITES:
            yield from replacing(node, "comparison", _OPPOSITES[node.type])
        yield from replacing(node, "operator", *own.get(node.type, _OPERATORS.get(node.type, ())))


def number_edits(node: Node, value: float, suffix: str = "") -> Iterator[Edit]:
    # `a - -1` and `-1 ** n` would read as something else without brackets.
    is_operand = node.parent is not None and node.parent.type.startswith(("binary_", "unary_"))
    for other in (value + 1, value - 1):
        text = f"{round(other, 12)}{suffix}"
        yield from replacing(node, "constant", f"({text})" if other < 0 and is_operand else text)


def bound_edits(node: Node | None, *shifts: str) -> Iterator[Edit]:
    """A bound that ends in a number is left to `number_edits`, which gives the same program."""
    if node is None:
        return
    text = text_of(node)
    is_shifted = text_of(node.child_by_field_name("operator")) in ("+", "-")
    last = node.named_children[-1] if is_shifted else node
    if "integer" not in last.type and last.type != "none":
        operand = text if is_shifted or node.type in _NEEDS_NO_BRACKETS else f"({text})"
        yield from replacing(node, "bound", *(f"{operand} {shift}" for shift in shifts))


def extreme_edits(name: Node | None) -> Iterator[Edit]:
    if other := _OTHER_EXTREME.get(text_of(name)):
        yield from replacing(name, "operator", other)


def enclosing(node: Node, *types: str) -> Node | None:
    above = node.parent
    while above and above.type not in types:
        above = above.parent
    return above


def parts_of(node: Node | None) -> list[Node]:
    return [child for child in node.named_children if not child.is_extra] if node else []
