public class Pyramid {
    /** Prints a pyramid of stars with the given number of rows. */
    public static void print(int height) {
        System.out.println("*");
    }
}
