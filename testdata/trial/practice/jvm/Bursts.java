/** Planted: bursts of requests, with idle time between them, in a heap that starts tiny or has a tiny eden. */
public class Bursts {
    public static void main(String[] args) throws Exception {
        Object[] state = Work.table(6000, 100);
        Object[] recent = new Object[400];
        for (int burst = 0; burst < 3; burst++) {
            Thread.sleep(1200);
            for (int request = 0; request < 150_000; request++) {
                recent[request % recent.length] = Work.chain(120);
            }
        }
        Work.sink = new Object[] {state, recent};
    }
}
