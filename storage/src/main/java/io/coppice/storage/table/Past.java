package io.coppice.storage.table;

import io.coppice.storage.part.DiskPart;
import io.coppice.storage.part.Part;
import io.coppice.storage.schema.TableDefinition;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongUnaryOperator;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/// What a table that keeps its history knows beside its current rows. It never changes, and its
/// times are microseconds since 1970.
///
/// A row was there at a time if it was born by then, and had not ended. Both are noted here at the
/// commit, without touching any data. Later they move into files, as the columns of [RowTimes]: a
/// merge stores the births of the rows that it carries along, and rows that have ended are
/// collected in **archive** parts. So what is kept follows the rows that changed, and not the
/// merges.
///
/// @param since the earliest time that is known
/// @param latest the time of the last commit
/// @param fileBirths by the id of each current file
/// @param memtableBirths apart from those, so that a small insert copies little
/// @param eras from the oldest to the current one
/// @param commits the latest that statements have made
public record Past(
        long since,
        long latest,
        Map<Long, Chain<Birth>> fileBirths,
        Map<Long, Chain<Birth>> memtableBirths,
        List<Era> eras,
        @Nullable Chain<Commit> commits) {
    /// The rows of a part from the birth before this one, up to the number `end`.
    public record Birth(int end, long time) {
        /// Each row has its own time, in [RowTimes#BORN].
        public static final Birth STORED = new Birth(Integer.MAX_VALUE, -1);
    }

    public record Ending(long time, RoaringBitmap rows) {}

    /// A part with rows that have ended. Its other rows may still be current.
    public record Ended(Part part, Chain<Birth> births, Chain<Ending> endings) {}

    public record Commit(long time, List<String> statements, long addedRows, long removedRows) {}

    /// A table's definition from a time on.
    public record Dated(long time, TableDefinition definition) {}

    /// A stretch of time in which no column was dropped or retyped, so that any of its parts can be
    /// read with any of its definitions. At its end, all rows end.
    ///
    /// @param ended by the part's id, as are the archives
    public record Era(
            long start,
            List<Dated> definitions,
            Map<Long, Ended> ended,
            Map<Long, DiskPart> archives) {
        public TableDefinition definitionAt(long time) {
            return definitions.reversed().stream()
                    .filter(dated -> dated.time <= time)
                    .findFirst()
                    .orElse(definitions.getFirst())
                    .definition;
        }

        Era with(Map<Long, Ended> itsEnded, Map<Long, DiskPart> itsArchives) {
            return new Era(start, definitions, itsEnded, itsArchives);
        }
    }

    public Era eraAt(long time) {
        return eras.reversed().stream()
                .filter(era -> era.start <= time)
                .findFirst()
                .orElse(eras.getFirst());
    }

    /// Those of a part that was current at the last commit.
    public @Nullable Chain<Birth> births(Part part) {
        return (part instanceof DiskPart ? fileBirths : memtableBirths).get(part.entry().id());
    }

    public List<Commit> commitList() {
        return commits == null ? List.of() : commits.toList();
    }

    /// The files with rows that have ended. One may be listed twice, and may be current too.
    public Stream<DiskPart> files() {
        return eras.stream()
                .flatMap(era ->
                        Stream.concat(
                                era.archives.values().stream(),
                                era.ended.values().stream()
                                        .map(Ended::part)
                                        .filter(DiskPart.class::isInstance)
                                        .map(DiskPart.class::cast)));
    }

    /// The same for a copy of the table.
    ///
    /// @param ids gives the id that a part has there
    /// @param copies gives a file's copy
    public Past copied(LongUnaryOperator ids, UnaryOperator<DiskPart> copies) {
        return new Past(
                since,
                latest,
                rekeyed(fileBirths, ids, births -> births),
                rekeyed(memtableBirths, ids, births -> births),
                eras.stream()
                        .map(era ->
                                era.with(
                                        rekeyed(era.ended, ids, ended -> copied(ended, copies)),
                                        rekeyed(era.archives, ids, copies)))
                        .toList(),
                commits);
    }

    private static Ended copied(Ended ended, UnaryOperator<DiskPart> copies) {
        return ended.part instanceof DiskPart file
                ? new Ended(copies.apply(file), ended.births, ended.endings)
                : ended;
    }

    private static <T> Map<Long, T> rekeyed(
            Map<Long, T> byId, LongUnaryOperator ids, UnaryOperator<T> change) {
        Map<Long, T> result = new HashMap<>();
        byId.forEach((id, value) -> result.put(ids.applyAsLong(id), change.apply(value)));
        return result;
    }
}
