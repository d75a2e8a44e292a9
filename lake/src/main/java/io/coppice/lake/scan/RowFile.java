package io.coppice.lake.scan;

import io.coppice.core.bounds.Bounds;
import io.coppice.core.task.MemoryBudget;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.Scratch;
import io.coppice.engine.schedule.QueryContext;
import io.coppice.formats.parquet.ParquetField;
import io.coppice.formats.parquet.ParquetFile;
import io.coppice.formats.parquet.RowGroupReader;
import io.coppice.formats.parquet.WantedRows;
import io.coppice.io.Location;
import io.coppice.io.ReadErrors;
import io.coppice.lake.metadata.IcebergField;
import java.io.IOException;
import java.time.ZoneOffset;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import java.util.stream.Stream;

/// A Parquet file of a table, read as some of the table's fields. Several threads may read it.
final class RowFile {
    /// Takes a batch, which is good only during the call.
    interface Rows {
        /// Takes the next rows.
        ///
        /// @param position that of its first row in the file
        /// @param bytes about how many were read for it
        void accept(Batch batch, long position, long bytes);
    }

    private final String name;
    private final ParquetFile file;
    private final List<Projection.Member> members;
    private final List<Integer> read;
    private final long[] starts;

    /// Reads the footer.
    RowFile(Location location, FieldMatcher matcher, List<IcebergField> fields) {
        name = matcher.file();
        matcher.entry().checkFormat("PARQUET", name);
        try {
            file = ParquetFile.open(location, name, ZoneOffset.UTC, _ -> true, _ -> false);
        } catch (IOException failure) {
            throw ReadErrors.unreadable(name, failure);
        }
        List<ParquetField> stored = file.fieldTree();
        members = fields.stream().map(field -> matcher.member(field, stored)).toList();
        read =
                members.stream()
                        .flatMap(member ->
                                member instanceof Projection.Stored column
                                        ? Stream.of(column.place())
                                        : Stream.empty())
                        .distinct()
                        .toList();
        starts = new long[file.rowGroups() + 1];
        for (int group = 0; group < file.rowGroups(); group++) {
            starts[group + 1] = starts[group] + file.rows(group);
        }
    }

    int rowGroups() {
        return file.rowGroups();
    }

    /// The rows of a row group that may match.
    ///
    /// @param mayMatch is given the bounds of the fields, by their place
    WantedRows search(int group, Predicate<IntFunction<Bounds>> mayMatch) {
        try {
            return file.search(
                    group, stored -> mayMatch.test(place -> members.get(place).bounds(stored)));
        } catch (IOException failure) {
            throw ReadErrors.unreadable(name, failure);
        }
    }

    void read(int group, WantedRows wanted, MemoryBudget memory, Scratch scratch, Rows rows) {
        try (RowGroupReader reader = file.read(wanted, read, memory)) {
            int mark = scratch.mark();
            for (Batch batch = reader.next(scratch); batch != null; batch = reader.next(scratch)) {
                rows.accept(
                        projected(batch, scratch),
                        starts[group] + reader.reached() - batch.rows(),
                        batch.rows() * reader.bytesEachRow());
                scratch.release(mark);
            }
        } catch (IOException failure) {
            throw ReadErrors.unreadable(name, failure);
        }
    }

    void readAll(QueryContext context, Consumer<Batch> taker) {
        Scratch scratch = new Scratch();
        for (int group = 0; group < rowGroups(); group++) {
            if (file.rows(group) > 0) {
                read(
                        group,
                        file.allRows(group),
                        context.memory(),
                        scratch,
                        (batch, _, _) -> {
                            context.checkAlive();
                            taker.accept(batch);
                        });
            }
        }
    }

    private Batch projected(Batch stored, Scratch scratch) {
        return new Batch(
                members.stream()
                        .map(member ->
                                member.values(
                                        place -> stored.column(read.indexOf(place)),
                                        stored.rows(),
                                        scratch))
                        .toList(),
                stored.rows());
    }
}
