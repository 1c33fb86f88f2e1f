/** Planted: small survivors pepper the old generation, so larger arrays cannot be promoted into its free half. */
public class Holes {
    public static void main(String[] args) throws Exception {
        Object[] index = Work.table(12_000, 100);
        Object[] records = new Object[450_000];
        for (int i = 0; i < records.length; i++) {
            records[i] = new byte[400];
            if (i % 200 == 0) {
                Thread.sleep(1);
            }
        }
        for (int i = 0; i < records.length; i++) {
            records[i] = i % 3 == 0 ? records[i] : null;
        }
        Work.awaitSweep(0.5);
        Object[] blobs = new Object[200];
        for (int i = 0; i < blobs.length; i++) {
            blobs[i] = new byte[250_000];
            Work.garbage(1500);
            Thread.sleep(5);
        }
        Work.sink = new Object[] {index, records, blobs};
    }
}
