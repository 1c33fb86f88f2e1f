import java.util.ArrayDeque;

/** Planted: orders die soon after promotion, and the concurrent cycle begins too late to free them in time. */
public class Orders {
    public static void main(String[] args) throws Exception {
        Object[] customers = Work.table(25_000, 100);
        Work.together(2, thread -> {
            ArrayDeque<Object> open = new ArrayDeque<>();
            for (int order = 0; order < 1500; order++) {
                open.add(new byte[200_000]);
                if (open.size() > 50) {
                    open.remove();
                }
                Thread.sleep(2);
            }
        });
        Work.sink = customers;
    }
}
