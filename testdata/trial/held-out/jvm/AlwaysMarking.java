/** Planted: a steady live set lies above the marking threshold, so cycles run back to back and free nothing. */
public class AlwaysMarking {
    public static void main(String[] args) throws Exception {
        Object[] dictionary = new Object[60_000];
        for (int i = 0; i < dictionary.length; i++) {
            dictionary[i] = new byte[2000];
        }
        for (int query = 0; query < 3000; query++) {
            Work.garbage(200);
            Thread.sleep(1);
        }
        Work.sink = dictionary;
    }
}
