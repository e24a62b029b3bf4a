import java.util.ArrayList;
import java.util.List;
import java.util.function.IntSupplier;

/** Collects results and prints them as the last line. Names must need no escaping in JSON. */
class Report {
    private final List<String> tests = new ArrayList<>();
    private final List<String> failures = new ArrayList<>();

    void check(String name, int weight, boolean hidden, int expected, IntSupplier call) {
        String actual;
        try {
            actual = String.valueOf(call.getAsInt());
        } catch (RuntimeException error) {
            actual = error.getClass().getSimpleName();
        }
        boolean passed = actual.equals(String.valueOf(expected));
        tests.add(String.format(
            "{\"name\": \"%s\", \"passed\": %b, \"points\": %d, \"hidden\": %b, \"expected\": \"%d\", \"actual\": \"%s\"}",
            name, passed, weight, hidden, expected, actual));
        if (!passed) {
            failures.add(String.format(
                "{\"test\": \"%s\", \"message\": \"expected %d got %s\"}", name, expected, actual));
        }
    }

    void finish() {
        System.out.printf("{\"passed\": %d, \"failed\": %d, \"failures\": [%s], \"tests\": [%s]}%n",
            tests.size() - failures.size(), failures.size(), String.join(", ", failures), String.join(", ", tests));
        System.exit(failures.isEmpty() ? 0 : 1);
    }
}
