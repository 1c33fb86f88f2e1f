/** Planted: the program allocates faster than a concurrent collector frees, beside a live set that fills half the heap. */
public class Flood {
    public static void main(String[] args) {
        Object[] catalogue = Work.table(15_000, 100);
        for (int update = 0; update < 120_000; update++) {
            catalogue[(int) (update * 7919L % catalogue.length)] = Work.chain(100);
            Work.garbage(25);
        }
        Work.sink = catalogue;
    }
}
