import java.lang.management.ManagementFactory;
import java.lang.management.MemoryMXBean;
import java.util.HashMap;
import java.util.Map;

/** Planted: to report the memory in use after each file, an importer first has the heap collected. */
public class Importer {
    public static void main(String[] args) {
        Map<String, long[]> balances = new HashMap<>();
        for (int account = 0; account < 250_000; account++) {
            balances.put("account-" + account, new long[1]);
        }
        MemoryMXBean memory = ManagementFactory.getMemoryMXBean();
        for (int file = 0; file < 16; file++) {
            for (int row = 0; row < 200_000; row++) {
                String[] fields = ("account-" + row + ";" + file + ";EUR;transfer").split(";");
                balances.get(fields[0])[0] += Long.parseLong(fields[1]);
            }
            memory.gc();
            Work.result = memory.getHeapMemoryUsage().getUsed();
        }
    }
}
