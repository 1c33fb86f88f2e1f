import java.util.PriorityQueue;
import java.util.Random;
import java.util.TreeMap;

/** Planted: tickets expire after they have been promoted, and marking begins too late to free them. */
public class Tickets {
    record Ticket(int expiry, String user, byte[] claims) {}

    public static void main(String[] args) throws Exception {
        TreeMap<Integer, String> users = new TreeMap<>();
        for (int id = 0; id < 400_000; id++) {
            users.put(id, "user-" + id);
        }
        PriorityQueue<Ticket> valid = new PriorityQueue<>((a, b) -> a.expiry - b.expiry);
        Random random = new Random(3);
        for (int now = 0; now < 90_000; now++) {
            valid.add(new Ticket(now + 1500 + random.nextInt(500), users.get(now), new byte[12_000]));
            while (valid.peek().expiry < now) {
                valid.remove();
            }
            if (now % 25 == 0) {
                Thread.sleep(1);
            }
        }
        Work.sink = users;
    }
}
