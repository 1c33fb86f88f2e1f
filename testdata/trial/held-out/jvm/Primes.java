/** Planted: once, in a service that otherwise runs smoothly, a counted loop of divisions runs without a poll. */
public class Primes {
    static int divisors(long number, int limit) {
        int count = 0;
        for (int i = 1; i < limit; i++) {
            count += Long.numberOfTrailingZeros(number % i) >> 6;
        }
        return count;
    }

    public static void main(String[] args) throws Exception {
        for (int i = 0; i < 20_000; i++) {
            Work.result = divisors(i, 200);
        }
        Work.together(4, thread -> {
            for (int request = 0; request < 500; request++) {
                Work.garbage(300);
                Thread.sleep(3);
                if (thread == 0 && request == 200) {
                    Work.result = divisors(Long.MAX_VALUE, 200_000_000);
                }
            }
        });
    }
}
