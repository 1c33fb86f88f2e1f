import java.util.Random;

/** A server whose live set, garbage and survival are set by properties, to try forecasts on many kinds of work. */
public class Varied {
    static final int LIVE_MIB = Integer.getInteger("live", 8);
    static final int REQUESTS = Integer.getInteger("requests", 20_000);
    static final int GARBAGE_KIB = Integer.getInteger("garbage", 10);
    /** How many recent requests are kept. */
    static final int WINDOW = Integer.getInteger("window", 1);
    /** The percentage of requests that replace a piece of the live set. */
    static final int UPDATES = Integer.getInteger("updates", 0);
    /** After how many requests it sleeps for a millisecond. */
    static final int REST = Integer.getInteger("rest", Integer.MAX_VALUE);
    /** The milliseconds between two calls of System.gc() by another thread. */
    static final int TIMER = Integer.getInteger("timer", 0);

    public static void main(String[] args) throws Exception {
        Object[] table = Work.table(LIVE_MIB * 327, 100);
        if (TIMER > 0) {
            Work.start(0, thread -> {
                while (true) {
                    Thread.sleep(TIMER);
                    System.gc();
                }
            });
        }
        Object[] recent = new Object[WINDOW];
        Random random = new Random(1);
        for (int request = 1; request <= REQUESTS; request++) {
            recent[request % WINDOW] = Work.chain(100);
            if (random.nextInt(100) < UPDATES) {
                table[random.nextInt(table.length)] = Work.chain(100);
            }
            Work.garbage(GARBAGE_KIB);
            if (request % REST == 0) {
                Thread.sleep(1);
            }
        }
        Work.sink = new Object[] {table, recent};
    }
}
