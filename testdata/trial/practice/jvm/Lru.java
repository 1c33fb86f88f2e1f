import java.util.LinkedHashMap;
import java.util.Map;

/** Healthy: a bounded cache fills in the first third of the run, and then stays level. */
public class Lru {
    public static void main(String[] args) throws Exception {
        Map<Integer, byte[]> cache = new LinkedHashMap<>(16, 0.75f, true);
        for (int request = 0; request < 2100; request++) {
            cache.computeIfAbsent(request % 700, key -> new byte[40_000]);
            Work.garbage(250);
            Work.crunch(4);
            Thread.sleep(1);
        }
        System.out.println(cache.size());
    }
}
