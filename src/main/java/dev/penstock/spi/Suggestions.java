package dev.penstock.spi;

import java.util.Collection;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;

/** The "Did you mean" of an error about a name. */
public final class Suggestions {
    private static final int LONGEST_NAME = 200;

    private Suggestions() {}

    /** A sentence with a leading space that names the nearest candidate, or nothing if none is near. */
    public static String didYouMean(String name, Collection<String> candidates) {
        if (name.length() > LONGEST_NAME) {
            return "";
        }
        int allowed = Math.max(2, name.length() / 3);
        return candidates.stream()
                .map(candidate -> Map.entry(
                        candidate, distance(name.toLowerCase(Locale.ROOT), candidate.toLowerCase(Locale.ROOT))))
                .filter(entry -> entry.getValue() <= allowed)
                .min(Map.Entry.<String, Integer>comparingByValue().thenComparing(Map.Entry.comparingByKey()))
                .map(entry -> " Did you mean " + entry.getKey() + "?")
                .orElse("");
    }

    private static int distance(String left, String right) {
        int[] row = IntStream.rangeClosed(0, right.length()).toArray();
        for (int i = 1; i <= left.length(); i++) {
            int diagonal = row[0];
            row[0] = i;
            for (int j = 1; j <= right.length(); j++) {
                int replaced = diagonal + (left.charAt(i - 1) == right.charAt(j - 1) ? 0 : 1);
                diagonal = row[j];
                row[j] = Math.min(replaced, Math.min(row[j], row[j - 1]) + 1);
            }
        }
        return row[right.length()];
    }
}
