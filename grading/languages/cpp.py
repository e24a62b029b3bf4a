"""C++, with g++."""

import re
import shutil

from grading.executor.language import COMPILE_LIMITS, Workshop, compiled_files
from grading.executor.program import Program
from grading.languages.c_family import GCC_OPTIONS, CFamily
from grading.languages.cpp_headers import opening_header, precompiled
from grading.sandbox import CACHE, PATH, Job, Limit, Limits, Outcome, Sandbox

_COMPILER = ("g++", "-std=gnu++20", *GCC_OPTIONS)
_OWN_ERROR = re.compile(rb"(?m)^main\.cpp:\d+:\d+: error: ")
_TRACE_OF_SHORTCUT = re.compile(rf"{CACHE}/|<command-line>|included from|internal compiler error".encode())


class Cpp(CFamily):
    name = lexer = "cpp"
    title = "C++"
    aliases = ("g++", "cxx", "cplusplus")
    extension = ".cpp"
    package = "g++"
    version_command = ("g++", "--version")
    starter = "#include <iostream>\n\nint main() {\n    return 0;\n}\n"
    self_test = (
        "#include <iostream>\n"
        'int main() { std::string line; getline(std::cin, line); std::cout << "hi " << line << "\\n"; }\n'
    )
    compile_command = (*_COMPILER, "-o", "main", "main.cpp")
    out_of_memory = r"instance of 'std::bad_alloc'"

    def build(self, workshop: Workshop, program: Program, limits: Limits) -> Job:
        """Compile with shortcuts, and again without them after a failure in which they may have a part."""
        if shortcuts := _shortcuts(workshop.sandbox, program.text):
            command, source = [*self.compile_command, *shortcuts], {program.file: program.text.encode()}
            outcome = workshop.sandbox.run(Job(command, source, limits=COMPILE_LIMITS, collect=self.products))
            if _is_final(outcome):
                return Job(self.run_command, compiled_files(outcome), limits=limits)
        return super().build(workshop, program, limits)


def _shortcuts(sandbox: Sandbox, text: str) -> list[str]:
    options = ["-fuse-ld=gold"] if shutil.which("ld.gold", path=PATH) else []
    if (header := opening_header(text)) and (file := precompiled(sandbox, _COMPILER, header)):
        options += ["-include", file]
    return options


def _is_final(outcome: Outcome) -> bool:
    if outcome.limit:
        return outcome.limit is Limit.CPU
    return outcome.ok or bool(
        _OWN_ERROR.search(outcome.stderr) and not _TRACE_OF_SHORTCUT.search(outcome.stderr)
    )


LANGUAGE = Cpp()
