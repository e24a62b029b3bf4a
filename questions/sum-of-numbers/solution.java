import java.util.Scanner;

public class Main {
    public static void main(String[] args) {
        Scanner in = new Scanner(System.in);
        int sum = 0;
        for (int left = in.nextInt(); left > 0; left--) {
            sum += in.nextInt();
        }
        System.out.println(sum);
    }
}
