/** Planted: each statement is just over half a G1 region, so those in the archive take twice their size. */
public class Statements {
    static byte[] print(int customer) {
        byte[] statement = new byte[530_000];
        for (int i = 0; i < statement.length; i += 4) {
            statement[i] = (byte) (customer + i);
        }
        return statement;
    }

    public static void main(String[] args) throws Exception {
        byte[][] archive = new byte[180][];
        for (int customer = 0; customer < archive.length; customer++) {
            archive[customer] = print(customer);
        }
        Work.together(2, thread -> {
            for (int customer = 0; customer < 1500; customer++) {
                Work.sink = print(customer);
                Work.garbage(30);
            }
        });
        Work.sink = archive;
    }
}
