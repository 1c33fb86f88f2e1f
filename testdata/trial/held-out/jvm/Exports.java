import java.util.Random;

/** Planted: sessions expire in a scattered order, and then two threads keep exports that fit in none of the gaps. */
public class Exports {
    public static void main(String[] args) throws Exception {
        Object[] users = Work.table(12_000, 100);
        Object[] sessions = new Object[140_000];
        for (int i = 0; i < sessions.length; i++) {
            sessions[i] = new long[250];
            if (i % 60 == 0) {
                Thread.sleep(1);
            }
        }
        Work.garbage(100_000);
        Random random = new Random(1);
        for (int i = 0; i < sessions.length; i++) {
            sessions[i] = random.nextInt(5) < 2 ? sessions[i] : null;
        }
        Work.awaitSweep(0.5);
        Object[] exports = new Object[60];
        Work.together(2, thread -> {
            for (int i = thread; i < exports.length; i += 2) {
                exports[i] = new byte[1_000_000];
                Work.garbage(6000);
                Thread.sleep(20);
            }
        });
        Thread.sleep(1000);
        Work.sink = new Object[] {users, sessions, exports};
    }
}
