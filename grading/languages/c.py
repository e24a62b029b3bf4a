"""C, with gcc."""

from grading.languages.c_family import GCC_OPTIONS, CFamily


class C(CFamily):
    name = lexer = "c"
    title = "C"
    aliases = ("gcc",)
    extension = ".c"
    package = "gcc"
    version_command = ("gcc", "--version")
    starter = "#include <stdio.h>\n\nint main(void) {\n    return 0;\n}\n"
    self_test = (
        "#include <stdio.h>\n"
        'int main(void) { char line[99]; if (scanf("%98[^\\n]", line)) printf("hi %s\\n", line); }\n'
    )
    # The functions of math.h are in a library of their own, which must follow the file.
    compile_command = ("gcc", "-std=gnu17", *GCC_OPTIONS, "-o", "main", "main.c", "-lm")
    # Old textbooks teach `void main()`, whose exit code would be whatever a register last held.
    around_void_main = (
        'void main() __asm__("void_main");',
        'int __start(int, char **) __asm__("main");'
        " int __start(int __c, char **__v) { void (*__main)() = main; __main(__c, __v); return 0; }",
    )


LANGUAGE = C()
