"""Bash."""

from grading.executor.language import Language
from grading.executor.program import Program, Source
from grading.languages._scripts import script_pieces


class Bash(Language):
    name = "bash"
    title = "Bash"
    aliases = ("sh", "shell")
    extension = ".sh"
    package = "bash"
    version_command = ("bash", "--version")
    editor_mode = "sh"
    lexer = "bash"
    starter = "# Read the input with read and print the answer with echo.\n"
    self_test = 'read -r name\necho "hi $name"\n'
    # The check runs nothing, so it would miss a script's own `shopt -s extglob`.
    compile_command = ("bash", "-O", "extglob", "-n", "main.sh")
    run_command = ("bash", "main.sh")
    out_of_memory = r"x[mr]e?alloc: .*cannot allocate"

    def arrange(self, source: Source) -> Program:
        return Program(self.file, *script_pieces(source))

    def translate(self, program: Program, message: str) -> str:
        message = program.renumber(message, r"here-document at line (?P<line>\d+)")
        return program.renumber(message, r"(?P<file>main\.sh): (?:\w+: )?line (?P<line>\d+)")


LANGUAGE = Bash()
