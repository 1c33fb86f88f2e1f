import java.util.ArrayDeque;
import java.util.HashSet;
import java.util.Random;
import java.util.Set;

/** Planted: a road map overflows the old generation, so the garbage of each search is freed by Full GCs. */
public class Routes {
    static int reach(int[][] roads, int start) {
        Set<Integer> seen = new HashSet<>();
        ArrayDeque<Integer> frontier = new ArrayDeque<>();
        frontier.add(start);
        while (seen.size() < 2000 && !frontier.isEmpty()) {
            for (int town : roads[frontier.remove()]) {
                if (seen.add(town)) {
                    frontier.add(town);
                }
            }
        }
        return seen.size();
    }

    public static void main(String[] args) throws Exception {
        Random random = new Random(2);
        int[][] roads = new int[600_000][];
        for (int town = 0; town < roads.length; town++) {
            roads[town] = random.ints(20, 0, roads.length).toArray();
        }
        Work.together(2, thread -> {
            for (int trip = 0; trip < 2000; trip++) {
                Work.result = reach(roads, trip * 100 + thread);
            }
        });
    }
}
