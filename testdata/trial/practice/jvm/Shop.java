/** Healthy: an ordinary service with a small, steady live set. */
public class Shop {
    public static void main(String[] args) throws Exception {
        Object[] stock = Work.table(300, 100);
        for (int request = 0; request < 1200; request++) {
            Work.garbage(400);
            Work.crunch(4);
            Thread.sleep(1);
        }
        Work.sink = stock;
    }
}
