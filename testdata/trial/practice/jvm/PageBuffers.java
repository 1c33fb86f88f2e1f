import java.util.Random;

/** Planted: three threads replace pages in a buffer pool of steady size that leaves the heap no room. */
public class PageBuffers {
    public static void main(String[] args) throws Exception {
        Object[] pool = new Object[28_000];
        for (int i = 0; i < pool.length; i++) {
            pool[i] = new byte[4080];
        }
        Work.together(3, thread -> {
            Random random = new Random(thread);
            for (int read = 0; read < 25_000; read++) {
                pool[random.nextInt(pool.length)] = new byte[4080];
                Work.garbage(2);
            }
        });
    }
}
