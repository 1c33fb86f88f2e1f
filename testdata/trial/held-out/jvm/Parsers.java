import java.util.HashMap;
import java.util.Map;

/** Planted: between an idle head and tail, four parsers run in a young generation that is capped far too low. */
public class Parsers {
    public static void main(String[] args) throws Exception {
        Thread.sleep(1500);
        Work.together(4, thread -> {
            for (int document = 0; document < 1200; document++) {
                Map<Integer, int[]> fields = new HashMap<>();
                for (int i = 0; i < 4000; i++) {
                    fields.put(i, new int[16]);
                }
                Work.result = fields.size();
            }
        });
        Thread.sleep(1500);
    }
}
