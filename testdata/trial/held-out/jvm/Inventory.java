import java.util.Random;
import java.util.TreeMap;

/** A sorted inventory of steady size is searched and restocked. Planted when the heap is barely larger than it. */
public class Inventory {
    static String describe(int item, int stock) {
        return ("item " + item + " has " + stock + " in stock; ").repeat(8);
    }

    public static void main(String[] args) {
        int items = 200_000;
        TreeMap<Integer, String> shelves = new TreeMap<>();
        for (int item = 0; item < items; item++) {
            shelves.put(item, describe(item, 100));
        }
        Random random = new Random(1);
        for (int search = 0; search < 60_000; search++) {
            int first = random.nextInt(items);
            Work.sink = String.join("\n", shelves.subMap(first, first + 20).values()).toCharArray();
            if (search % 2 == 0) {
                shelves.put(first, describe(first, 100 + random.nextInt(900)));
            }
        }
    }
}
