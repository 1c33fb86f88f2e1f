import java.util.ArrayList;
import java.util.List;

/** Planted: each release of a rule book is compiled anew, and a low limit on metaspace holds only a few releases. */
public class RuleEngine {
    public static void main(String[] args) throws Exception {
        Object[] facts = Work.table(12_000, 100);
        for (int release = 0; release < 80; release++) {
            List<Class<?>> rules = new ArrayList<>();
            for (int rule = 0; rule < 150; rule++) {
                rules.add(Work.Script.compile());
            }
            for (Class<?> rule : rules) {
                Work.result = rule.hashCode();
                Work.garbage(120);
            }
        }
        Work.sink = facts;
    }
}
