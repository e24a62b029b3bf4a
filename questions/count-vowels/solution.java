public class Vowels {
    public static int count(String text) {
        int vowels = 0;
        for (char letter : text.toCharArray()) {
            if ("aeiouAEIOU".indexOf(letter) >= 0) {
                vowels++;
            }
        }
        return vowels;
    }
}
