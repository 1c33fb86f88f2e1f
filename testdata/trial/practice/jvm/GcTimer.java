/** Planted: a timer calls System.gc() now and then in a quiet service with a large live set. */
public class GcTimer {
    public static void main(String[] args) throws Exception {
        Object[] accounts = Work.table(40_000, 100);
        Work.together(3, thread -> {
            for (int tick = 1; tick <= 400; tick++) {
                Work.garbage(100);
                Thread.sleep(4);
                if (thread == 0 && tick % 100 == 0) {
                    Runtime.getRuntime().gc();
                }
            }
        });
        Work.sink = accounts;
    }
}
