"""Where a Java solution can be made wrong."""

from collections.abc import Iterator

import tree_sitter_java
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

GRAMMAR = Language(tree_sitter_java.language())

_NOT_BEHAVIOUR = ("annotation", "annotation_type_declaration", "assert_statement")
_DROPPED = ("expression_statement", "break_statement", "continue_statement", "throw_statement")
_OPERATORS = {"&&": ("||",), "||": ("&&",), "++": ("--",), "--": ("++",), ">>>": (">>",)}
_BASES = {
    "decimal_integer_literal": 10,
    "hex_integer_literal": 16,
    "octal_integer_literal": 8,
    "binary_integer_literal": 2,
}
_RESULTS = {
    **dict.fromkeys(("int", "long", "short", "byte", "double", "float", "Integer"), ("0", "1")),
    **dict.fromkeys(("boolean", "Boolean"), ("true", "false")),
    "char": ("'a'",),
    "String": ('""', "null"),
}


def is_left_alone(node: Node, is_program: bool) -> bool:
    """Tests should not pin the wording of an error."""
    return node.type in _NOT_BEHAVIOUR or (node.parent is not None and node.parent.type == "throw_statement")


def edits_of(node: Node) -> Iterator[Edit]:
    field = node.child_by_field_name
    match node.type:
        case "binary_expression" | "assignment_expression" | "update_expression":
            yield from operator_edits(node.children, _OPERATORS)
        case "unary_expression" if not text_of(node).startswith("+"):
            yield from replacing(node, "operator", text_of(field("operand")))
        case kind if kind in _BASES:
            digits = text_of(node).rstrip("lL")
            yield from number_edits(
                node, int(digits.replace("_", ""), _BASES[kind]), text_of(node)[len(digits) :]
            )
        case "decimal_floating_point_literal":
            digits = text_of(node).rstrip("fFdD")
            yield from number_edits(node, float(digits.replace("_", "")), text_of(node)[len(digits) :])
        case "true" | "false":
            yield from replacing(node, "constant", "false" if node.type == "true" else "true")
        case "string_literal":
            yield from replacing(node, "constant", '""')
        case "character_literal":
            yield from replacing(node, "constant", "'?'")
        case "if_statement" | "ternary_expression":
            yield from replacing(_unbracketed(field("condition")), "condition", "true", "false")
        case "for_statement" | "while_statement":
            test = _unbracketed(field("condition"))
            if test and text_of(test.child_by_field_name("operator")) == "<":
                yield from bound_edits(test.child_by_field_name("right"), "- 1")
        case "method_invocation":
            yield from extreme_edits(field("name"))
        case "return_statement" if parts_of(node):
            yield from _other_results(node)
        case kind if kind in (*_DROPPED, "return_statement"):
            yield from replacing(node, "statement", "{}")


def _unbracketed(node: Node | None) -> Node | None:
    return parts_of(node)[0] if node and node.type == "parenthesized_expression" else node


def _other_results(statement: Node) -> Iterator[Edit]:
    method = enclosing(statement, "method_declaration", "lambda_expression")
    if method is None or method.type != "method_declaration":
        return
    result = text_of(method.child_by_field_name("type"))
    arguments = [
        text_of(parameter.child_by_field_name("name"))
        for parameter in parts_of(method.child_by_field_name("parameters"))
        if text_of(parameter.child_by_field_name("type")) == result
    ]
    yield from replacing(parts_of(statement)[0], "return", *arguments, *_RESULTS.get(result, ("null",)))
