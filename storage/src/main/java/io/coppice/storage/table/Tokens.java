package io.coppice.storage.table;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/// The deduplication tokens of a table's latest inserts. It never changes, and adding one copies
/// little.
public final class Tokens {
    /// At least this many are remembered.
    public static final int WINDOW = 10_000;

    static final Tokens NONE = new Tokens(List.of(Map.of()));

    private static final int GROUP = 50;

    // Oldest first, and only the last is not full.
    private final List<Map<String, Token>> groups;

    /// One insert.
    ///
    /// @param partitionIds where the insert's rows went
    public record Token(String text, List<String> partitionIds) {}

    /// Fails a commit whose insert has happened before.
    public static final class Repeated extends CoppiceException {
        public Repeated(String token) {
            super(
                    ErrorCode.ABORTED,
                    "Another insert with the token '"
                            + token
                            + "' committed first. Nothing was changed");
        }
    }

    private Tokens(List<Map<String, Token>> groups) {
        this.groups = groups;
    }

    public boolean contains(String text) {
        for (Map<String, Token> group : groups) {
            if (group.containsKey(text)) {
                return true;
            }
        }
        return false;
    }

    Tokens with(Token token) {
        if (contains(token.text)) {
            throw new Repeated(token.text);
        }
        List<Map<String, Token>> next = new ArrayList<>(groups);
        Map<String, Token> last =
                new LinkedHashMap<>(next.getLast().size() < GROUP ? next.removeLast() : Map.of());
        last.put(token.text, token);
        next.add(last);
        if (next.size() > WINDOW / GROUP + 1) {
            next.removeFirst();
        }
        return new Tokens(next);
    }

    Tokens without(String partitionId) {
        Tokens kept = NONE;
        for (Token token : all()) {
            kept = token.partitionIds.contains(partitionId) ? kept : kept.with(token);
        }
        return kept;
    }

    List<Token> all() {
        return groups.stream().flatMap(group -> group.values().stream()).toList();
    }
}
