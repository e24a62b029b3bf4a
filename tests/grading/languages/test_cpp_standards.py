"""A C++ program is compiled as C++17 if it can be, and otherwise as C++20."""

import pytest

HEAD = "#include <iostream>\n#include <string>\n"
ONLY_17 = "int concept = 0; char word[9], *at = word; if (concept) std::cin >> at;"
ONLY_20 = 'std::string("a").starts_with("a");'


@pytest.mark.parametrize(("body", "standard"), [("", b"2017"), (ONLY_17, b"2017"), (ONLY_20, b"2020")])
def test_each_program_gets_its_standard(run_code, body, standard):
    assert run_code("cpp", f"{HEAD}{body} std::cout << __cplusplus / 100;").runs[0].stdout == standard


@pytest.mark.parametrize("body", [ONLY_17, ONLY_20])
def test_errors_are_those_of_the_programs_own_standard(run_code, body):
    message = run_code("cpp", f"{HEAD}{body}\nmisspelt();").compile_error
    assert message.count(": error: ") == 1
    assert "misspelt" in message
