/** Planted: many counted loops of medium length, with their polls turned off. An idle head comes first. */
public class Frames {
    static double shade(int pixels, double light) {
        for (int i = 0; i < pixels; i++) {
            light = Math.sqrt(light + i);
        }
        return light;
    }

    public static void main(String[] args) throws Exception {
        for (int i = 0; i < 20_000; i++) {
            Work.result = (long) shade(200, i);
        }
        Thread.sleep(1200);
        Work.start(0, thread -> {
            for (int packet = 0; packet < 100_000; packet++) {
                Work.garbage(500);
                Thread.sleep(1);
            }
        });
        for (int frame = 0; frame < 8; frame++) {
            Work.result = (long) shade(25_000_000, frame);
        }
    }
}
