package io.coppice.cluster.replica.control;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.coppice.cluster.replica.copy.Holding;
import io.coppice.cluster.replica.copy.PendingFiles;
import io.coppice.cluster.replica.copy.Standing;
import io.coppice.cluster.replica.keeper.Roster;
import io.coppice.cluster.replica.log.LogEntry;
import io.coppice.cluster.replica.log.Manifest;
import io.coppice.cluster.replica.log.SharedDefinition;
import io.coppice.cluster.replica.log.SharedFile;
import io.coppice.cluster.replica.log.SharedPart;
import io.coppice.core.hash.Digests;
import io.coppice.storage.file.Disk;
import io.coppice.storage.file.FileErrors;
import io.coppice.storage.merge.Rewriter;
import io.coppice.storage.merge.Work;
import io.coppice.storage.part.DiskPart;
import io.coppice.storage.part.Part;
import io.coppice.storage.part.PartEntry;
import io.coppice.storage.table.Change;
import io.coppice.storage.table.CommitRequirements;
import io.coppice.storage.table.InsertTokens;
import io.coppice.storage.table.TableVersion;
import io.coppice.storage.table.Transaction;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.roaringbitmap.RoaringBitmap;

/// What a transaction has done to one replicated table, as an entry. That is the difference between
/// the table that it began with and the one that it sees, so it does not matter which statements
/// made it.
///
/// @param files by key, the new parts
record Proposal(Replica replica, LogEntry entry, Map<String, Path> files) {
    /// Parts with more new marks than this are rewritten instead, since marks travel through
    /// ZooKeeper.
    private static final long MOST_MARK_BYTES = 256 << 10;

    /// Whether a transaction has changed anything that the table's replicas share.
    static boolean isNeeded(Transaction transaction, long tableId) {
        TableVersion before = requireNonNull(transaction.base().table(tableId));
        return transaction.changes().stream()
                .filter(change -> change.table().equals(OptionalLong.of(tableId)))
                .anyMatch(change ->
                        !(change instanceof Change.AlterTable alter)
                                || !SharedDefinition.of(alter.after())
                                        .equals(SharedDefinition.of(before.definition())));
    }

    /// @param foreignTokens of a table that keeps no rows, and fed this one
    static Proposal of(Replica replica, Transaction transaction, List<String> foreignTokens) {
        long tableId = replica.tableId;
        TableVersion before = requireNonNull(transaction.base().table(tableId));
        Map<Part, RoaringBitmap> marks = newMarks(before, transaction.table(tableId));
        if (marks.values().stream().mapToLong(RoaringBitmap::serializedSizeInBytes).sum()
                > MOST_MARK_BYTES) {
            TableVersion marked = transaction.table(tableId);
            new Rewriter(Work.serial(transaction, transaction.terms().checkCancelled()), marked)
                    .change(List.copyOf(marks.keySet()), marked.definition(), Map.of());
            marks = Map.of();
        }
        TableVersion after = transaction.table(tableId);
        List<Part> removed =
                before.parts().stream()
                        .filter(part -> after.part(part.entry().id()) == null)
                        .toList();
        List<Part> added =
                after.parts().stream()
                        .filter(part -> before.part(part.entry().id()) == null)
                        .toList();
        SharedDefinition shared = SharedDefinition.of(after.definition());
        if (!added.stream().allMatch(part -> shared.admits(part.summary().streams().keySet()))) {
            throw Manifest.conflict("changed the columns");
        }

        String id = LogEntry.newId();
        Set<Long> arrivals =
                removed.stream().map(part -> part.entry().arrival()).collect(Collectors.toSet());
        Map<Long, String> newKeys = new HashMap<>();
        Map<String, Path> files = new HashMap<>();
        List<LogEntry.Added> additions = new ArrayList<>();
        for (Part part : added) {
            SharedFile file =
                    describe(
                            SharedFile.key(id, additions.size()),
                            (DiskPart) part,
                            replica,
                            transaction.terms());
            newKeys.put(part.entry().id(), file.key());
            files.put(file.key(), ((DiskPart) part).path());
            additions.add(
                    new LogEntry.Added(
                            file,
                            arrivals.contains(part.entry().arrival())
                                    ? part.entry().arrival()
                                    : LogEntry.Added.NEW));
        }
        Function<Part, String> key =
                part ->
                        Objects.requireNonNullElseGet(
                                newKeys.get(part.entry().id()),
                                () ->
                                        Holding.of(transaction.base(), tableId, part.entry().id())
                                                .key());

        Standing standing = Standing.in(transaction.base(), tableId).orElseThrow();
        LogEntry.Forgetting forgetting = forgetting(transaction, tableId, standing.position());
        boolean redefined = !before.definition().equals(after.definition());
        boolean onlyAdds =
                removed.isEmpty()
                        && !redefined
                        && forgetting.equals(LogEntry.Forgetting.NONE)
                        && marks.keySet().stream()
                                .allMatch(part -> newKeys.containsKey(part.entry().id()));
        LogEntry entry =
                new LogEntry(
                        id,
                        onlyAdds
                                ? LogEntry.Kind.INSERT
                                : transaction.isMerge()
                                        ? LogEntry.Kind.MERGE
                                        : LogEntry.Kind.MUTATION,
                        replica.turn.isHeldBy(transaction)
                                ? Math.min(replica.rewrites.basis(), standing.mutation())
                                : standing.mutation(),
                        1,
                        redefined ? shared : null,
                        shared.columnIds(),
                        additions,
                        removed.stream().map(key).toList(),
                        marks.entrySet().stream()
                                .collect(
                                        Collectors.toMap(
                                                part -> key.apply(part.getKey()),
                                                Map.Entry::getValue)),
                        tokens(transaction, after, foreignTokens, added),
                        forgetting);
        return new Proposal(
                replica, entry.withCopies(copies(entry, replica, transaction.terms())), files);
    }

