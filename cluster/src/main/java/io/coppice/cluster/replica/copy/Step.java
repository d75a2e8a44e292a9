package io.coppice.cluster.replica.copy;

import io.coppice.cluster.replica.log.SharedPart;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/// How far a replica can move towards the log's parts, with the files that it has. It never shows a
/// row twice, never drops one that is still in the table, and shows each mutation whole or not at
/// all.
///
/// - An entry's parts are added together.
/// - A mutation waits for all parts that replace others. An inserted part replaces none, so it can
///   come later.
/// - Otherwise only merges are pending, which change no row. An old part stays while a part that
///   may have its rows is missing, and a new part waits while an old one that it may stem from
///   stays.
///
/// So an insert whose only holder is down holds up nothing but itself.
///
/// @param waiting the parts of the log that are not shown after this step
/// @param blocked whether a mutation is pending, so that nothing changes
record Step(List<SharedPart> added, List<Old> removed, List<SharedPart> waiting, boolean blocked) {
    /// A part that the replica shows, and the log no longer has.
    record Old(Holding holding, String partitionId) {
        boolean mayBeIn(SharedPart part) {
            return !part.inserted()
                    && part.file().partitionId().equals(partitionId)
                    && part.lineage().mayStemFrom(holding.lineage());
        }
    }

    /// @param missing the parts of the log that the replica does not show
    /// @param mutated whether the log has a mutation that it does not show
    static Step towards(
            List<SharedPart> missing,
            List<Old> old,
            boolean mutated,
            Predicate<SharedPart> atHand) {
        Set<Long> lateEntries =
                missing.stream()
                        .filter(atHand.negate())
                        .map(part -> part.lineage().since())
                        .collect(Collectors.toCollection(HashSet::new));
        Predicate<SharedPart> waits = part -> lateEntries.contains(part.lineage().since());
        if (mutated && missing.stream().anyMatch(part -> waits.test(part) && !part.inserted())) {
            return new Step(List.of(), List.of(), missing, true);
        }
        Set<Old> kept = new HashSet<>();
        int keptBefore;
        do {
            keptBefore = kept.size();
            missing.stream()
                    .filter(waits)
                    .forEach(part ->
                            old.stream().filter(each -> each.mayBeIn(part)).forEach(kept::add));
            missing.stream()
                    .filter(part -> kept.stream().anyMatch(each -> each.mayBeIn(part)))
                    .forEach(part -> lateEntries.add(part.lineage().since()));
        } while (kept.size() > keptBefore);
        return new Step(
                missing.stream().filter(waits.negate()).toList(),
                old.stream().filter(each -> !kept.contains(each)).toList(),
                missing.stream().filter(waits).toList(),
                false);
    }
}
