import java.lang.management.ManagementFactory;
import javax.management.ObjectName;

/** Planted: a monitor asks again and again for a histogram of all objects, dead ones too. */
public class Histograms {
    public static void main(String[] args) throws Exception {
        for (int i = 0; i < 50_000_000; i++) {
            Work.sink = new Object();
        }
        ObjectName commands = new ObjectName("com.sun.management:type=DiagnosticCommand");
        Object[] options = {new String[] {"-all"}};
        String[] types = {String[].class.getName()};
        for (int round = 0; round < 4; round++) {
            Work.crunch(800);
            Thread.sleep(200);
            Work.sink = ManagementFactory.getPlatformMBeanServer().invoke(commands, "gcClassHistogram", options, types);
        }
    }
}
