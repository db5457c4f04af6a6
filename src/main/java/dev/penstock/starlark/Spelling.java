package dev.penstock.starlark;

import java.util.Collection;
import java.util.Locale;

/** Finds the name that a mistyped one was meant to be. */
public final class Spelling {
    private static final int LONGEST_NAME = 60;

    private Spelling() {}

    /** A sentence to end a message with, or nothing if no candidate is close. */
    public static String suggest(String typed, Collection<String> candidates) {
        String best = null;
        int bestDistance = Math.min(3, (typed.length() + 4) / 3);
        for (String candidate : candidates) {
            if (typed.length() <= LONGEST_NAME && Math.abs(candidate.length() - typed.length()) < bestDistance) {
                int distance = distance(typed.toLowerCase(Locale.ROOT), candidate.toLowerCase(Locale.ROOT));
                if (distance < bestDistance && distance < typed.length()) {
                    best = candidate;
                    bestDistance = distance;
                }
            }
        }
        return best == null ? "" : ". Did you mean " + best + "?";
    }

    /** Insertions, deletions, replacements and swaps of neighbours. */
    private static int distance(String a, String b) {
        int[][] cost = new int[a.length() + 1][b.length() + 1];
        for (int i = 0; i <= a.length(); i++) {
            for (int j = 0; j <= b.length(); j++) {
                if (i == 0 || j == 0) {
                    cost[i][j] = i + j;
                    continue;
                }
                int replace = cost[i - 1][j - 1] + (a.charAt(i - 1) == b.charAt(j - 1) ? 0 : 1);
                cost[i][j] = Math.min(replace, 1 + Math.min(cost[i - 1][j], cost[i][j - 1]));
                if (i > 1 && j > 1 && a.charAt(i - 1) == b.charAt(j - 2) && a.charAt(i - 2) == b.charAt(j - 1)) {
                    cost[i][j] = Math.min(cost[i][j], cost[i - 2][j - 2] + 1);
                }
            }
        }
        return cost[a.length()][b.length()];
    }
}
