import java.util.ArrayDeque;
import java.util.Deque;

public class Brackets {
    private static final String OPENING = "([{";
    private static final String CLOSING = ")]}";

    public static boolean balanced(String text) {
        Deque<Character> awaited = new ArrayDeque<>();
        for (char character : text.toCharArray()) {
            int kind = OPENING.indexOf(character);
            if (kind >= 0) {
                awaited.push(CLOSING.charAt(kind));
            } else if (CLOSING.indexOf(character) >= 0 && (awaited.isEmpty() || awaited.pop() != character)) {
                return false;
            }
        }
        return awaited.isEmpty();
    }
}
