import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.util.concurrent.locks.LockSupport;

/** Allocates, or dumps many threads, and prints the JVM's own count of what it allocated. */
public class Suffer {
    static final Object[] kept = new Object[40_000];

    public static void main(String[] args) throws Exception {
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        if (args[0].equals("dump")) {
            for (int i = 0; i < 500; i++) {
                Thread thread = new Thread(() -> descend(200));
                thread.setDaemon(true);
                thread.start();
            }
            threads.dumpAllThreads(true, true);
        }
        for (int i = Integer.parseInt(args[1]); i > 0; i--) {
            kept[i % 8 == 0 ? i / 8 % kept.length : 0] = new byte[500];
        }
        System.gc(); // so that the log accounts for all of it
        System.out.println("Allocated bytes: " + threads.getThreadAllocatedBytes(Thread.currentThread().getId()));
    }

    static void descend(int depth) {
        while (depth == 0) {
            LockSupport.park();
        }
        descend(depth - 1);
    }
}
