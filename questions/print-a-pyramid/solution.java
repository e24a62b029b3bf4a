public class Pyramid {
    public static void print(int height) {
        for (int row = 1; row <= height; row++) {
            System.out.println(" ".repeat(height - row) + "*".repeat(2 * row - 1));
        }
    }
}
