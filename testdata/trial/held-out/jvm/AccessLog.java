import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** Planted: lines of a log are grouped in chunks, and a chunk takes much of a very small young generation. */
public class AccessLog {
    public static void main(String[] args) {
        for (int chunk = 0; chunk < 500; chunk++) {
            List<String[]> lines = new ArrayList<>();
            for (int i = 0; i < 9000; i++) {
                lines.add(("GET /page/" + i % 97 + " 200 " + (chunk + i)).split(" "));
            }
            Work.sink = lines.stream().collect(Collectors.groupingBy(line -> line[1], Collectors.counting()));
        }
    }
}
