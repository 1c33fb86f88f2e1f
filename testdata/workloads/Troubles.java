import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** Has one GC problem, or none. Usage: Troubles MODE STEPS */
public class Troubles {
    static final Random random = new Random(1);
    static volatile Object sink;

    public static void main(String[] args) throws InterruptedException {
        int steps = Integer.parseInt(args[1]);
        switch (args[0]) {
            case "calm": turnOver(steps, 4, 0, 10); break;
            case "cache": turnOver(steps, 24, 100, 20); break;
            case "busy": turnOver(steps, 24, 100, 0); break;
            case "tight": turnOver(steps, 54, 400, 2); break;
            case "queue": turnOver(steps, 8, 1800, 5); break;
            case "hoard": remember(steps, steps); break;
            case "bounded": remember(steps, steps / 8); break;
            case "warm": remember(steps, steps * 2 / 3); break;
            case "explicit": explicit(steps); break;
            case "humongous": humongous(steps); break;
            case "classes": classes(steps); break;
            case "list": survivors(steps, true); break;
            case "arrays": survivors(steps, false); break;
            case "loop": loop(steps); break;
            default: throw new IllegalArgumentException(args[0]);
        }
    }

    /** Keeps some megabytes alive. Each step allocates 2,000 blocks, of which some replace kept ones. */
    static void turnOver(int steps, int megabytes, int replaced, int rest) throws InterruptedException {
        byte[][] kept = new byte[megabytes * 1024][];
        for (int i = 0; i < kept.length; i++) kept[i] = new byte[1000];
        for (int step = 0; step < steps; step++) {
            for (int i = 0; i < 2000; i++) {
                byte[] block = new byte[1000];
                if (i < replaced) kept[random.nextInt(kept.length)] = block; else sink = block;
            }
            Thread.sleep(rest);
        }
        sink = kept;
    }

    /** Works on 10 MB, and at each step puts 160 KB in a cache of some slots. */
    static void remember(int steps, int slots) throws InterruptedException {
        byte[][] work = new byte[3000][];
        int[][][] cache = new int[slots][][];
        for (int step = 0; step < steps; step++) {
            for (int i = 0; i < 600; i++) work[random.nextInt(work.length)] = new byte[2000 + random.nextInt(3000)];
            cache[step % slots] = new int[40][1000];
            Thread.sleep(10);
        }
        sink = cache;
    }

    static void explicit(int steps) throws InterruptedException {
        for (int step = 0; step < steps; step++) {
            turnOver(10, 8, 0, 20);
            System.gc();
        }
    }

    static void humongous(int steps) throws InterruptedException {
        for (int step = 0; step < steps; step++) {
            sink = new Object[175_000];
            Thread.sleep(4);
        }
    }

    static void classes(int steps) throws InterruptedException {
        for (int step = 0; step < steps; step++) {
            ClassLoader loader = new ClassLoader() {};
            sink = Proxy.newProxyInstance(loader, new Class<?>[] {List.class}, (proxy, method, arguments) -> null);
        }
    }

    /** Has 600,000 young objects alive at each pause, in one chain or in many arrays. */
    static void survivors(int steps, boolean chained) {
        for (int step = 0; step < steps; step++) {
            List<List<Object>> parts = new ArrayList<>();
            Object[] chain = null;
            for (int i = 0; i < 600_000; i++) {
                if (chained) {
                    chain = new Object[] {chain};
                } else {
                    if (i % 1000 == 0) parts.add(new ArrayList<>());
                    parts.get(parts.size() - 1).add(new Object[1]);
                }
            }
            for (int i = 0; i < 60_000; i++) sink = new byte[1000];
            sink = chained ? chain : parts;
        }
    }

    /** Allocates while another thread runs a counted loop, which compiled code may not interrupt. */
    static void loop(int steps) throws InterruptedException {
        Thread spinner = new Thread(() -> {
            for (int round = 0; ; round++) sink = spin(round < 20_000 ? 100 : 300_000_000);
        });
        spinner.setDaemon(true);
        spinner.start();
        turnOver(steps, 1, 0, 10);
    }

    static long spin(int count) {
        long x = 1;
        for (int i = 0; i < count; i++) x = x * 31 + i;
        return x;
    }
}
