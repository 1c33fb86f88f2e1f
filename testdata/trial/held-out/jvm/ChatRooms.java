import java.util.ArrayList;
import java.util.LinkedList;
import java.util.List;
import java.util.Random;

/** Planted: chat rooms each keep their last messages, and the heap grows to a limit that barely holds them all. */
public class ChatRooms {
    public static void main(String[] args) throws Exception {
        Work.together(2, shard -> {
            List<LinkedList<char[]>> rooms = new ArrayList<>();
            for (int i = 0; i < 500; i++) {
                LinkedList<char[]> room = new LinkedList<>();
                while (room.size() < 100) {
                    room.add(new char[400]);
                }
                rooms.add(room);
            }
            Random random = new Random(shard);
            for (int message = 0; message < 25_000; message++) {
                LinkedList<char[]> room = rooms.get(random.nextInt(rooms.size()));
                room.add(new char[400]);
                room.remove();
                for (int reader = 0; reader < 36; reader++) {
                    Work.sink = new String(room.getLast());
                }
            }
        });
    }
}
