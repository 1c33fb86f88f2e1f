import com.sun.management.HotSpotDiagnosticMXBean;
import java.io.File;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;

/** Planted: one heap dump in the middle of a steady run. */
public class Snapshot {
    static void serve() throws InterruptedException {
        for (int request = 0; request < 800; request++) {
            Work.garbage(300);
            Thread.sleep(1);
        }
    }

    public static void main(String[] args) throws Exception {
        serve();
        Object[] model = Work.table(6000, 100);
        File folder = Files.createTempDirectory("trial").toFile();
        File dump = new File(folder, "heap.hprof");
        for (int i = 0; i < 8_000_000; i++) {
            Work.sink = new int[0];
        }
        ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class).dumpHeap(dump.getPath(), false);
        dump.delete();
        folder.delete();
        serve();
        Work.sink = model;
    }
}
