import java.util.Map;
import java.util.Random;
import java.util.concurrent.ConcurrentHashMap;

/** Healthy: random keys fill a memo table ever more slowly, up to its bound. */
public class Memo {
    public static void main(String[] args) throws Exception {
        Map<Integer, double[]> memo = new ConcurrentHashMap<>();
        Work.together(3, thread -> {
            Random random = new Random(thread);
            for (int call = 0; call < 800; call++) {
                memo.computeIfAbsent(random.nextInt(400), key -> new double[12_000]);
                Work.garbage(250);
                Work.crunch(3);
                Thread.sleep(3);
            }
        });
        System.out.println(memo.size());
    }
}
