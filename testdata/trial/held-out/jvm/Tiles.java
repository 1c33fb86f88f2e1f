/** Healthy: two threads read their input and render a picture tile by tile; the program sums it up and exits. */
public class Tiles {
    public static void main(String[] args) throws Exception {
        int[][] picture = new int[800][];
        Work.together(2, thread -> {
            for (int tile = thread; tile < picture.length; tile += 2) {
                Thread.sleep(5);
                Work.garbage(500);
                Work.crunch(14);
                picture[tile] = new int[10_000];
            }
        });
        Work.crunch(1000);
        System.out.println(picture.length);
    }
}
