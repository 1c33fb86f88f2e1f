import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Planted: a consumer keeps each delivery in case it is sent again. With -Dforget=true it keeps the last few. */
public class Deliveries {
    static final Map<Integer, int[]> DELIVERED = new ConcurrentHashMap<>();

    static void unpack() {
        for (int part = 0; part < 10; part++) {
            Work.sink = new char[1000];
        }
    }

    static void rememberDelivery(int id) {
        DELIVERED.put(id, new int[600]);
        if (Boolean.getBoolean("forget")) {
            DELIVERED.remove(id - 500);
        }
    }

    public static void main(String[] args) throws Exception {
        for (int id = 0; id < 50_000; id++) {
            unpack();
            rememberDelivery(id);
            if (id % 100 == 0) {
                Thread.sleep(6);
            }
        }
    }
}
