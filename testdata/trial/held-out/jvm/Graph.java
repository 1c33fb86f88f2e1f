/** Planted: a graph takes most of the heap, so a concurrent collector cannot keep up with modest queries. */
public class Graph {
    public static void main(String[] args) throws Exception {
        Object[] graph = Work.table(3000, 1000);
        Work.together(2, thread -> {
            for (int query = 0; query < 400; query++) {
                Work.garbage(250);
                Work.crunch(2);
            }
        });
        Work.sink = graph;
    }
}
