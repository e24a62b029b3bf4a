import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class BracketsTest {
    // Each test has one text of each kind, so that a constant answer earns nothing.
    static void tellsApart(String balanced, String unbalanced) {
        assertEquals(true, Brackets.balanced(balanced), "balanced(\"" + balanced + "\")");
        assertEquals(false, Brackets.balanced(unbalanced), "balanced(\"" + unbalanced + "\")");
    }

    @Test
    void kindsMustMatch() {
        tellsApart("()[]{}", "(]");
    }

    @Test
    void orderMatters() {
        tellsApart("([])", "([)]");
    }

    @Test
    void everyBracketMustClose() {
        tellsApart("(())", "(()");
    }

    @Test
    void otherCharactersAreIgnored() {
        tellsApart("f(a[0], {b})", "f(a[0], {b)");
    }

    @Test
    @Tag("hidden")
    @Tag("points:2")
    void closingWithNothingOpen() {
        tellsApart("", ")(");
        tellsApart("a < b", "{}}");
    }

    @Test
    @Tag("hidden")
    void deepNesting() {
        String opening = "([{".repeat(200);
        tellsApart(opening + "}])".repeat(200), opening + "}])".repeat(199) + "})]");
    }
}
