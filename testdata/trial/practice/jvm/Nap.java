/** Planted: a leak between an idle head and a long idle tail. */
public class Nap {
    public static void main(String[] args) throws Exception {
        Thread.sleep(1500);
        java.util.List<Object> sessions = new java.util.ArrayList<>();
        for (int request = 0; request < 1500; request++) {
            Work.garbage(700);
            for (int i = 0; i < 16; i++) {
                sessions.add(new byte[4000]);
            }
            Thread.sleep(request % 2);
        }
        Thread.sleep(4000);
        Work.sink = sessions;
    }
}
