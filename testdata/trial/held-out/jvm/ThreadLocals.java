import java.util.ArrayDeque;

/** Planted: pooled threads keep a history that nothing trims, beside rolling sessions. An idle tail follows. */
public class ThreadLocals {
    static final ThreadLocal<ArrayDeque<Object>> history = ThreadLocal.withInitial(ArrayDeque::new);

    public static void main(String[] args) throws Exception {
        Object[] kept = new Object[3];
        Work.together(3, thread -> {
            Object[] sessions = new Object[100];
            kept[thread] = history.get();
            for (int request = 0; request < 1200; request++) {
                Work.garbage(120);
                sessions[request % sessions.length] = new byte[100_000];
                history.get().add(new byte[26_000]);
                Thread.sleep(2);
            }
        });
        for (int tick = 0; tick < 8; tick++) {
            Thread.sleep(500);
            Work.garbage(4000);
        }
        Work.sink = kept;
    }
}
