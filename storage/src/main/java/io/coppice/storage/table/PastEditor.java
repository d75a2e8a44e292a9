package io.coppice.storage.table;

import static java.util.Objects.requireNonNull;

import io.coppice.core.expression.Column;
import io.coppice.storage.part.DiskPart;
import io.coppice.storage.part.MemoryPart;
import io.coppice.storage.part.Part;
import io.coppice.storage.schema.TableDefinition;
import io.coppice.storage.schema.TableSchema;
import io.coppice.storage.table.Past.Birth;
import io.coppice.storage.table.Past.Ended;
import io.coppice.storage.table.Past.Ending;
import io.coppice.storage.table.Past.Era;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/// Makes a table's next [Past]. It reads no data, so the log's replay gives the same.
final class PastEditor {
    /// At least so many of the latest commits are remembered with their statements.
    private static final int KEPT_COMMITS = 10_000;

    private final Past past;
    private final Change.Stamp stamp;
    private final boolean endsEra;
    private Map<Long, Ended> ended;
    private boolean ownsEnded;
    private long addedRows;
    private long removedRows;

    private PastEditor(Past past, Change.Stamp stamp, boolean endsEra) {
        this.past = past;
        this.stamp = stamp;
        this.endsEra = endsEra;
        this.ended = past.eras().getLast().ended();
    }

    /// The past after a commit. Whatever the commit did, the rows that only `before` has have
    /// ended, and those that only `after` has are born, unless a merge carried them.
    static @Nullable Past stamped(TableVersion before, TableVersion after, Change.Stamp stamp) {
        if (after.definition().retention().isZero()) {
            return null;
        }
        Past past = before.past();
        if (past == null) {
            long time = stamp.time();
            return stamped(
                    TableVersion.of(after.definition(), List.of())
                            .withPast(
                                    new Past(
                                            time,
                                            time,
                                            Map.of(),
                                            Map.of(),
                                            List.of(newEra(time, after.definition())),
                                            null)),
                    after,
                    stamp);
        }
        return new PastEditor(past, stamp, !continues(before.schema(), after.schema()))
                .compare(before, after);
    }

    private static Era newEra(long time, TableDefinition definition) {
        return new Era(time, List.of(new Past.Dated(time, definition)), Map.of(), Map.of());
    }

    /// Whether parts that were written with either schema can be read with the other.
    private static boolean continues(TableSchema old, TableSchema next) {
        if (old.equals(next) && old.types().equals(next.types())) {
            return true;
        }
        List<Column> had = old.storedColumns();
        return next.storedColumns().containsAll(had)
                && next.storedColumns().stream()
                        .allMatch(column ->
                                had.contains(column)
                                        ? had.get(had.indexOf(column)).type().equals(column.type())
                                                && Objects.equals(
                                                        old.backfill().get(column.id()),
                                                        next.backfill().get(column.id()))
                                        : column.id() >= old.nextId()
                                                && next.backfill().containsKey(column.id()))
                && old.partitionBy().equals(next.partitionBy())
                && (old.reducer() == null || old.orderBy().equals(next.orderBy()));
    }

    @SuppressWarnings("ReferenceEquality") // What a commit leaves alone stays the same object.
    private Past compare(TableVersion before, TableVersion after) {
        Map<Long, Chain<Birth>> files =
                before.files == after.files && !endsEra
                        ? past.fileBirths()
                        : compare(before.files, after.files);
        Map<Long, Chain<Birth>> memtables = compare(before.memtables, after.memtables);
        List<Era> eras = new ArrayList<>(past.eras());
        Era era = eras.removeLast();
        List<Past.Dated> definitions = era.definitions();
        if (!endsEra && before.definition() != after.definition()) {
            definitions = new ArrayList<>(definitions);
            definitions.add(new Past.Dated(stamp.time(), after.definition()));
        }
        eras.add(new Era(era.start(), definitions, ended, era.archives()));
        if (endsEra) {
            eras.add(newEra(stamp.time(), after.definition()));
        }
        return new Past(past.since(), stamp.time(), files, memtables, eras, commits());
    }

    @SuppressWarnings("ReferenceEquality") // As above.
    private Map<Long, Chain<Birth>> compare(
            Map<Long, ? extends Part> before, Map<Long, ? extends Part> after) {
        before.forEach((id, old) -> {
            Part next = after.get(id);
            if (next != old || endsEra) {
                end(old, next);
            }
        });
        Map<Long, Chain<Birth>> births = new HashMap<>();
        after.forEach((id, part) -> {
            Part old = before.get(id);
            Chain<Birth> known = old == null ? null : past.births(old);
            if (known == null && stamp.merged().contains(id) && !endsEra) {
                known = Chain.append(null, Birth.STORED);
            } else if (known == null || size(part) > known.last().end()) {
                addedRows += known == null ? part.liveRows() : size(part) - known.last().end();
                known = Chain.append(known, new Birth(size(part), stamp.time()));
            }
            births.put(id, known);
        });
        return births;
    }

