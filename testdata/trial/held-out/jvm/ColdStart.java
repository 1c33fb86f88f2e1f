/** Planted: the heap starts tiny under a huge limit, so it is collected often while it has room to grow. */
public class ColdStart {
    public static void main(String[] args) {
        Object[] settings = Work.table(200, 300);
        for (int report = 0; report < 700; report++) {
            Work.sink = Work.table(200, 200);
        }
        Work.sink = settings;
    }
}
