public class Vowels {
    /** Returns the number of vowels in text. */
    public static int count(String text) {
        return -1;
    }
}
