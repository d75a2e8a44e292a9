package io.coppice.core.regex;

import io.coppice.core.text.TextBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/// The plain text that every matching string holds, as `LIKE` would say it: `^ab[0-9]+c` has the
/// skeleton `ab%c%`.
///
/// @param runs what stands before, between and after the `%` signs
/// @param isExact whether every string with this skeleton matches
public record Skeleton(List<byte[]> runs, boolean isExact) {
    /// @param lowered whether it is for the string with its ASCII letters in lower case
    static Skeleton of(Node pattern, boolean lowered) {
        List<Node> items = new ArrayList<>();
        flatten(pattern, items);
        boolean atStart =
                !items.isEmpty() && items.getFirst().equals(new Node.Anchor(Places.TEXT_START));
        boolean atEnd =
                !items.isEmpty() && items.getLast().equals(new Node.Anchor(Places.TEXT_END));
        List<byte[]> runs = new ArrayList<>();
        if (!atStart) {
            runs.add(new byte[0]);
        }
        TextBuffer run = new TextBuffer();
        boolean exact = !lowered;
        for (Node item : items.subList(atStart ? 1 : 0, items.size() - (atEnd ? 1 : 0))) {
            int character = item instanceof Node.OneOf one ? plain(one.characters(), lowered) : -1;
            if (character >= 0) {
                run.append(Character.toString(character));
                continue;
            }
            exact &=
                    item instanceof Node.Repeat(Node.OneOf body, int min, int max, _)
                            && min == 0
                            && max == Node.UNBOUNDED
                            && body.characters().containsAllFrom(0);
            endRun(run, runs);
        }
        if (!atEnd) {
            endRun(run, runs);
        }
        runs.add(run.toByteArray());
        return new Skeleton(runs, exact);
    }

    public int longestRun() {
        return runs.stream().mapToInt(run -> run.length).max().orElse(0);
    }

    private static void endRun(TextBuffer run, List<byte[]> runs) {
        if (run.size() > 0 || runs.isEmpty()) {
            runs.add(run.toByteArray());
        }
        run.clear();
    }

    /// Of a repetition that must happen, the first time is spelled out, and the rest left open.
    private static void flatten(Node node, List<Node> items) {
        switch (node) {
            case Node.Sequence sequence -> sequence.items().forEach(item -> flatten(item, items));
            case Node.Group group -> flatten(group.body(), items);
            case Node.Repeat(Node body, int min, int max, boolean greedy) when min > 0 -> {
                flatten(body, items);
                items.add(
                        new Node.Repeat(
                                body, min - 1, max == Node.UNBOUNDED ? max : max - 1, greedy));
            }
            default -> items.add(node);
        }
    }

    /// The one character whose bytes a member of the set has, or -1.
    private static int plain(CharacterSet set, boolean lowered) {
        int single = set.single();
        if (single == Characters.REPLACEMENT || Character.getType(single) == Character.SURROGATE) {
            return -1;
        }
        int[] edges = set.edges();
        if (lowered && edges.length > 0 && edges[0] >= 'A' && edges[0] <= 'Z') {
            int upper = edges[0];
            int lower = upper + 'a' - 'A';
            return single >= 0
                            || Arrays.equals(edges, new int[] {upper, upper + 1, lower, lower + 1})
                    ? lower
                    : -1;
        }
        return single;
    }
}
