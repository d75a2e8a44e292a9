package io.coppice.cluster.replica.copy;

import static org.assertj.core.api.Assertions.assertThat;

import io.coppice.cluster.replica.log.Contents;
import io.coppice.cluster.replica.log.LogEntry;
import io.coppice.cluster.replica.log.Manifest;
import io.coppice.cluster.replica.log.SharedFile;
import io.coppice.cluster.replica.log.SharedPart;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/// Follows random logs with random files at hand. A row is a number, and a part a set of them.
class StepTest {
    private final Manifest manifest = new Manifest();
    private final Map<String, Set<Integer>> rowsOf = new HashMap<>();
    private final Map<String, SharedPart> shown = new HashMap<>();
    private final Set<Integer> deleted = new HashSet<>();
    private long shownMutation;
    private int rows;

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3, 4})
    void neverDoublesOrDropsARowAndShowsMutationsWhole(long seed) {
        Random random = new Random(seed);
        Set<String> unreachable = new HashSet<>();
        int keptOldParts = 0;
        for (int turn = 0; turn < 1500; turn++) {
            append(random).stream().filter(_ -> random.nextInt(8) == 0).forEach(unreachable::add);
            unreachable.removeIf(_ -> random.nextInt(20) == 0);
            if (random.nextInt(3) == 0) {
                Set<Integer> before = rows(shown.keySet());
                Step step = follow(part -> !unreachable.contains(part.key()));
                Set<Integer> after = rows(shown.keySet());
                before.removeAll(step.blocked() ? Set.of() : deleted);
                assertThat(after.containsAll(before)).as("no row is dropped").isTrue();
                assertThat(step.blocked() || Collections.disjoint(after, deleted))
                        .as("deleted rows are gone")
                        .isTrue();
                keptOldParts +=
                        !step.blocked()
                                        && !manifest.contents()
                                                .parts()
                                                .keySet()
                                                .containsAll(shown.keySet())
                                ? 1
                                : 0;
            }
        }
        assertThat(keptOldParts).isPositive();
        assertThat(follow(_ -> true).waiting()).isEmpty();
        assertThat(shown.keySet()).isEqualTo(manifest.contents().parts().keySet());
    }

    private Set<Integer> rows(Collection<String> keys) {
        Set<Integer> all = new HashSet<>();
        assertThat(keys.stream().flatMap(key -> rowsOf.get(key).stream()).allMatch(all::add))
                .as("no row is there twice")
                .isTrue();
        return all;
    }

    private Step follow(Predicate<SharedPart> atHand) {
        Contents log = manifest.contents();
        Step step =
                Step.towards(
                        log.parts().values().stream()
                                .filter(part -> !shown.containsKey(part.key()))
                                .toList(),
                        shown.values().stream()
                                .filter(part -> !log.parts().containsKey(part.key()))
                                .map(part ->
                                        new Step.Old(
                                                new Holding(0, part.key(), part.lineage()),
                                                part.file().partitionId()))
                                .toList(),
                        log.mutation() != shownMutation,
                        atHand);
        step.removed().forEach(old -> shown.remove(old.holding().key()));
        step.added().forEach(part -> shown.put(part.key(), part));
        shownMutation = step.blocked() ? shownMutation : log.mutation();
        return step;
    }

    /// An insert, or a rewrite of any few parts of a partition into one or two. Returns the new
    /// keys.
    private List<String> append(Random random) {
        String partition = "p" + random.nextInt(2);
        List<String> inputs =
                manifest.contents().parts().values().stream()
                        .filter(part ->
                                part.file().partitionId().equals(partition)
                                        && random.nextInt(3) == 0)
                        .map(SharedPart::key)
                        .toList();
        LogEntry.Kind kind =
                inputs.isEmpty() || random.nextInt(3) > 0
                        ? LogEntry.Kind.INSERT
                        : random.nextInt(15) > 0 ? LogEntry.Kind.MERGE : LogEntry.Kind.MUTATION;
        List<Integer> moved =
                new ArrayList<>(
                        kind == LogEntry.Kind.INSERT
                                ? List.of(2 * rows, 2 * rows + 1)
                                : rows(inputs));
        if (kind == LogEntry.Kind.MUTATION) {
            deleted.add(moved.removeLast());
        }
        String id = "e" + manifest.position();
        rows++;
        int outputs = 1 + random.nextInt(2);
        Map<String, Set<Integer>> parts =
                moved.stream()
                        .collect(
                                Collectors.groupingBy(
                                        _ -> SharedFile.key(id, random.nextInt(outputs)),
                                        Collectors.toSet()));
        rowsOf.putAll(parts);
        LogEntry entry =
                new LogEntry(
                        id,
                        kind,
                        manifest.contents().mutation(),
                        1,
                        null,
                        List.of(),
                        parts.keySet().stream()
                                .map(key ->
                                        new LogEntry.Added(
                                                new SharedFile(
                                                        key,
                                                        "r",
                                                        partition,
                                                        0,
                                                        1,
                                                        1,
                                                        Instant.EPOCH,
                                                        "00"),
                                                LogEntry.Added.NEW))
                                .toList(),
                        kind == LogEntry.Kind.INSERT ? List.of() : inputs,
                        Map.of(),
                        List.of(),
                        LogEntry.Forgetting.NONE);
        manifest.check(entry);
        manifest.apply(LogEntry.of(entry.toBytes()));
        return List.copyOf(parts.keySet());
    }
}
