import java.util.Arrays;
import java.util.stream.IntStream;

public class SearchTest {
    static final Report report = new Report();

    static void visible(int[] sorted, int target, int expected) {
        String name = "first(" + Arrays.toString(sorted) + ", " + target + ")";
        report.check(name, 1, false, expected, () -> Search.first(sorted, target));
    }

    static void hidden(String name, int[] sorted, int target, int expected) {
        report.check(name, 2, true, expected, () -> Search.first(sorted, target));
    }

    public static void main(String[] args) {
        int[] marks = {2, 5, 5, 5, 9};
        visible(marks, 5, 1);
        visible(marks, 2, 0);
        visible(marks, 9, 4);
        visible(marks, 7, -1);
        visible(new int[] {}, 1, -1);

        hidden("above every element", marks, 10, -1);
        hidden("below every element", marks, 1, -1);
        hidden("all equal", new int[] {4, 4, 4, 4}, 4, 0);
        hidden("extreme values", new int[] {Integer.MIN_VALUE, -1, Integer.MAX_VALUE}, Integer.MAX_VALUE, 2);
        hidden("a long array", IntStream.range(0, 20_000).map(i -> i / 7).toArray(), 2_000, 14_000);
        report.finish();
    }
}
