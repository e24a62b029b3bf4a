import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.stream.Collectors;
import org.junit.jupiter.api.DisplayName;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class PyramidTest {
    static String printedBy(int height) {
        PrintStream console = System.out;
        ByteArrayOutputStream printed = new ByteArrayOutputStream();
        System.setOut(new PrintStream(printed, true));
        try {
            Pyramid.print(height);
        } finally {
            System.setOut(console);
        }
        return printed.toString().lines().map(String::stripTrailing).collect(Collectors.joining("\n"));
    }

    @Test
    @DisplayName("One row")
    void oneRow() {
        assertEquals("*", printedBy(1));
    }

    @Test
    @DisplayName("Two rows")
    void twoRows() {
        assertEquals(" *\n***", printedBy(2));
    }

    @Test
    @DisplayName("Three rows")
    void threeRows() {
        assertEquals("  *\n ***\n*****", printedBy(3));
    }

    @Test
    @DisplayName("A height of 0 prints nothing")
    void noRows() {
        assertEquals("", printedBy(0));
    }

    @Test
    @Tag("hidden")
    @Tag("points:2")
    void sixRows() {
        assertEquals("     *\n    ***\n   *****\n  *******\n *********\n***********", printedBy(6));
    }
}
