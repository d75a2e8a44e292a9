package io.coppice.lake.scan;

import io.coppice.core.hash.KeyTable;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.Bits;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.engine.schedule.QueryContext;
import io.coppice.engine.schedule.Sink;
import io.coppice.engine.schedule.Worker;
import io.coppice.formats.parquet.WantedRows;
import io.coppice.lake.metadata.IcebergField;
import io.coppice.lake.metadata.TableMetadata;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.PeekableIntIterator;
import org.roaringbitmap.RoaringBitmap;

/// The live rows of one data file, in morsels.
final class DataFileScan {
    /// Some rows that any thread may read.
    interface Morsel {
        void read(Worker worker, Sink sink);
    }

    private static final int ROWS_A_MORSEL = 16 * Batch.ROWS;

    private final ScanPlanner.Task task;
    private final DeleteFiles deletes;
    private final QueryContext context;
    private final int outputs;

    /// The scan's columns, then those by which rows are deleted.
    private final List<IcebergField> fields;

    private final List<Projection.Member> known;

    /// Absent if the manifest tells all the fields, as for `count()`.
    private final @Nullable RowFile file;

    private @Nullable RoaringBitmap deleted;
    private long next;

    /// Reads the footer, if any column is needed.
    DataFileScan(
            ScanPlanner.Task task,
            List<IcebergField> columns,
            TableMetadata table,
            DeleteFiles deletes,
            QueryContext context) {
        this.task = task;
        this.deletes = deletes;
        this.context = context;
        outputs = columns.size();
        fields =
                Stream.concat(
                                columns.stream(),
                                task.keys().stream().flatMap(keys -> keys.columns.stream()))
                        .toList();
        String location = task.file().location();
        FieldMatcher matcher =
                new FieldMatcher(table.files().name(location), task.file(), table.mappedNames());
        known = fields.stream().flatMap(field -> Stream.ofNullable(matcher.known(field))).toList();
        file =
                known.size() == fields.size()
                        ? null
                        : new RowFile(table.files().open(location), matcher, fields);
    }

    /// The next rows that may match, or `null` at the end.
    @Nullable Morsel next(Pruner pruner) {
        RowFile rows = file;
        if (rows == null) {
            long from = next;
            next = Math.min(task.file().rows(), from + ROWS_A_MORSEL);
            long to = next;
            return from >= to
                    ? null
                    : (worker, sink) -> repeat(from, to, worker, live(worker, sink));
        }
        while (next < rows.rowGroups()) {
            int group = (int) next++;
            WantedRows wanted = rows.search(group, pruner::mayMatch);
            if (!wanted.spans().isEmpty()) {
                return (worker, sink) -> {
                    RowFile.Rows live = live(worker, sink);
                    rows.read(
                            group,
                            wanted,
                            context.memory(),
                            worker.scratch(),
                            (batch, position, bytes) -> {
                                context.countRead(batch.rows(), bytes);
                                live.accept(batch, position, bytes);
                            });
                };
            }
        }
        return null;
    }

    private void repeat(long from, long to, Worker worker, RowFile.Rows rows) {
        Scratch scratch = worker.scratch();
        int mark = scratch.mark();
        for (long position = from; position < to; position += Batch.ROWS) {
            int count = (int) Math.min(Batch.ROWS, to - position);
            rows.accept(
                    new Batch(
                            known.stream()
                                    .map(member ->
                                            member.values(List.<Vector>of()::get, count, scratch))
                                    .toList(),
                            count),
                    position,
                    0);
            scratch.release(mark);
        }
    }

    /// Passes on the rows that are not deleted, before any filter sees them.
    private RowFile.Rows live(Worker worker, Sink sink) {
        RoaringBitmap positions = deletedPositions();
        List<KeyTable.Finder> finders =
                task.keys().stream().map(keys -> keys.finder(deletes)).toList();
        return (batch, position, _) -> {
            worker.checkAlive();
            Scratch scratch = worker.scratch();
            Batch rows = new Batch(batch.columns().subList(0, outputs), batch.rows());
            if (!positions.isEmpty() || !finders.isEmpty()) {
                long[] live = Bits.allSet(batch.rows(), scratch);
                PeekableIntIterator gone = positions.getIntIterator();
                gone.advanceIfNeeded((int) position);
                while (gone.hasNext()
                        && Integer.toUnsignedLong(gone.peekNext()) < position + batch.rows()) {
                    Bits.clear(live, (int) (gone.next() - position));
                }
                for (int i = 0, from = outputs; i < finders.size(); i++) {
                    DeletedKeys keys = task.keys().get(i);
                    keys.strike(
                            finders.get(i),
                            batch.columns().subList(from, from + keys.columns.size()),
                            task.file().sequence(),
                            live,
                            scratch);
                    from += keys.columns.size();
                }
                rows = rows.filter(live, scratch);
            }
            if (rows.rows() > 0) {
                sink.accept(rows, worker);
            }
        };
    }

    private synchronized RoaringBitmap deletedPositions() {
        if (deleted == null) {
            deleted =
                    RoaringBitmap.or(
                            task.positions().stream()
                                    .map(positions -> deletes.positions(positions, task.file()))
                                    .iterator());
        }
        return deleted;
    }
}