    private static Map<Part, RoaringBitmap> newMarks(TableVersion before, TableVersion after) {
        Map<Part, RoaringBitmap> marks = new HashMap<>();
        for (Part part : after.parts()) {
            Part old = before.part(part.entry().id());
            if (part.liveRows() < (old == null ? part.entry().rows() : old.liveRows())) {
                RoaringBitmap more =
                        RoaringBitmap.andNot(
                                part.marked(), old == null ? new RoaringBitmap() : old.marked());
                more.runOptimize();
                marks.put(part, more);
            }
        }
        return marks;
    }

    private static SharedFile describe(
            String key, DiskPart part, Replica replica, CommitRequirements terms) {
        PartEntry entry = part.entry();
        try (Disk.Input input = replica.host.store().disk().openInput(part.path())) {
            return new SharedFile(
                    key,
                    replica.name.replica(),
                    entry.partitionId(),
                    entry.level(),
                    entry.rows(),
                    entry.bytes(),
                    entry.written(),
                    PendingFiles.checksum(input, (_, _) -> terms.checkCancelled().run()));
        } catch (IOException failure) {
            throw FileErrors.cannotRead(part.path(), failure);
        }
    }

    private static LogEntry.Forgetting forgetting(
            Transaction transaction, long tableId, long position) {
        boolean all = transaction.changes().contains(new Change.TruncateTable(tableId));
        List<String> partitionIds =
                transaction.changes().stream()
                        .flatMap(change ->
                                change instanceof Change.ForgetTokens forget
                                                && forget.tableId() == tableId
                                        ? Stream.of(forget.partitionId())
                                        : Stream.empty())
                        .toList();
        return all || !partitionIds.isEmpty()
                ? new LogEntry.Forgetting(position, all, partitionIds)
                : LogEntry.Forgetting.NONE;
    }

    private static List<InsertTokens.Token> tokens(
            Transaction transaction, TableVersion after, List<String> foreign, List<Part> added) {
        Stream<InsertTokens.Token> own =
                transaction.changes().stream()
                        .flatMap(change ->
                                change
                                                        instanceof
                                                        Change.RememberToken(
                                                                long tableId,
                                                                InsertTokens.Token token)
                                                && tableId == after.id()
                                                && after.tokens().contains(token.text())
                                        ? Stream.of(token)
                                        : Stream.empty());
        List<String> partitionIds =
                added.stream().map(part -> part.entry().partitionId()).distinct().toList();
        return Stream.concat(
                        own,
                        foreign.stream().map(text -> new InsertTokens.Token(text, partitionIds)))
                .map(token ->
                        new InsertTokens.Token(
                                HexFormat.of()
                                        .formatHex(
                                                Digests.sha256()
                                                        .digest(token.text().getBytes(UTF_8)),
                                                0,
                                                16),
                                token.partitionIds()))
                .toList();
    }

    /// How many replicas must have an entry's files before it is committed.
    private static int copies(LogEntry entry, Replica replica, CommitRequirements terms) {
        if (entry.added().isEmpty()) {
            return 1;
        }
        Roster roster =
                entry.kind() == LogEntry.Kind.INSERT && !terms.majority()
                        ? replica.roster()
                        : replica.readRoster();
        Map<String, SharedPart> parts = replica.log.contents().parts();
        int kept =
                Stream.concat(entry.removed().stream(), entry.marks().keySet().stream())
                        .map(parts::get)
                        .filter(Objects::nonNull)
                        .mapToInt(part -> roster.copiesToReplace(part, replica.name.replica()))
                        .max()
                        .orElse(1);
        return Math.max(
                Math.max(kept, 1),
                Math.max(terms.quorum(), terms.majority() ? roster.majority() : 1));
    }

    /// Whether its rows are to be on a second replica if one is active, though no quorum asks for
    /// that.
    boolean wantsSecondCopy(CommitRequirements terms) {
        return terms.secondCopy() && entry.copies() == 1 && !entry.added().isEmpty();
    }

    boolean isEmpty() {
        return entry.kind() == LogEntry.Kind.INSERT && entry.added().isEmpty();
    }
}
