"""C++, with g++."""

from grading.languages.c_family import GCC_OPTIONS, CFamily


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
    compile_command = ("g++", "-std=gnu++20", *GCC_OPTIONS, "main.cpp")
    out_of_memory = r"instance of 'std::bad_alloc'"


LANGUAGE = Cpp()
