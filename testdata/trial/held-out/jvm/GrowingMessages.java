import java.util.ArrayList;
import java.util.List;

/** Planted: each wave of messages is larger than the holes that the last one left in the old generation. */
public class GrowingMessages {
    public static void main(String[] args) throws Exception {
        List<Object> unanswered = new ArrayList<>();
        unanswered.add(Work.table(12_000, 100));
        for (int size : new int[] {100, 3000, 90_000}) {
            List<Object> wave = new ArrayList<>();
            while (wave.size() < 95_000_000 / (size + 20)) {
                wave.add(new byte[size]);
                if (wave.size() % (100_000 / size) == 0) {
                    Thread.sleep(1);
                }
            }
            Work.garbage(40_000);
            for (int i = 0; i < wave.size(); i += 12) {
                unanswered.add(wave.get(i));
            }
            wave.clear();
            Work.awaitSweep(0.4);
        }
        Work.sink = unanswered;
    }
}
