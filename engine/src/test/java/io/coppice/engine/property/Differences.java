package io.coppice.engine.property;

import static java.util.stream.Collectors.joining;

import io.coppice.engine.property.Database.Answer;
import io.coppice.engine.property.Term.AtRow;
import io.coppice.engine.property.Term.Filled;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/// Sorts the disagreements of two databases into kinds, and keeps the shortest example of each.
final class Differences {
    private final Database ours;
    private final Database theirs;
    private final Map<String, Integer> counts = new TreeMap<>();
    private final Map<String, String> examples = new TreeMap<>();

    Differences(Database ours, Database theirs) {
        this.ours = ours;
        this.theirs = theirs;
    }

    void add(String kind, String example) {
        counts.merge(kind, 1, Integer::sum);
        examples.merge(kind, example, (old, other) -> other.length() < old.length() ? other : old);
    }

    /// Files a predicate under its innermost call on whose values the databases disagree.
    void trace(Term predicate) {
        if (!blame(predicate)) {
            add("only as a filter", predicate.sql());
        }
    }

    private boolean blame(Term term) {
        if (term instanceof AtRow constant) {
            return blame(constant.term());
        }
        if (!(term instanceof Filled call)) {
            return false;
        }
        if (call.arguments().stream().anyMatch(this::blame)) {
            return true;
        }
        String difference = difference(call);
        if (difference != null) {
            add(call.template(), call.sql() + ": " + difference);
        }
        return difference != null;
    }

    private @Nullable String difference(Filled call) {
        String inputs =
                call.arguments().stream()
                        .filter(argument -> !(argument instanceof Term.Constant))
                        .map(argument -> ", " + argument.sql())
                        .collect(joining());
        String sql = "SELECT " + call.sql() + inputs + " FROM t ORDER BY id";
        Answer mine = ours.ask(sql);
        Answer other = theirs.ask(sql);
        return mine.failed() || other.failed() ? null : firstDifference(mine, other, true);
    }

    static @Nullable String firstDifference(Answer found, Answer expected, boolean ordered) {
        List<String> mine = found.comparable(ordered);
        List<String> other = expected.comparable(ordered);
        for (int i = 0; i < Math.max(mine.size(), other.size()); i++) {
            String line = i < mine.size() ? mine.get(i) : "no row";
            String wanted = i < other.size() ? other.get(i) : "no row";
            if (!line.equals(wanted)) {
                return "found [" + line + "], expected [" + wanted + "]";
            }
        }
        return null;
    }

    int count() {
        return counts.values().stream().mapToInt(Integer::intValue).sum();
    }

    @Override
    public String toString() {
        return counts.keySet().stream()
                .map(kind -> counts.get(kind) + " of " + kind + "\n    " + examples.get(kind))
                .collect(joining("\n"));
    }
}
