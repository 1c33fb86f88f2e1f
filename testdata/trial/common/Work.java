import java.io.DataInputStream;
import java.io.InputStream;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryUsage;
import java.util.ArrayList;
import java.util.List;

/** What the trial's Java programs share. It runs on JDK 8 to 25. */
final class Work {
    static volatile Object sink;
    static volatile long result;

    static {
        // The trial relates the stops to this.
        Runtime.getRuntime().addShutdownHook(new Thread(
            () -> System.out.println("uptime: " + ManagementFactory.getRuntimeMXBean().getUptime() + " ms")));
    }

    interface Task {
        void run(int thread) throws Exception;
    }

    /** Work that allocates nothing and can be stopped at once. Ten units take about a millisecond. */
    static void crunch(int units) {
        for (int i = 0; i < units * 50; i++) {
            result = spin(1000, result);
        }
    }

    /** A counted loop. Under Serial and Parallel, its compiled code has no safepoint poll. */
    static long spin(int steps, long h) {
        for (int i = 0; i < steps; i++) {
            h = (h ^ (h >>> 7)) * 31 + i;
        }
        return h;
    }

    static void garbage(int kilobytes) {
        for (int i = 0; i < kilobytes; i++) {
            sink = new byte[1008];
        }
    }

    /** A chain of small objects, 32 bytes each, which costs a collector more than one array of that size. */
    static Object chain(int links) {
        Object[] head = null;
        for (int i = 0; i < links; i++) {
            head = new Object[] {head, null, null, null};
        }
        return head;
    }

    static Object[] table(int chains, int links) {
        Object[] table = new Object[chains];
        for (int i = 0; i < chains; i++) {
            table[i] = chain(links);
        }
        return table;
    }

    static void together(int count, Task task) throws InterruptedException {
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            threads.add(start(i, task));
        }
        for (Thread thread : threads) {
            thread.join();
        }
    }

    /** Starts a daemon thread. A failure in it ends the program. */
    static Thread start(int number, Task task) {
        Thread thread = new Thread(() -> {
            try {
                task.run(number);
            } catch (Throwable failure) {
                failure.printStackTrace();
                System.exit(1);
            }
        });
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    static double oldShare() {
        for (MemoryPoolMXBean pool : ManagementFactory.getMemoryPoolMXBeans()) {
            if (pool.getName().contains("Old")) {
                MemoryUsage usage = pool.getUsage();
                return (double) usage.getUsed() / usage.getCommitted();
            }
        }
        return 0;
    }

    /** Gives a concurrent collector up to five seconds to bring the old generation below a share of its size. */
    static void awaitSweep(double share) throws InterruptedException {
        for (int i = 0; i < 100 && oldShare() > share; i++) {
            Thread.sleep(50);
        }
        Thread.sleep(200);
    }

    /** Defines a copy of Work in a loader of its own, as a script engine does for each script. */
    static final class Script extends ClassLoader {
        private static byte[] code;

        static synchronized Class<?> compile() throws Exception {
            if (code == null) {
                try (InputStream in = Work.class.getResourceAsStream("Work.class")) {
                    code = new byte[in.available()];
                    new DataInputStream(in).readFully(code);
                }
            }
            return new Script().defineClass("Work", code, 0, code.length);
        }
    }
}
