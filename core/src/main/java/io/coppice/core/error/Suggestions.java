package io.coppice.core.error;

import java.util.Locale;

/// Finds the known name that a mistyped one most likely meant.
public final class Suggestions {
    private static final int LONGEST_COMPARED = 256;

    private Suggestions() {}

    /// ` Did you mean x?`, to follow a sentence, or nothing if no candidate is near.
    public static String hint(String name, Iterable<String> candidates) {
        if (name.length() > LONGEST_COMPARED) {
            return "";
        }
        String wanted = name.toLowerCase(Locale.ROOT);
        String hint = "";
        int best = Math.max(1, (name.length() + 1) / 3) + 1;
        for (String candidate : candidates) {
            if (Math.abs(candidate.length() - name.length()) < best) {
                int distance = distance(wanted, candidate.toLowerCase(Locale.ROOT));
                if (distance < best) {
                    best = distance;
                    hint = " Did you mean " + candidate + "?";
                }
            }
        }
        return hint;
    }

    /// Edits between two words, where a swap of neighbours counts as one.
    private static int distance(String a, String b) {
        int[][] cost = new int[a.length() + 1][b.length() + 1];
        for (int i = 0; i <= a.length(); i++) {
            for (int j = 0; j <= b.length(); j++) {
                if (i == 0 || j == 0) {
                    cost[i][j] = i + j;
                    continue;
                }
                int least = Math.min(cost[i - 1][j], cost[i][j - 1]) + 1;
                least =
                        Math.min(
                                least,
                                cost[i - 1][j - 1] + (a.charAt(i - 1) == b.charAt(j - 1) ? 0 : 1));
                if (i > 1
                        && j > 1
                        && a.charAt(i - 1) == b.charAt(j - 2)
                        && a.charAt(i - 2) == b.charAt(j - 1)) {
                    least = Math.min(least, cost[i - 2][j - 2] + 1);
                }
                cost[i][j] = least;
            }
        }
        return cost[a.length()][b.length()];
    }
}
