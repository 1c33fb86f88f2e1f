import java.util.HashMap;
import java.util.Map;

/** Planted: one method drafts each page as a large map, in a young generation that holds less than one. */
public class Sitemap {
    static Map<String, Integer> draftPage(int page) {
        Map<String, Integer> links = new HashMap<>();
        for (int link = 0; link < 20_000; link++) {
            links.put("/catalogue/" + page + "/" + link, link);
        }
        return links;
    }

    public static void main(String[] args) {
        for (int page = 0; page < 600; page++) {
            Work.result = draftPage(page).size();
        }
    }
}
