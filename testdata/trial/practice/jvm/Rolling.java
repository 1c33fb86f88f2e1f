/** Planted: marking is told to start when the old generation is almost full, though most of it is garbage. */
public class Rolling {
    public static void main(String[] args) throws Exception {
        Object[] index = Work.table(18_000, 100);
        Object[] recent = new Object[3000];
        for (int event = 0; event < 70_000; event++) {
            recent[event % recent.length] = new byte[8000];
            if (event % 30 == 0) {
                Thread.sleep(1);
            }
        }
        Work.sink = new Object[] {index, recent};
    }
}
