import java.util.HashMap;
import java.util.Map;

/** Planted: a cache's keys lack equals, so under steady load it grows without end. */
public class BrokenKeys {
    public static void main(String[] args) throws Exception {
        Map<Object, long[]> cache = new HashMap<>();
        for (int lookup = 0; lookup < 15_000; lookup++) {
            cache.computeIfAbsent(new StringBuilder("user").append(lookup % 50), key -> new long[2000]);
            Work.garbage(120);
            if (lookup % 5 == 0) {
                Thread.sleep(1);
            }
        }
        System.out.println(cache.size());
    }
}
