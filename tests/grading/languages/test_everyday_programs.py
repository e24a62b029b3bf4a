"""Programs as clients and students send them."""

import pytest

from grading.executor.execution import execute
from grading.executor.language import Workshop
from grading.executor.program import Source
from grading.languages import find_language
from grading.sandbox import Limits

PRINT_OK = [
    ("c", '#include <stdio.h>\nvoid main()\n{ printf("ok"); }'),
    ("c", Source('void main(void) { printf("ok"); return; }', "#include <stdio.h>")),
    ("c", '#include <stdio.h>\nvoid main(int n, char **v) { if (n == 1 && *v) printf("ok"); }'),
    ("c", '#include <stdio.h>\n/*\nvoid main() */ int main() { printf("ok"); }'),
    ("python", "from sys import *\nstdout.write('ok')\nreturn"),
    ("python", "    from sys import *\n    stdout.write('ok')"),
    ("nodejs", Source("(() => fs.writeSync(1, 'ok'))()", "const fs = require('fs')")),
    ("nodejs", Source("['ok'].forEach(say)", footer="const say = (s) => process.stdout.write(s)")),
    ("nodejs", Source('const fs=require("fs"); fs.writeSync(1, "ok")', "const fs = require('node:fs');")),
    ("nodejs", Source("import fs from 'fs'\nfs.writeSync(1, 'ok')", 'import fs from "fs";')),
    ("nodejs", Source("s = `\nlet os = require('os')\n`; s[1] == 'l' && process.stdout.write('ok')",
                      "let os = require('os')")),
]  # fmt: skip


@pytest.mark.parametrize(("name", "source"), PRINT_OK)
def test_it_runs(run_code, name, source):
    execution = run_code(name, source)
    assert execution.compile_error is None
    assert [(run.stdout, run.reason) for run in execution.runs] == [(b"ok", None)]


@pytest.mark.parametrize(
    ("name", "code", "compiles"),
    [
        ("python", "print(", False),
        ("python", "input()", True),
        ("prolog", "write(a b).", False),
        ("prolog", "fail.", True),
    ],
)
def test_syntax_is_checked_without_inputs(sandbox, name, code, compiles):
    execution = execute(Workshop(sandbox), find_language(name), Source(code), [], Limits())
    assert (execution.compile_error is None, execution.runs) == (compiles, [])


def test_a_python_body_has_the_traceback_of_a_script(run_code):
    [run] = run_code("python", Source("a = 0\nif a: return\nprint(1 / a)", "import os")).runs
    frames = [line.strip() for line in run.stderr.splitlines() if "File" in line]
    assert frames == ['File "main.py", line 3, in <module>']


def test_a_prolog_error_announces_no_empty_trace(run_code):
    [run] = run_code("prolog", "true,\nmissing(1).").runs
    assert run.stderr.rstrip().endswith("missing/1")
