package io.coppice.storage.table;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.storage.part.Part;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;

/// The deduplication tokens of a table's latest inserts. It never changes, and adding one copies
/// little.
public final class InsertTokens {
    /// At least this many are remembered.
    public static final int WINDOW = 10_000;

    static final InsertTokens NONE = new InsertTokens(List.of(Map.of()));

    private static final int GROUP = 50;
    private static final String AGAIN = "\0again:";

    // Oldest first, and only the last is not full.
    private final List<Map<String, Token>> groups;

    /// One insert.
    ///
    /// @param partitionIds where the insert's rows went
    public record Token(String text, List<String> partitionIds) {
        /// A token that no user gave, for an insert that has failed elsewhere. Once rows of its
        /// partitions are deleted, the same rows are no retry but a new insert: see
        /// [#forgetRetries].
        public static Token ofRetry(String text, List<String> partitionIds) {
            return new Token(
                    text,
                    Stream.concat(
                                    partitionIds.stream(),
                                    partitionIds.stream().map(InsertTokens::retriesOf))
                            .toList());
        }
    }

    /// Stands in a token's list beside a partition's id, and is no partition's id itself.
    private static String retriesOf(String partitionId) {
        return "retry:" + partitionId;
    }

    /// Stages the end of the [retry tokens][Token#ofRetry] of some parts' partitions, for a
    /// statement that deletes rows from them.
    public static void forgetRetries(
            Transaction transaction, TableVersion table, List<Part> parts) {
        parts.stream()
                .map(part -> retriesOf(part.entry().partitionId()))
                .distinct()
                // A replicated table's tokens are in ZooKeeper.
                .filter(id ->
                        table.definition().isReplicated()
                                || transaction.table(table.id()).tokens().all().stream()
                                        .anyMatch(token -> token.partitionIds.contains(id)))
                .forEach(id -> transaction.stage(new Change.ForgetTokens(table.id(), id)));
    }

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

    private InsertTokens(List<Map<String, Token>> groups) {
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

    /// The text under which to remember an insert, where only so many of the latest count. It is
    /// known already just if one of those had this token.
    public String within(String text, int window) {
        List<Token> all = all();
        for (int place = all.size() - 1; place >= 0; place--) {
            String known = all.get(place).text;
            if (known.equals(text) || known.startsWith(text + AGAIN)) {
                return all.size() - place <= window ? known : text + AGAIN + UUID.randomUUID();
            }
        }
        return text;
    }

    InsertTokens with(Token token) {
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
        return new InsertTokens(next);
    }

    InsertTokens without(String partitionId) {
        InsertTokens kept = NONE;
        for (Token token : all()) {
            kept = token.partitionIds.contains(partitionId) ? kept : kept.with(token);
        }
        return kept;
    }

    List<Token> all() {
        return groups.stream().flatMap(group -> group.values().stream()).toList();
    }
}
