/** Healthy: four threads serve bursts of requests between idle gaps, and keep a few recent answers. */
public class Bursts {
    public static void main(String[] args) throws Exception {
        for (int burst = 0; burst < 3; burst++) {
            Thread.sleep(200);
            Work.together(4, thread -> {
                String[] recent = new String[20];
                for (int request = 0; request < 100; request++) {
                    recent[request % recent.length] = Integer.toHexString(request);
                    Work.garbage(350);
                    Work.crunch(4);
                    Thread.sleep(5);
                }
            });
        }
    }
}
