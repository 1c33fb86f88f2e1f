import java.util.HashSet;
import java.util.Set;

/** Planted: a dictionary is larger than the old generation, and each word makes many short-lived guesses. */
public class Spelling {
    static String word(long number) {
        return Long.toString(number * 2_654_435_761L, 36).repeat(12);
    }

    public static void main(String[] args) {
        Set<String> dictionary = new HashSet<>();
        for (int i = 1; i <= 250_000; i++) {
            dictionary.add(word(i));
        }
        for (int i = 1; i <= 18_000; i++) {
            String typed = word(i * 7L);
            Work.sink = typed;
            for (int cut = 0; cut < typed.length(); cut++) {
                if (dictionary.contains(typed.substring(0, cut) + typed.substring(cut + 1))) {
                    Work.result++;
                }
            }
        }
    }
}
