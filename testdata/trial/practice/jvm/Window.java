/** Planted: eden is tiny in a large heap, and each collection copies the window of recent requests. */
public class Window {
    public static void main(String[] args) {
        Object[] recent = new Object[100];
        for (int request = 0; request < 900_000; request++) {
            recent[request % recent.length] = Work.chain(120);
        }
        Work.sink = recent;
    }
}
