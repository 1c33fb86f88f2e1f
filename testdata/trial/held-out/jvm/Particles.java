import java.util.Arrays;

/** Planted: each step of a simulation makes all its particles anew, in an eden that holds only a few steps. */
public class Particles {
    static final class Particle {
        final double place, speed;

        Particle(double place, double speed) {
            this.place = place;
            this.speed = speed;
        }
    }

    public static void main(String[] args) {
        Particle[] cloud = new Particle[30_000];
        Arrays.setAll(cloud, i -> new Particle(i, 0));
        for (int step = 0; step < 2500; step++) {
            Particle[] next = new Particle[cloud.length];
            for (int i = 0; i < cloud.length; i++) {
                Particle p = cloud[i];
                next[i] = new Particle(p.place + p.speed / 100, p.speed - p.place / 100);
            }
            cloud = next;
        }
        Work.sink = cloud;
    }
}
