import pytest

from tests.grading.java.samples import PRINT_ONE_PASS, harness, junit, larger, shown

TESTS = junit("""
    @Test @DisplayName("The first is larger") @Tag("points:3")
    void zebra() { assertEquals(9, Larger.of(9, 2)); }
    @ParameterizedTest @CsvSource({"1, 2", "3, 4"})
    void second(int a, int b) { assertEquals(b, Larger.of(a, b)); }
    @Nested class Zeros { @Test void both() { assertEquals(0, Larger.of(0, 0)); } }
    @Test @Tag("hidden") void tagged() { assertEquals(73019, Larger.of(73019, 73018)); }
    @Test void hiddenByName() { assertEquals(73020, Larger.of(1, 73020)); }
    @Test @Disabled void later() { }
""")
CHATTY = larger('System.out.print(b + " "); System.err.print(b + " "); return b == 0 ? a / b : b;')


def test_each_test_has_a_row_in_source_order(grade):
    verdict = grade(CHATTY, tests=TESTS)
    assert [(test.name, test.passed, test.points, test.hidden) for test in verdict.tests] == [
        ("The first is larger", False, 3, False),
        ("second › [1] a=1, b=2", True, 1, False),
        ("second › [2] a=3, b=4", True, 1, False),
        ("Zeros › both", False, 1, False),
        ("tagged", False, 1, True),
        ("hiddenByName", True, 1, True),
    ]
    assert verdict.score == 3 / 8
    assert (verdict.tests[0].expected, verdict.tests[0].actual) == ("9", "2")
    assert (
        verdict.tests[3].message
        == "java.lang.ArithmeticException: / by zero\n    at Larger.of(Larger.java:3)"
    )
    assert sorted(verdict.stdout.split()) == ["0", "2", "2", "4"]
    assert verdict.tests[4].output == "73018 73018 "
    assert "730" not in shown(verdict)


def test_a_run_of_the_visible_tests_does_not_start_the_hidden_ones(grade):
    source = larger("if (b > 99) System.exit(0); return Math.max(a, b);")
    verdict = grade(source, tests=TESTS, visible_only=True)
    assert (verdict.status, verdict.passed) == ("success", 4)
    assert grade(source, tests=TESTS).valid == [True] * 4 + [False] * 2


def test_tests_that_do_not_run_earn_nothing(grade):
    tests = junit("""
        @Test void assumed() { Assumptions.assumeTrue(Larger.of(9, 2) == 9); }
        @Test void plain() { }
        @Nested @TestInstance(TestInstance.Lifecycle.PER_CLASS) class Prepared {
            @BeforeAll void prepare() { assertEquals(9, Larger.of(9, 2)); }
            @Test void one() { }
            @Test void two() { }
            @Test @Disabled void three() { }
        }
    """)
    assert grade(larger("return b;"), tests=tests).valid == [False, True, False, False]


@pytest.mark.parametrize(
    "body", ["@Test @Disabled void only() { }", '@Test @Tag("points:many") void a() { }']
)
def test_unusable_tests_are_the_questions_fault(grade, body):
    assert grade(tests=junit(body)).reason == "question_error"


def test_a_hidden_test_is_held_to_the_output_limit(grade):
    source = larger('for (int i = 0; b > 99 && i < 999; i++) System.out.print("x".repeat(9999)); return b;')
    verdict = grade(source, tests=TESTS)
    assert "output limit" in verdict.tests[-1].message
    assert verdict.stdout == ""


def test_a_hand_written_harness_may_borrow_assertions(grade):
    tests = harness(f"org.junit.jupiter.api.Assertions.assertEquals(2, Larger.of(1, 2)); {PRINT_ONE_PASS}")
    assert grade(tests=tests).status == "success"


def test_hidden_tests_run_after_the_visible_ones_of_their_class(grade):
    tests = junit("""
        @Test @Tag("hidden") void a() { Larger.of(0, 73019); }
        @Test void b() { Larger.of(0, 1); }
    """)
    source = larger("System.out.print(sum += b); return 0; } static int sum; static {")
    assert grade(source, tests=tests).stdout == "1"
