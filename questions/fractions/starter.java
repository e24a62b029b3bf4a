public class Fraction {
    private final long numerator;
    private final long denominator;

    public Fraction(long numerator, long denominator) {
        this.numerator = numerator;
        this.denominator = denominator;
    }

    public Fraction plus(Fraction other) {
        return this;
    }

    public Fraction times(Fraction other) {
        return this;
    }

    @Override
    public String toString() {
        return numerator + "/" + denominator;
    }

    // Add equals and hashCode.
}
