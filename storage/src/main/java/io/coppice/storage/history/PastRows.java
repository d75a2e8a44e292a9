package io.coppice.storage.history;

import static java.util.Objects.requireNonNull;

import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.storage.merge.Expiry;
import io.coppice.storage.merge.Matches;
import io.coppice.storage.part.DiskPart;
import io.coppice.storage.part.MemoryPart;
import io.coppice.storage.part.Part;
import io.coppice.storage.schema.TableDefinition;
import io.coppice.storage.schema.TableSchema;
import io.coppice.storage.table.Chain;
import io.coppice.storage.table.Past;
import io.coppice.storage.table.RowTimes;
import io.coppice.storage.table.TableVersion;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/// Reads one era of a table's [Past] as ordinary tables, in whose parts the rows of other times are
/// marked. So a scan of the past skips, and does all else, as one of the present does.
public final class PastRows {
    // Stand-ins for the columns of RowTimes, which no file has, where all rows have one value.
    private static final Column ALL_BORN =
            new Column(Integer.MAX_VALUE - 3, RowTimes.BORN.name(), RowTimes.BORN.type());
    private static final Column ALL_ENDED =
            new Column(Integer.MAX_VALUE - 4, RowTimes.ENDED.name(), RowTimes.ENDED.type());

    private final Past past;
    private final Past.Era era;
    private final List<Part> current;
    private final TableDefinition definition;
    private final TableSchema timed;
    private final long first;
    private final long last;
    private final Runnable checkCancelled;

    /// The rows that were there at any time from `first` to `last`, which lie in one era.
    ///
    /// @param id what the tables that it gives are to have
    public PastRows(TableVersion table, long id, long first, long last, Runnable checkCancelled) {
        this.past = requireNonNull(table.past());
        this.era = past.eraAt(last);
        this.current = era.start() == past.eras().getLast().start() ? table.parts() : List.of();
        TableDefinition then = era.definitionAt(last);
        this.definition =
                new TableDefinition(
                        id,
                        table.definition().database(),
                        table.definition().name(),
                        then.schema(),
                        then.properties());
        this.timed =
                RowTimes.extended(
                        then.schema().withUniqueKey(List.of()),
                        List.of(RowTimes.BORN, RowTimes.ENDED),
                        Map.of());
        this.first = first;
        this.last = last;
        this.checkCancelled = checkCancelled;
    }

    /// The table's definition at the last time.
    public TableDefinition definition() {
        return definition;
    }

    /// The rows as one table. Its archive parts have no index of a unique key.
    public TableVersion asTable() {
        List<Part> parts = new ArrayList<>();
        Map<Long, Past.Ended> ended = new HashMap<>(era.ended());
        for (Part part : current) {
            Past.Ended own = ended.remove(part.entry().id());
            parts.add(restored(part, requireNonNull(past.births(part)), part.marked(), own));
        }
        ended.values()
                .forEach(
                        own -> parts.add(restored(own.part(), own.births(), all(own.part()), own)));
        era.archives().values().forEach(part -> parts.add(within(part)));
        return TableVersion.of(definition, parts);
    }

    /// @param hidden the rows that are not current
    private Part restored(
            Part part, Chain<Past.Birth> births, RoaringBitmap hidden, Past.@Nullable Ended ended) {
        RoaringBitmap marks = hidden.clone();
        if (ended != null) {
            later(ended).forEach(ending -> marks.andNot(ending.rows()));
        }
        if (marks.getLongCardinality() < size(part)) {
            marks.or(unborn(part, births));
        }
        return marks.equals(part.marked()) ? part : marked(part, marks);
    }

    private List<Past.Ending> later(Past.Ended ended) {
        return ended.endings().toList().stream().filter(ending -> ending.time() > first).toList();
    }

    private Part marked(Part part, RoaringBitmap marks) {
        marks.runOptimize();
        Part whole =
                switch (part) {
                    case DiskPart file -> file.withoutMarks();
                    case MemoryPart memtable ->
                            RowTimes.timed(memtable, definition.schema(), Map.of());
                };
        return whole.withMarks(marks, part.touched());
    }

    private Part within(DiskPart archive) {
        RoaringBitmap over =
                RoaringBitmap.flip(after(archive, RowTimes.ENDED, first), 0L, size(archive));
        if (over.getLongCardinality() < size(archive)) {
            over.or(after(archive, RowTimes.BORN, last));
        }
        return marked(archive, over);
    }

