import java.util.Arrays;

/** Each scanned page is one array of 600 KB. Planted when that is over half of a G1 region. */
public class Scans {
    public static void main(String[] args) throws Exception {
        byte[][] glyphs = new byte[25_000][4000];
        for (int page = 0; page < 6000; page++) {
            byte[] pixels = new byte[600_000];
            Arrays.fill(pixels, (byte) page);
            Work.sink = pixels;
            Work.garbage(20);
            Work.crunch(1);
        }
        Work.sink = glyphs;
    }
}
