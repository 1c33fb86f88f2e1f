import java.util.ArrayList;
import java.util.List;

/** Planted: under steady load, each request registers a listener that is never removed. */
public class Listeners {
    public static void main(String[] args) throws Exception {
        List<Object> listeners = new ArrayList<>();
        for (int request = 0; request < 2000; request++) {
            Work.garbage(600);
            for (int i = 0; i < 25; i++) {
                listeners.add(new byte[4000]);
            }
            Thread.sleep(1);
        }
        System.out.println(listeners.size());
    }
}