    private RoaringBitmap unborn(Part part, Chain<Past.Birth> births) {
        if (births.last().equals(Past.Birth.STORED)) {
            return after((DiskPart) part, RowTimes.BORN, last);
        }
        long born =
                births.toList().stream()
                        .filter(birth -> birth.time() <= last)
                        .mapToLong(Past.Birth::end)
                        .max()
                        .orElse(0);
        return RoaringBitmap.bitmapOfRange(born, size(part));
    }

    /// The rows whose time is a later one. Only granules with times on both sides are read.
    private RoaringBitmap after(DiskPart part, Column column, long time) {
        if (RowTimes.bound(part, column, true) <= time) {
            return new RoaringBitmap();
        }
        if (RowTimes.bound(part, column, false) > time) {
            return all(part);
        }
        Expression isLater = Expiry.call("greater", column, Literal.of(RowTimes.TYPE, time));
        return Matches.find(
                        TableVersion.of(definition.withSchema(timed), List.of(part.withoutMarks())),
                        List.of(isLater),
                        checkCancelled)
                .of(part);
    }

    private static long size(Part part) {
        return part instanceof MemoryPart memtable ? memtable.count() : part.entry().rows();
    }

    private static RoaringBitmap all(Part part) {
        return RoaringBitmap.bitmapOfRange(0, size(part));
    }

    /// The rows as several tables, whose two last columns say when each row was born and when it
    /// ended. There is at least one.
    public List<TableVersion> versions() {
        List<TableVersion> slices = new ArrayList<>();
        List<Part> bornStored = new ArrayList<>();
        List<Part> bothStored = new ArrayList<>();
        for (Part part : current) {
            Chain<Past.Birth> births = requireNonNull(past.births(part));
            RoaringBitmap marks = RoaringBitmap.or(part.marked(), unborn(part, births));
            if (part instanceof MemoryPart memtable) {
                TableSchema schema =
                        RowTimes.extended(definition.schema(), List.of(RowTimes.BORN), Map.of());
                bornStored.add(
                        RowTimes.timed(
                                        memtable,
                                        schema,
                                        Map.of(RowTimes.BORN, RowTimes.born(memtable, births)))
                                .withMarks(marks, part.touched()));
            } else if (births.last().equals(Past.Birth.STORED)) {
                bornStored.add(marked(part, marks));
            } else {
                slices.add(
                        slice(
                                List.of(marked(part, marks)),
                                births.last(),
                                Literal.nullOf(ALL_ENDED.type())));
            }
        }
        slices.add(slice(bornStored, Past.Birth.STORED, Literal.nullOf(ALL_ENDED.type())));
        for (Past.Ended ended : era.ended().values()) {
            List<Past.Ending> endings = later(ended);
            Part part = ended.part();
            RoaringBitmap unborn = endings.isEmpty() ? all(part) : unborn(part, ended.births());
            if (part instanceof MemoryPart memtable) {
                bothStored.add(
                        timed(memtable, ended.births(), endings).withMarks(unborn, part.touched()));
            } else {
                for (Past.Ending ending : endings) {
                    Part rows = part.keepingOnly(RoaringBitmap.andNot(ending.rows(), unborn));
                    slices.add(
                            slice(
                                    List.of(rows),
                                    ended.births().last(),
                                    Literal.of(ALL_ENDED.type(), ending.time())));
                }
            }
        }
        era.archives().values().forEach(part -> bothStored.add(within(part)));
        slices.removeIf(slice -> slice.parts().isEmpty());
        slices.add(TableVersion.of(definition.withSchema(timed), bothStored));
        return slices;
    }

    private Part timed(MemoryPart memtable, Chain<Past.Birth> births, List<Past.Ending> endings) {
        long[] ends = new long[memtable.count()];
        RoaringBitmap others = all(memtable);
        for (Past.Ending ending : endings) {
            ending.rows().stream().forEach(row -> ends[row] = ending.time());
            others.andNot(ending.rows());
        }
        return RowTimes.timed(
                        memtable,
                        timed,
                        Map.of(
                                RowTimes.BORN,
                                RowTimes.born(memtable, births),
                                RowTimes.ENDED,
                                ends))
                .withMarks(others, memtable.touched());
    }

    private TableVersion slice(List<Part> parts, Past.Birth birth, Literal ended) {
        boolean stored = birth.equals(Past.Birth.STORED);
        TableSchema schema =
                RowTimes.extended(
                        definition.schema().withUniqueKey(List.of()),
                        List.of(stored ? RowTimes.BORN : ALL_BORN, ALL_ENDED),
                        Map.of(
                                ALL_BORN.id(),
                                Literal.of(ALL_BORN.type(), birth.time()),
                                ALL_ENDED.id(),
                                ended));
        return TableVersion.of(definition.withSchema(schema), parts);
    }
}
