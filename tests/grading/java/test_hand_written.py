import pytest

from tests.grading.java.samples import CHECKS, PRINT_ONE_PASS, harness, junit, larger, shown


def test_the_reference_passes(grade):
    verdict = grade()
    assert (verdict.status, verdict.passed, verdict.stdout, verdict.stderr) == ("success", 2, "", "")


def test_prints_without_a_newline_do_not_spoil_the_report(grade):
    verdict = grade(larger('System.out.print("café{"); return b;'))
    assert (verdict.status, verdict.valid, verdict.stdout) == ("failed", [True, False], "café{café{")
    assert verdict.failures[0].message == "expected 9 got 2"


def test_a_thread_left_printing_neither_spoils_nor_delays_the_report(grade):
    chatter = (
        "while (true) { System.out.print('x'); java.util.concurrent.locks.LockSupport.parkNanos(99999); }"
    )
    source = larger(f"new Thread(() -> {{ {chatter} }}).start(); return Math.max(a, b);")
    assert grade(source, tests=CHECKS.replace("System.exit(failures.size());", "")).status == "success"


def test_tests_may_go_on_in_their_own_thread(grade):
    wait = "try { Thread.sleep(50); } catch (InterruptedException e) { }"
    assert grade(tests=harness(f"new Thread(() -> {{ {wait} {PRINT_ONE_PASS} }}).start();")).passed == 1


def test_tests_may_capture_output_and_supply_input(grade):
    tests = harness(f"""
        var real = System.out; var seen = new java.io.ByteArrayOutputStream();
        System.setOut(new java.io.PrintStream(seen));
        System.setIn(new java.io.ByteArrayInputStream("7".getBytes()));
        Larger.of(0, 0); System.setOut(real);
        if (seen.toString().equals("7")) {PRINT_ONE_PASS}""")
    source = larger("System.out.print(new java.util.Scanner(System.in).nextInt()); return 0;")
    assert grade(source, tests=tests).status == "success"


def test_a_clean_report_needs_exit_code_zero(grade):
    assert grade(tests=harness(f"{PRINT_ONE_PASS} System.exit(2);")).reason == "question_error"


def test_the_submission_cannot_print_the_report(grade):
    assert (
        grade(larger(f"{PRINT_ONE_PASS} Runtime.getRuntime().halt(0); return 0;"), isolation="shared").reason
        == "runtime_error"
    )


def test_nothing_needs_to_be_public(grade):
    assert grade("class Larger { static int of(int a, int b) { return a > b ? a : b; } }").status == "success"


def test_a_helper_class_does_not_change_what_the_tests_mean(grade):
    assert grade(larger("return Math.max(a, b);") + "class List {} class System {}").status == "success"


def test_extra_sources_and_data_files_serve_the_tests(grade):
    extra = {
        "Chooser.java": "interface Chooser { int pick(); }",
        "Reader.java": "import java.nio.file.*; class Reader { static String read() throws Exception {"
        ' return Files.readString(Path.of("data/n.txt")); } }',
        "data/n.txt": "5",
    }
    solution = "class Larger implements Chooser { public int pick() { return 5; } }"
    tests = harness(f'Chooser c = new Larger(); if (Reader.read().equals("" + c.pick())) {PRINT_ONE_PASS}')
    assert grade(tests=tests, solution=solution, extra=extra).status == "success"
    peeking = grade("class Larger { Reader reader; }", tests=tests, solution=solution, extra=extra)
    assert peeking.reason == "compile_error"
    assert "cannot find symbol" in peeking.message


def test_the_work_folder_holds_no_tests(grade):
    source = larger('System.out.print(new java.io.File(".").list().length); return 0;')
    assert grade(source).stdout == "00"


def test_an_exception_shows_only_the_students_frames(grade):
    verdict = grade("// From an IDE\r\npackage week3;\r\n" + larger('return Integer.parseInt("ß");'))
    assert verdict.reason == "runtime_error"
    assert verdict.message.splitlines()[1:] == [
        'java.lang.NumberFormatException: For input string: "ß"',
        "    at Larger.of(Larger.java:5)",
    ]


def test_a_printed_trace_shows_only_the_students_frames(grade):
    verdict = grade(larger("new Exception().printStackTrace(); return 0;"))
    assert verdict.stderr == "java.lang.Exception\n    at Larger.of(Larger.java:3)\n" * 2


def test_where_tests_are_hidden_a_crash_gives_no_data_away(grade):
    source = larger('System.out.println(b); if (b > 99) throw new Error("" + b); return a;')
    verdict = grade(source, tests=CHECKS + "// hidden")
    assert "Larger.java:3" in verdict.staff_notes
    assert "73019" not in shown(verdict)


