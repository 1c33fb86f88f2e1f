import java.nio.ByteBuffer;

/** Planted: a library calls System.gc() each time that it closes a direct buffer. An idle tail follows. */
public class DirectBuffers {
    public static void main(String[] args) throws Exception {
        Object[] routes = Work.table(1500, 100);
        for (int transfer = 0; transfer < 90; transfer++) {
            ByteBuffer.allocateDirect(1 << 20).putLong(transfer);
            Work.garbage(1500);
            Work.crunch(40);
            System.gc();
        }
        Thread.sleep(2000);
        Work.sink = routes;
    }
}
