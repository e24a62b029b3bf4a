"""Runs a Python program as `python main.py` would, also when it is the body of a function."""

import ast
import sys
import traceback
from types import CodeType

from . import interpreter

SYNTAX_ERROR = 65
# No program can spell this name, and tracebacks show it as they would for a script.
_BODY = "<module>"


def main(file: str, first_line_of_code: int) -> None:
    sys.path[0] = "/work"
    try:
        with open(file, encoding="utf-8", newline="") as source:
            code = _compiled(source.read(), file, first_line_of_code)
    except (SyntaxError, ValueError, RecursionError) as error:
        traceback.print_exception(error.with_traceback(None), chain=False)
        sys.exit(SYNTAX_ERROR)
    try:
        names = vars(interpreter.new_main(f"/work/{file}"))
        exec(code, names)
        if body := names.pop(_BODY, None):
            body()
    except SystemExit:
        raise
    except BaseException as error:
        trace = error.__traceback__ and error.__traceback__.tb_next
        sys.excepthook(type(error), error.with_traceback(trace), trace)
        sys.exit(1)


def _compiled(text: str, file: str, first: int) -> CodeType:
    try:
        return compile(text, file, "exec", dont_inherit=True)
    except SyntaxError as error:
        body = [line for line in text.split("\n")[first - 1 :] if line.strip() and line.lstrip()[0] != "#"]
        is_indented = bool(body) and body[0][0].isspace()
        if not is_indented and error.msg != "'return' outside function":
            raise
    return compile(_as_function(text, file, first, is_indented), file, "exec", dont_inherit=True)


def _as_function(text: str, file: str, first: int, is_indented: bool) -> ast.Module:
    """Built as a tree, since indenting or unindenting the text would change its multi-line strings."""
    lines = text.split("\n")
    module = ast.parse("\n".join(lines[: first - 1]), file)
    opening = "if True:\n" if is_indented else "\n"
    try:
        body = ast.parse("\n" * (first - 1) + opening + "\n".join(lines[first - 1 :]), "<body>")
    except SyntaxError as error:
        raise SyntaxError(error.msg, (file, (error.lineno or 2) - 1, error.offset, error.text)) from None
    [function] = ast.parse("\n" * (first - 1) + "def body(): pass").body
    assert isinstance(function, ast.FunctionDef)
    statements = ast.increment_lineno(body, -1).body
    if is_indented and isinstance(block := statements[0], ast.If):
        statements = block.body + statements[1:]
    # Python refuses `import *` inside a function.
    for at, statement in enumerate(statements):
        if isinstance(statement, ast.ImportFrom) and statement.names[0].name == "*":
            module.body.append(statement)
            statements[at] = ast.copy_location(ast.Pass(), statement)
    function.body = statements
    function.name = _BODY
    module.body.append(function)
    return module
