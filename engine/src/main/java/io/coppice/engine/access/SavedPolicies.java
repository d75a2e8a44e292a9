package io.coppice.engine.access;

import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// Row policies in a backup of some tables, and where they go when those are restored.
public final class SavedPolicies {
    private SavedPolicies() {}

    /// A table, or without one a database, that is restored under a name.
    public record Move(
            String fromDatabase,
            @Nullable String fromTable,
            String toDatabase,
            @Nullable String toTable) {}

    /// As lines of the [UserFile].
    public static String text(List<RowPolicy> policies) {
        Accounts accounts = Accounts.empty();
        policies.forEach(policy -> accounts.policies().put(policy.fullName(), policy));
        return String.join("\n", UserFile.lines(accounts));
    }

    /// Puts restored rows under the policies of their original: those that it has now, or if it has
    /// none, those that were saved.
    public static void restore(String saved, List<Move> moves, Accounts accounts) {
        List<RowPolicy> then =
                List.copyOf(UserFile.parse(saved.lines().toList()).policies().values());
        List<RowPolicy> now = List.copyOf(accounts.policies().values());
        for (Move move : moves) {
            List<RowPolicy> guards =
                    Stream.concat(
                                    on(now, move),
                                    on(then, move)
                                            .filter(old ->
                                                    on(now, move)
                                                            .noneMatch(policy ->
                                                                    Objects.equals(
                                                                            policy.table(),
                                                                            old.table()))))
                            .toList();
            guards.forEach(policy -> add(policy, move, accounts));
        }
    }

    private static Stream<RowPolicy> on(List<RowPolicy> policies, Move move) {
        return policies.stream().filter(policy -> policy.isOn(move.fromDatabase, move.fromTable));
    }

    /// Where the name is taken by another policy, the copy gets a longer one.
    private static void add(RowPolicy policy, Move move, Accounts accounts) {
        if (policy.table() == null
                && policy.database().equals(move.toDatabase)
                && policy.equals(accounts.policies().get(policy.fullName()))) {
            return;
        }
        for (String name = policy.name(); ; name += "_restored") {
            RowPolicy copy =
                    new RowPolicy(
                            name,
                            move.toDatabase,
                            move.toTable == null ? policy.table() : move.toTable,
                            policy.condition(),
                            policy.dialect(),
                            policy.restrictive(),
                            policy.to());
            RowPolicy there = accounts.policies().putIfAbsent(copy.fullName(), copy);
            if (there == null || there.equals(copy)) {
                return;
            }
        }
    }
}
