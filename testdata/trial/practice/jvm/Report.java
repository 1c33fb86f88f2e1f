import java.util.ArrayList;
import java.util.List;

/** Healthy: a batch job builds its result in a roomy heap, and exits. */
public class Report {
    public static void main(String[] args) throws Exception {
        List<Object> rows = new ArrayList<>();
        for (int row = 0; row < 1200; row++) {
            Work.garbage(300);
            Work.crunch(10);
            rows.add(new byte[20_000]);
            Thread.sleep(1);
        }
        System.out.println(rows.size());
    }
}
