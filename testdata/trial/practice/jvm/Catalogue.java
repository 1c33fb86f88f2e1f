/** Planted: a steady live set nearly fills the heap. */
public class Catalogue {
    public static void main(String[] args) {
        Object[] catalogue = Work.table(15_000, 100);
        for (int update = 0; update < 30_000; update++) {
            catalogue[(int) (update * 7919L % catalogue.length)] = Work.chain(100);
            Work.garbage(3);
        }
        Work.sink = catalogue;
    }
}
