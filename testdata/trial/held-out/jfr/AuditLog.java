import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;

/** Planted: a log is locked while a child process archives it. With -Dunlocked=true it is healthy. */
public class AuditLog {
    private StringBuilder lines = new StringBuilder();

    synchronized void append(int entry) {
        lines.append(entry).append('\n');
    }

    synchronized void swap() {
        lines = new StringBuilder();
    }

    static void archive() throws Exception {
        new ProcessBuilder("sleep", "0.35").start().waitFor();
    }

    Void rotate() throws Exception {
        for (int file = 0; file < 4; file++) {
            Thread.sleep(300);
            if (Boolean.getBoolean("unlocked")) {
                swap();
                archive();
                continue;
            }
            synchronized (this) {
                swap();
                archive();
            }
        }
        return null;
    }

    public static void main(String[] args) throws Exception {
        AuditLog log = new AuditLog();
        ExecutorService rotator = Executors.newSingleThreadExecutor(job -> new Thread(job, "log-rotator"));
        rotator.submit(log::rotate);
        Work.together(5, clerk -> {
            for (int entry = 0; entry < 300; entry++) {
                Work.crunch(2);
                log.append(entry);
                Thread.sleep(6);
            }
        });
        rotator.shutdown();
        rotator.awaitTermination(1, TimeUnit.MINUTES);
    }
}
