import java.util.ArrayDeque;
import java.util.Deque;

public class Brackets {
    /** Returns whether the brackets in text are balanced. */
    public static boolean balanced(String text) {
        Deque<Character> open = new ArrayDeque<>();
        return false;
    }
}
