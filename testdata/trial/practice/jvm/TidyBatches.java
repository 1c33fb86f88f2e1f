/** Planted: System.gc() after each batch. */
public class TidyBatches {
    public static void main(String[] args) {
        Object[] prices = Work.table(6000, 100);
        for (int batch = 0; batch < 25; batch++) {
            Work.garbage(8000);
            Work.crunch(120);
            System.gc();
        }
        Work.sink = prices;
    }
}
