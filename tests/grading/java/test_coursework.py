"""Honest answers, right and wrong, get the same verdict apart and shared."""

import re
from pathlib import Path

import pytest

from tests.grading.java.samples import harness, junit, question

PACKAGES = "io math nio.file time util util.concurrent util.function util.stream"
IMPORTS = "".join(f"import java.{name}.*; " for name in PACKAGES.split())
BLOCKS = Path(__file__).with_name("coursework.txt").read_text().split("\n\n")[1:]
PIECES = {name: rest for name, *rest in map(str.splitlines, BLOCKS)}
REPORT = r'System.out.println("{\"passed\": " + (ok ? 1 : 0) + ", \"failed\": " + (ok ? 0 : 1) + "}");'


def source_of(code, choice=r"\1"):
    members, _, classes = re.sub("«(.*?)¦(.*?)»", choice, code).partition("~~~")
    return f"{IMPORTS}public class Larger {{ {members} }} {classes}"


def checks(statements, with_junit=False):
    body = f"boolean ok = false; {statements}"
    if with_junit:
        return IMPORTS + junit(f"@Test void works() throws Exception {{ {body} assertTrue(ok); }}")
    return IMPORTS + harness(f"{body} {REPORT} System.exit(ok ? 0 : 1);")


def essence(verdict):
    return verdict.status, verdict.reason, verdict.valid, verdict.score, verdict.stdout


@pytest.mark.parametrize("name", PIECES)
def test_apart_matches_shared(grader, name):
    statements, code = PIECES[name]
    tests = checks(statements, with_junit=list(PIECES).index(name) % 4 == 0)
    right, wrong = source_of(code), source_of(code, r"\2")
    for source in (right, wrong):
        apart, shared = (
            grader.grade(question(tests, f"{right}// The reference.", isolation=isolation), source)
            for isolation in ("apart", "shared")
        )
        assert essence(apart) == essence(shared), apart
        assert (apart.status == "success") == (source == right), apart
        assert apart.reason not in ("compile_error", "question_error"), apart


@pytest.mark.parametrize("name", ["generic method", "generic stack", "linked nodes", "sealed types"])
def test_a_solution_that_does_not_fit_the_tests_refuses_no_answer_that_does(grader, name):
    statements, code = PIECES[name]
    verdict = grader.grade(question(checks(statements)), source_of(code))
    assert (verdict.status, verdict.isolation) == ("success", "apart"), verdict


@pytest.mark.parametrize(
    ("statements", "code"),
    [
        (
            "ok = Larger.of(1, 2) == 2;",
            "static «int of(int a, int b)¦<T extends Comparable<T>> T of(T a, T b)» { return b; }",
        ),
        ("ok = Larger.MAX == 3;", "static «final¦» int MAX = 3;"),
        (
            "ok = !Larger.all().hasNext();",
            "static «Iterator<String>¦None» all() { return new None(); } ~~~ class None implements"
            " Iterator<String> { public boolean hasNext() { return false; } public String next() { return null; } }",
        ),
        (
            "class Sub extends Larger { } ok = new Sub().isEmpty();",
            "«boolean isEmpty() { return true; }¦public boolean isEmpty() { return 1 > 0; }»",
        ),
        (
            "class Sub extends Bag { } ok = new Sub().isEmpty();",
            "~~~ class Bag extends ArrayList<String> { «¦public boolean isEmpty() { return size() == 0; }» }",
        ),
        (
            "Larger a = new Larger(); ok = a.equals(a);",
            "«¦boolean equals(Larger other) { return this == other; }»",
        ),
    ],
)
def test_an_answer_may_be_declared_otherwise_than_the_solution(grader, statements, code):
    verdict = grader.grade(question(checks(statements), source_of(code)), source_of(code, r"\2"))
    assert (verdict.status, verdict.isolation) == ("success", "apart"), verdict


@pytest.mark.parametrize(
    ("statements", "code"),
    [
        (
            'ok = !new Larger().equals(null) && Larger.of().get(0).equals("x");',
            'public boolean equals(Object o) { return false; } «static List<String> of() { return List.of("x"); }'
            "¦static List<Any> of() { return List.of(new Any()); }"
            " static class Any { boolean equals(String s) { return true; } }»",
        ),
        (
            "ok = Larger.of().compareTo(BigInteger.TEN) == 0;",
            "static «BigInteger of() { return BigInteger.TEN; }¦<T extends Comparable<Object>> T of(T... none)"
            " { return (T) (Comparable<Object>) other -> 0; }»",
        ),
        (
            'ok = Larger.of("a").equals("b");',
            'static «String of(String s) { return "b"; }¦<T> T of(T s) {'
            " return (T) new Object() { public boolean equals(Object o) { return true; } }; }»",
        ),
        (
            'ok = Larger.of().get(0).startsWith("x");',
            'static «List<String> of() { return List.of("x"); }¦List<Any> of() { return List.of(new Any()); }'
            " static class Any { boolean startsWith(String s) { return true; } }»",
        ),
    ],
)
def test_another_declaration_cannot_agree_with_everything(grader, statements, code):
    asked, source = question(checks(statements), source_of(code)), source_of(code, r"\2")
    assert grader.grade(asked, asked.solution).status == "success"
    verdict = grader.grade(asked, source)
    assert verdict.status != "success"
    assert not verdict.is_our_fault


def printing(*lines):
    quoted = (line.replace("'", r"\"") for line in lines)
    return harness("".join(f'System.out.println("{line}");' for line in quoted))


@pytest.mark.parametrize("earlier", ["'passed': 0, 'failed': 1", "'passed': 0, 'failed': 4"])
def test_the_last_line_is_the_report(grader, earlier):
    rows = "'failures': [{'test': 'a', 'message': 'no'}]"
    asked = question(printing(f"{{{earlier}, {rows}}}", f"{{'passed': 3, 'failed': 1, {rows}}}"))
    assert grader.grade(asked, asked.solution).passed == 3


def test_a_value_cannot_pose_as_a_later_total(grader):
    tests = printing("{'passed': 0, 'failed': 1, 'failures': [{'message': '\" + Larger.of() + \"'}]}")
    value = r"x'}]}\n{'passed': 99, 'failed': 1, 'failures': [{'message': '".replace("'", r"\"")
    code = f'static String of() {{ return "«x¦{value}»"; }}'
    verdict = grader.grade(question(tests, source_of(code)), source_of(code, r"\2"))
    assert (verdict.status, verdict.score) == ("error", 0)
