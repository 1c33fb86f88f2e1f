import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.FutureTask;
import java.util.concurrent.locks.ReentrantLock;

import jdk.jfr.Event;
import jdk.jfr.Name;

/** Three workers serve requests for three seconds, or as many as the property "requests" says.
 * The property "shape" says what a request does. */
public class Service {
    @Name("service.Request")
    static final class Request extends Event {}

    static final Object MONITOR = new Object();
    static final ReentrantLock LOCK = new ReentrantLock();
    static final List<long[]> KEPT = new ArrayList<>();
    static final BlockingQueue<Object> JOBS = new ArrayBlockingQueue<>(8);
    static final String SHAPE = System.getProperty("shape");
    static ServerSocket listener;

    interface Step {
        void run() throws Exception;
    }

    public static void main(String[] args) throws Exception {
        new Request().isEnabled();
        listener = new ServerSocket(0, 8, InetAddress.getLoopbackAddress());
        Thread janitor = new Thread(new FutureTask<>(Service::background), "janitor");
        janitor.setDaemon(true);
        janitor.start();
        int requests = Integer.getInteger("requests", 0);
        long end = System.nanoTime() + 3_000_000_000L;
        Work.together(3, worker -> {
            Socket peer = SHAPE.endsWith("peer") || SHAPE.equals("clients") ? connect() : null;
            for (int served = 0; requests > 0 ? served < requests : System.nanoTime() < end; served++) {
                awaitWork(peer);
                Request request = new Request();
                request.begin();
                serve(peer);
                request.commit();
            }
        });
    }

    static void every(int millis, Step step) throws Exception {
        for (;;) {
            Thread.sleep(millis);
            step.run();
        }
    }

    static Void background() throws Exception {
        switch (SHAPE) {
            case "monitor": every(500, Service::sweep); break;
            case "lock": every(500, Service::reload); break;
            case "pool": case "leader": every(150, () -> JOBS.offer("job")); break;
            case "slow-peer": answer(150); break;
            case "clients": answer(150); break;
            case "quick-peer": answer(12); break;
            default:
        }
        return null;
    }

    static void awaitWork(Socket peer) throws Exception {
        switch (SHAPE) {
            case "pool": JOBS.take(); break;
            case "leader": synchronized (MONITOR) { JOBS.take(); } break;
            case "clients": query(peer); break;
            default: Thread.sleep(5);
        }
    }

    static void serve(Socket peer) throws Exception {
        switch (SHAPE) {
            case "monitor": synchronized (MONITOR) { Work.result++; } break;
            case "lock": LOCK.lock(); LOCK.unlock(); break;
            case "contended": rank(); break;
            case "slow-peer": case "quick-peer": query(peer); break;
            case "garbage": render(); break;
            case "leak": keep(Integer.MAX_VALUE); break;
            case "cache": keep(250); break;
            case "explicit": tidy(); break;
            default: Work.crunch(1);
        }
    }

    static void sweep() throws Exception {
        synchronized (MONITOR) {
            Thread.sleep(250);
        }
    }

    static void reload() throws Exception {
        LOCK.lock();
        Thread.sleep(250);
        LOCK.unlock();
    }

    static void rank() {
        synchronized (MONITOR) {
            long h = 1;
            for (int i = 0; i < 20_000_000; i++) {
                h = (h ^ (h >>> 7)) * 31 + i;
            }
            Work.result = h;
        }
    }

    static void render() {
        for (int i = 0; i < 8000; i++) {
            Work.sink = new byte[1008];
        }
    }

    static void keep(int most) {
        Work.garbage(200);
        long[] entry = new long[4096];
        synchronized (KEPT) {
            if (KEPT.size() < most) {
                KEPT.add(entry);
            }
        }
    }

    static void tidy() throws Exception {
        Thread.sleep(100);
        System.gc();
    }

    static Socket connect() throws Exception {
        return new Socket(listener.getInetAddress(), listener.getLocalPort());
    }

    static void query(Socket peer) throws Exception {
        peer.getOutputStream().write(1);
        peer.getInputStream().read();
    }

    static void answer(int millis) throws Exception {
        for (;;) {
            Socket client = listener.accept();
            Work.start(0, unused -> {
                for (InputStream in = client.getInputStream(); in.read() >= 0;) {
                    Thread.sleep(millis);
                    client.getOutputStream().write(1);
                }
            });
        }
    }
}
