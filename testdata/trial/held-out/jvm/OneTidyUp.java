import java.lang.management.ManagementFactory;

/** Healthy: one short System.gc() after start-up, a few classes and one small thread dump, all of them harmless. */
public class OneTidyUp {
    public static void main(String[] args) throws Exception {
        for (int plugin = 0; plugin < 100; plugin++) {
            Work.sink = Work.Script.compile();
        }
        System.gc();
        for (int request = 0; request < 1500; request++) {
            Work.garbage(300);
            Work.crunch(4);
            Thread.sleep(1);
        }
        Work.result = ManagementFactory.getThreadMXBean().dumpAllThreads(false, false).length;
    }
}
