"""C++, with g++."""

from grading.languages.c_family import GCC_OPTIONS, CFamily
from grading.languages.cpp_headers import opening_header, precompiled
from grading.sandbox import Sandbox

_COMPILER = ("g++", "-std=gnu++20", *GCC_OPTIONS)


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

    def shortcuts(self, sandbox: Sandbox, text: str) -> list[str]:
        options = super().shortcuts(sandbox, text)
        if (header := opening_header(text)) and (file := precompiled(sandbox, _COMPILER, header)):
            options += ["-include", file]
        return options


LANGUAGE = Cpp()