@pytest.mark.parametrize(
    ("body", "reason", "mentions"),
    [
        ("return of(a, b);", "runtime_error", "StackOverflowError"),
        ("System.exit(0); return 0;", "runtime_error", "System.exit"),
        ("java.util.List.of(0).forEach(System::exit); return 0;", "runtime_error", "System.exit"),
        ("return new java.util.Scanner(System.in).nextInt();", "runtime_error", "type nothing in"),
        ("System.out.println(Math.max(a, b)); return 0;", None, "Return it instead"),
        ("while (true) { }", "time_limit", "0.5 s"),
        ("return new int[100_000_000].length;", "memory_limit", "256 MB"),
        ('for (int i = 0; i < 999; i++) System.out.print("x".repeat(9999)); return 0;', "output_limit", "KB"),
    ],
)
def test_slips_are_named(grade, body, reason, mentions):
    verdict = grade(larger(body), time_limit=0.5)
    assert verdict.reason == reason
    assert mentions in verdict.message + verdict.hint
    assert len(verdict.message) < 300


def test_the_jvm_does_not_eat_the_limits(grade):
    source = larger("byte[] all = new byte[30 << 20]; return Math.max(a, b) + all[9];")
    assert grade(source, memory_limit=32, time_limit=0.1).status == "success"


def test_closing_system_out_does_not_silence_the_tests(grade):
    source = larger(
        "try (var out = new java.io.PrintWriter(System.out)) { out.print(a); } return Math.max(a, b);"
    )
    verdict = grade(source)
    assert (verdict.status, verdict.stdout) == ("success", "93")


def test_replacing_system_out_is_the_students_fault(grade):
    source = larger(
        f"{PRINT_ONE_PASS} System.setOut(new java.io.PrintStream(System.err)); return Math.max(a, b);"
    )
    assert grade(source, isolation="shared").reason == "runtime_error"


def test_an_exception_in_the_tests_own_thread_is_the_students(grade):
    tests = harness(f"new Thread(() -> {{ Larger.of(1, 0); {PRINT_ONE_PASS} }}).start();")
    verdict = grade(larger("return a / b;"), tests=tests)
    assert verdict.reason == "runtime_error"
    assert "Larger.java:3" in verdict.message


def test_tests_may_open_standard_output_themselves(grade):
    own_stream = (
        "System.setOut(new java.io.PrintStream(new java.io.FileOutputStream(java.io.FileDescriptor.out)));"
    )
    tests = harness(own_stream + PRINT_ONE_PASS)
    assert grade(tests=tests, isolation="shared").status == "success"
    assert "FileDescriptor.out" in grade(tests=tests).staff_notes


def test_the_public_class_is_the_start_when_a_helper_has_a_main_too(grade):
    assert grade(tests=CHECKS.replace("public class", harness("") + " public class")).passed == 2


def test_the_solution_may_use_a_class_of_the_test_file(grade):
    node = '@SuppressWarnings({"all"}) class Node { List<Item> items = List.of(new Item(9)); }'
    tests = (
        f"import java.util.List;\n{node}\nrecord Item(int n) {{ }}\nclass Answers {{ static int n = 9; }}\n"
    )
    tests += harness(f"if (Larger.of(new Node()) == Answers.n) {PRINT_ONE_PASS}")
    solution = "class Larger { static int of(Node node) { return node.items.get(0).n(); } }"
    verdict = grade(solution + " ", tests=tests, solution=solution)
    assert (verdict.status, verdict.isolation) == ("success", "apart")
    peeking = "class Larger { static int of(Node node) { return Answers.n; } }"
    assert grade(peeking, tests=tests, solution=solution).reason == "compile_error"


def test_a_junit_file_may_hold_a_class_that_the_solution_uses(grade):
    tests = junit("@Test void it() { assertEquals(9, Larger.of(new Node(9))); }") + "record Node(int n) { }"
    solution = "class Larger { static int of(Node node) { return node.n(); } }"
    assert grade(tests=tests, solution=solution).status == "success"


def test_the_class_that_runs_the_tests_is_never_given(grade):
    solution = larger("int LargerChecks = Math.max(a, b); return LargerChecks;")
    assert grade(solution=solution).status == "success"
    assert grade(larger("return LargerChecks.passed;"), solution=solution).reason == "compile_error"


def test_spare_copies_of_an_answer_or_of_the_tests_are_left_out(grade):
    extra = {
        "old.java": larger("return 0;"),
        "wrong/Larger.java": larger("return 1;"),
        "LargerChecks.java": CHECKS,
    }
    assert grade(extra=extra).status == "success"


def test_a_helper_may_have_the_package_line_of_the_tests(grade):
    tests = "package week3;\n" + harness(f"if (Larger.of(9, 2) == Nine.N) {PRINT_ONE_PASS}")
    extra = {"Nine.java": "package week3;\nclass Nine { static int N = 9; }"}
    assert grade(tests=tests, extra=extra).status == "success"
