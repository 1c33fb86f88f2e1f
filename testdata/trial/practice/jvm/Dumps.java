import java.lang.management.ManagementFactory;
import java.util.concurrent.CountDownLatch;

/** Planted: a monitor dumps the stacks of hundreds of deep threads. */
public class Dumps {
    static final CountDownLatch ready = new CountDownLatch(800);

    static void descend(int depth) throws InterruptedException {
        if (depth > 0) {
            descend(depth - 1);
            return;
        }
        ready.countDown();
        Thread.sleep(600_000);
    }

    public static void main(String[] args) throws Exception {
        for (int i = 0; i < 800; i++) {
            Work.start(i, thread -> descend(900));
        }
        ready.await();
        for (int round = 0; round < 3; round++) {
            Work.garbage(50_000);
            Thread.sleep(300);
            Work.result = ManagementFactory.getThreadMXBean().dumpAllThreads(true, false).length;
        }
    }
}
