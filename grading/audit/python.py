"""Where a Python solution can be made wrong."""

import re
from collections.abc import Iterator

import tree_sitter_python
from tree_sitter import Language, Node

from grading.audit.edits import (
    Edit,
    bound_edits,
    enclosing,
    extreme_edits,
    number_edits,
    operator_edits,
    parts_of,
    replacing,
    text_of,
)

GRAMMAR = Language(tree_sitter_python.language())

_NOT_BEHAVIOUR = ("type", "decorator", "type_alias_statement", "assert_statement")
_DROPPED = ("break_statement", "continue_statement", "delete_statement", "raise_statement")
_STRINGS = ("string", "concatenated_string")
_TRUTHS = ("comparison_operator", "boolean_operator", "not_operator", "true", "false")
_MAIN_GUARD = re.compile(r"""__name__\s*==\s*["']__main__["']""")
_OPERATORS = {
    "and": ("or",),
    "or": ("and",),
    "in": ("not in",),
    "not in": ("in",),
    "is": ("is not",),
    "is not": ("is",),
    "/": ("*", "//"),
    "//": ("*", "/"),
    "%": ("//",),
    "**": ("*",),
    "//=": ("/=",),
}


def is_left_alone(node: Node, is_program: bool) -> bool:
    """Tests should not pin the wording of an error, and cannot reach a module's own trial run."""
    if node.type == "if_statement":
        return not is_program and bool(_MAIN_GUARD.fullmatch(text_of(node.child_by_field_name("condition"))))
    if node.type == "expression_statement":
        first = node.named_children[0]
        only_declares = first.type == "assignment" and first.child_by_field_name("right") is None
        return only_declares or first.type in (*_STRINGS, "ellipsis")
    return node.type in _NOT_BEHAVIOUR or (node.parent is not None and node.parent.type == "raise_statement")


def edits_of(node: Node) -> Iterator[Edit]:
    field = node.child_by_field_name
    match node.type:
        case "comparison_operator":
            yield from operator_edits(node.children_by_field_name("operators"), _OPERATORS)
        case "binary_operator" | "boolean_operator" | "augmented_assignment":
            yield from operator_edits(node.children_by_field_name("operator"), _OPERATORS)
        case "not_operator" | "unary_operator" if not text_of(node).startswith("+"):
            yield from replacing(node, "operator", text_of(field("argument")))
        case "integer" | "float" if not text_of(node).lower().endswith("j"):
            digits = text_of(node)
            yield from number_edits(node, int(digits, 0) if node.type == "integer" else float(digits))
        case "true" | "false":
            yield from replacing(node, "constant", str(node.type == "false"))
        case "string" if node.named_children[1:-1]:
            yield from replacing(
                node, "constant", 'b""' if "b" in text_of(node.children[0]).lower() else '""'
            )
        case "if_statement" | "elif_clause" if not _MAIN_GUARD.fullmatch(text_of(field("condition"))):
            yield from replacing(field("condition"), "condition", "True", "False")
        case "conditional_expression":
            yield from replacing(parts_of(node)[1], "condition", "True", "False")
        case "if_clause":
            yield from replacing(parts_of(node)[0], "condition", "True")
        case "slice":
            for bound in parts_of(node):
                yield from bound_edits(bound, "+ 1", "- 1")
        case "call":
            yield from extreme_edits(field("function"))
            if text_of(field("function")) == "range":
                for bound in parts_of(field("arguments"))[:2]:
                    yield from bound_edits(bound, "+ 1", "- 1")
        case "return_statement" if parts_of(node):
            yield from _other_results(node)
        case kind if kind in (*_DROPPED, "expression_statement", "return_statement"):
            yield from replacing(node, "statement", "pass")


def _other_results(statement: Node) -> Iterator[Edit]:
    value, function = parts_of(statement)[0], enclosing(statement, "function_definition")
    if function is None:
        return
    is_truth = value.type in _TRUTHS or text_of(function.child_by_field_name("return_type")) == "bool"
    names = map(_name_of, parts_of(function.child_by_field_name("parameters")))
    arguments = [name for name in names if name not in ("", "self", "cls")]
    yield from replacing(
        value, "return", *arguments, *(("True", "False") if is_truth else ("0", "1", "None"))
    )


def _name_of(parameter: Node) -> str:
    while parameter.named_children:
        parameter = parameter.named_children[0]
    return text_of(parameter) if parameter.type == "identifier" else ""
