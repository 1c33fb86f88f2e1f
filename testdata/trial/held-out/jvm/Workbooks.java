import java.util.Random;

/** Planted: four threads read workbooks of uneven size, and the reader calls System.gc() when it closes a large one. */
public class Workbooks {
    public static void main(String[] args) throws Exception {
        Object[] styles = Work.table(8000, 100);
        Work.together(4, thread -> {
            Random random = new Random(thread);
            for (int workbook = 0; workbook < 40; workbook++) {
                int sheets = 1 + random.nextInt(20);
                for (int sheet = 0; sheet < sheets; sheet++) {
                    Work.garbage(800);
                    Work.crunch(3);
                }
                if (sheets > 16) {
                    System.gc();
                }
                Thread.sleep(70);
            }
        });
        Work.sink = styles;
    }
}
