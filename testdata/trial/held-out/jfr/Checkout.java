import com.sun.net.httpserver.HttpServer;
import java.net.HttpURLConnection;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.URI;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.LockSupport;
import jdk.jfr.Event;
import jdk.jfr.Name;

/** Each order asks two services over HTTP. Planted when -Ddelay makes one of them slow for every third order. */
public class Checkout {
    @Name("shop.Order")
    static final class Order extends Event {}

    static HttpURLConnection open(HttpServer server, String path) throws Exception {
        URI address = new URI("http", null, "127.0.0.1", server.getAddress().getPort(), path, null, null);
        return (HttpURLConnection) address.toURL().openConnection(Proxy.NO_PROXY);
    }

    static int checkStock(HttpServer server) throws Exception {
        return open(server, "/stock").getResponseCode();
    }

    static int quoteShipping(HttpServer server, int order) throws Exception {
        return open(server, order % 3 == 2 ? "/shipping/abroad" : "/shipping").getResponseCode();
    }

    public static void main(String[] args) throws Exception {
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getByName("127.0.0.1"), 0), 8);
        ExecutorService handlers = Executors.newCachedThreadPool();
        server.setExecutor(handlers);
        server.createContext("/", exchange -> {
            if (exchange.getRequestURI().getPath().endsWith("abroad")) {
                LockSupport.parkNanos(Long.getLong("delay", 0) * 1_000_000);
            }
            exchange.sendResponseHeaders(204, -1);
            exchange.close();
        });
        server.start();
        checkStock(server);
        Work.together(2, till -> {
            for (int number = 0; number < 27; number++) {
                Order order = new Order();
                order.begin();
                Work.result = checkStock(server) + quoteShipping(server, number);
                Work.crunch(100);
                order.commit();
                Thread.sleep(30);
            }
        });
        server.stop(0);
        handlers.shutdown();
    }
}
