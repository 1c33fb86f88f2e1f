import java.util.ArrayList;
import java.util.List;

/** Planted: plugins load and stay, and each rise of a low metaspace threshold costs a Full GC. */
public class Plugins {
    public static void main(String[] args) throws Exception {
        Object[] container = Work.table(20_000, 100);
        List<Class<?>> plugins = new ArrayList<>();
        for (int plugin = 0; plugin < 6000; plugin++) {
            plugins.add(Work.Script.compile());
        }
        Work.crunch(3000);
        Work.sink = new Object[] {container, plugins};
    }
}
