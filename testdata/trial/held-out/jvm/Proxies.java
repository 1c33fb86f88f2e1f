import java.lang.reflect.Proxy;

/** Planted: after an idle head, two threads make a proxy class for each call, under a low limit on metaspace. */
public class Proxies {
    public static void main(String[] args) throws Exception {
        Object[] beans = Work.table(12_000, 100);
        Thread.sleep(1000);
        Work.together(2, thread -> {
            for (int call = 0; call < 1500; call++) {
                ClassLoader loader = new ClassLoader() {};
                Work.sink = Proxy.newProxyInstance(loader, new Class<?>[] {Runnable.class}, (p, m, a) -> null);
                Work.garbage(20);
            }
        });
        Work.sink = beans;
    }
}
