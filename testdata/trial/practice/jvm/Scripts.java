/** Planted: throwaway classes fill a small metaspace again and again, in a heap that is nearly empty. */
public class Scripts {
    public static void main(String[] args) throws Exception {
        Object[] state = Work.table(5000, 100);
        for (int script = 0; script < 9000; script++) {
            Work.sink = Work.Script.compile();
        }
        Work.sink = state;
    }
}
