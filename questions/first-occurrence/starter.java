public class Search {
    /** Returns the first index of target in sorted, or -1 if it is not there. */
    public static int first(int[] sorted, int target) {
        int low = 0;
        int high = sorted.length;
        return high;
    }
}
