import java.util.concurrent.locks.LockSupport;

import jdk.jfr.Recording;

/**
 * Parks a given number of times, on 65,536 different stacks of about 50 frames, for a recording that is mostly stacks.
 *
 * <pre>java -XX:StartFlightRecording=filename=stacks.jfr,maxsize=0 Stacks.java 300000</pre>
 */
public final class Stacks {
    static final int DEPTH = 16;

    public static void main(String[] args) {
        Recording everyPark = new Recording(); // Its settings hold for the other recording too.
        everyPark.enable("jdk.ThreadPark").withoutThreshold().withStackTrace();
        everyPark.start();
        for (int n = Integer.parseInt(args[0]); n > 0; n--) {
            choose(n * 40503, DEPTH);
        }
    }

    static void choose(int path, int depth) {
        if (depth == 0) {
            LockSupport.unpark(Thread.currentThread()); // So that the park ends at once.
            LockSupport.park();
        } else if ((path & 1) == 0) {
            left(path >> 1, depth - 1);
        } else {
            right(path >> 1, depth - 1);
        }
    }

    static void left(int path, int depth) {
        pass(path, depth);
    }

    static void right(int path, int depth) {
        pass(path, depth);
    }

    static void pass(int path, int depth) {
        choose(path, depth);
    }
}
