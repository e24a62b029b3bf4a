import java.util.ArrayList;
import java.util.List;

public class VowelsTest {
    static int passed = 0;
    static final List<String> failures = new ArrayList<>();

    static void check(String text, int expected) {
        int actual = Vowels.count(text);
        if (actual == expected) {
            passed++;
        } else {
            failures.add(String.format(
                "{\"test\": \"count(\\\"%s\\\")\", \"message\": \"expected %d got %d\"}", text, expected, actual));
        }
    }

    public static void main(String[] args) {
        check("banana", 3);
        check("rhythm", 0);
        check("Apple", 2);
        check("", 0);
        check("aeiou AEIOU", 10);
        check("Is it 5 o'clock yet?", 5);

        System.out.printf("{\"passed\": %d, \"failed\": %d, \"failures\": [%s]}%n",
            passed, failures.size(), String.join(", ", failures));
        System.exit(failures.isEmpty() ? 0 : 1);
    }
}
