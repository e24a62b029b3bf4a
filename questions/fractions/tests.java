import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class FractionTest {
    @Test
    void reducesToLowestTerms() {
        assertEquals("3/4", new Fraction(6, 8).toString());
    }

    @Test
    void theSignGoesInFront() {
        assertEquals("-2/3", new Fraction(4, -6).toString());
    }

    @Test
    void wholeNumbersHaveNoSlash() {
        assertEquals("2", new Fraction(6, 3).toString());
    }

    @Test
    void adds() {
        assertEquals("1/2", new Fraction(1, 6).plus(new Fraction(1, 3)).toString());
    }

    @Test
    void multiplies() {
        assertEquals("3/10", new Fraction(2, 5).times(new Fraction(3, 4)).toString());
    }

    @Test
    void refusesADenominatorOfZero() {
        assertThrows(IllegalArgumentException.class, () -> new Fraction(1, 0));
    }

    @Test
    @Tag("points:2")
    void equalValuesAreEqual() {
        Fraction half = new Fraction(1, 2);
        assertTrue(half.equals(new Fraction(2, 4)), "1/2 should equal 2/4");
        assertFalse(half.equals(new Fraction(1, 3)), "1/2 should not equal 1/3");
        assertFalse(half.equals(new Fraction(3, 2)), "1/2 should not equal 3/2");
    }

    @Test
    @Tag("hidden")
    void zeroAndNegatives() {
        assertEquals("0", new Fraction(0, -5).toString());
        assertEquals("1/2", new Fraction(-3, -6).toString());
        assertEquals("-1/2", new Fraction(-3, 6).toString());
    }

    @Test
    @Tag("hidden")
    void operandsDoNotChange() {
        Fraction third = new Fraction(1, 3);
        assertEquals("2/9", third.plus(third).times(third).toString());
        assertEquals("1/3", third.toString());
    }

    @Test
    @Tag("hidden")
    @Tag("points:2")
    void keepsTheContractOfEquals() {
        assertEquals(new Fraction(1, 2).hashCode(), new Fraction(-2, -4).hashCode());
        assertFalse(new Fraction(1, 2).equals(null));
        assertFalse(new Fraction(1, 2).equals("1/2"));
    }
}