    private void end(Part old, @Nullable Part next) {
        long id = old.entry().id();
        RoaringBitmap live = RoaringBitmap.flip(old.marked(), 0L, size(old));
        RoaringBitmap rows = next == null ? live : RoaringBitmap.and(live, next.marked());
        RoaringBitmap carried = stamp.carried().get(id);
        if (carried != null && !endsEra) {
            rows = RoaringBitmap.andNot(rows, carried);
        }
        removedRows += rows.getLongCardinality();
        rows = endsEra ? live : rows;
        if (!rows.isEmpty()) {
            rows.runOptimize();
            if (!ownsEnded) {
                ended = new HashMap<>(ended);
                ownsEnded = true;
            }
            Ended known = ended.get(id);
            ended.put(
                    id,
                    new Ended(
                            old instanceof DiskPart file ? file.withoutMarks() : old,
                            requireNonNull(past.births(old)),
                            Chain.append(
                                    known == null ? null : known.endings(),
                                    new Ending(stamp.time(), rows))));
        }
    }

    /// How many numbers a part has given to rows.
    private static int size(Part part) {
        return part instanceof MemoryPart memtable ? memtable.count() : (int) part.entry().rows();
    }

    private @Nullable Chain<Past.Commit> commits() {
        if (stamp.statements().isEmpty()) {
            return past.commits();
        }
        Chain<Past.Commit> all =
                Chain.append(
                        past.commits(),
                        new Past.Commit(stamp.time(), stamp.statements(), addedRows, removedRows));
        return all.size() < KEPT_COMMITS * 5 / 4
                ? all
                : Chain.of(all.toList().subList(all.size() - KEPT_COMMITS, all.size()));
    }

    /// The past without what only times before `horizon` need.
    static Past since(Past past, long horizon) {
        List<Era> eras = new ArrayList<>();
        long first = past.eraAt(horizon).start();
        for (Era era : past.eras()) {
            if (era.start() >= first) {
                Map<Long, DiskPart> archives = new HashMap<>(era.archives());
                archives.values()
                        .removeIf(part -> RowTimes.bound(part, RowTimes.ENDED, true) <= horizon);
                List<Past.Dated> definitions = era.definitions();
                int old = (int) definitions.stream().filter(each -> each.time() <= horizon).count();
                eras.add(
                        new Era(
                                era.start(),
                                List.copyOf(
                                        definitions.subList(
                                                Math.max(0, old - 1), definitions.size())),
                                endedAfter(era, era.ended().keySet(), horizon),
                                archives));
            }
        }
        Chain<Past.Commit> commits = past.commits();
        return new Past(
                Math.max(past.since(), horizon),
                Math.max(past.latest(), horizon),
                past.fileBirths(),
                past.memtableBirths(),
                eras,
                commits == null ? null : commits.filter(commit -> commit.time() >= horizon));
    }

    /// An era's endings, of which some parts keep only those after a time.
    private static Map<Long, Ended> endedAfter(Era era, Set<Long> parts, long time) {
        Map<Long, Ended> left = new HashMap<>(era.ended());
        for (long id : parts) {
            left.computeIfPresent(
                    id,
                    (_, ended) -> {
                        Chain<Ending> later = ended.endings().filter(each -> each.time() > time);
                        return later == null
                                ? null
                                : new Ended(ended.part(), ended.births(), later);
                    });
        }
        return left;
    }

    /// The past in which some new archive parts stand for older parts.
    static Past archived(@Nullable Past past, Change.Archive archive, List<DiskPart> written) {
        Era era = past == null ? null : past.eraAt(archive.era());
        if (past == null
                || era == null
                || era.start() != archive.era()
                || !archive.replaced().stream().allMatch(id -> holds(era, id, archive.upTo()))) {
            throw TableDraft.conflict("The table's history was changed");
        }
        Map<Long, DiskPart> archives = new HashMap<>(era.archives());
        archives.keySet().removeAll(archive.replaced());
        written.forEach(part -> archives.put(part.entry().id(), part));
        Era changed = era.with(endedAfter(era, archive.replaced(), archive.upTo()), archives);
        return new Past(
                past.since(),
                past.latest(),
                past.fileBirths(),
                past.memtableBirths(),
                past.eras().stream()
                        .map(each -> each.start() == era.start() ? changed : each)
                        .toList(),
                past.commits());
    }

    private static boolean holds(Era era, long partId, long upTo) {
        Ended ended = era.ended().get(partId);
        return ended == null
                ? era.archives().containsKey(partId)
                : ended.endings().toList().getFirst().time() <= upTo;
    }
}
