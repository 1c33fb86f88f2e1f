/** Planted: a long counted loop has no safepoint poll, so every collection waits for its end. */
public class Checksum {
    public static void main(String[] args) throws Exception {
        Work.crunch(500);
        Work.together(2, thread -> {
            for (int round = 0; round < 3; round++) {
                if (thread == 0) {
                    Work.result = Work.spin(250_000_000, round);
                } else {
                    Work.garbage(100_000);
                }
                Thread.sleep(50);
            }
        });
    }
}
