package io.coppice.capture.mirror;

import static java.util.Objects.requireNonNull;

import io.coppice.capture.change.Images;
import io.coppice.capture.change.LogRows;
import io.coppice.capture.change.LoggedRows;
import io.coppice.capture.state.ColumnLayout;
import io.coppice.capture.state.FollowedTable;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Evaluator;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.Bits;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.Vectors;
import io.coppice.storage.merge.Rewriter;
import io.coppice.storage.part.MemoryPart;
import io.coppice.storage.schema.TableSchema;
import io.coppice.storage.table.TableLock;
import io.coppice.storage.table.TableVersion;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/// Removes the past of some rows from a table's history and from the log, and from their files.
///
/// @param condition over the source's columns
public record Erasure(
        Writes writes, FollowedTable table, long logId, Expression condition, Runnable checkAlive) {
    /// How many versions and changes went.
    ///
    /// @param times when those versions began and ended
    public record Counts(long versions, long changes, Set<Long> times) {}

    public Counts run() {
        List<Long> ids = List.of(table.stored().current(), table.stored().history(), logId);
        ids.forEach(id -> writes.transaction().lock(id, TableLock.MUTATION, checkAlive));
        List<Column> read = List.copyOf(condition.columns());
        List<ColumnLayout.Held> columns =
                read.stream()
                        .map(column -> table.stored().layout().column(column.id()).orElseThrow())
                        .toList();
        Evaluator evaluator = new Evaluator(List.of(condition), read);
        Function<StoredRows, long[]> test =
                rows ->
                        Vectors.trueRows(
                                evaluator.evaluate(rows.toBatch(read), Scratch.HEAP).column(0),
                                Scratch.HEAP);
        Set<Long> times = new HashSet<>();
        Counts counts =
                new Counts(markVersions(columns, test, times), markChanges(columns, test), times);
        // The earlier versions are still in the files of the table of current rows, too.
        ids.forEach(id -> purge(writes, id));
        return counts;
    }

    /// Takes a table's marked rows out of its files.
    static void purge(Writes writes, long id) {
        TableVersion marked = writes.read(id);
        new Rewriter(writes.work(), marked)
                .change(
                        marked.parts().stream()
                                .filter(part ->
                                        !part.marked().isEmpty() || part instanceof MemoryPart)
                                .toList(),
                        marked.definition(),
                        Map.of());
    }

    static List<Expression> changesOf(FollowedTable table) {
        return List.of(
                Scans.call("equals", LogRows.TABLE_ID, Literal.of(DataType.UINT32, table.id())));
    }

    private long mark(
            TableVersion stored,
            List<Column> columns,
            List<Expression> conjuncts,
            Function<StoredRows, long[]> test) {
        AtomicLong total = new AtomicLong();
        Scans.forEach(
                stored,
                Stream.concat(columns.stream(), Stream.of(TableSchema.ROW_NUMBER)).toList(),
                conjuncts,
                (part, rows) -> {
                    checkAlive.run();
                    int[] picked = new int[rows.size()];
                    int count = Bits.positions(test.apply(rows), rows.size(), picked);
                    Scans.mark(writes, stored, part, rows, picked, count);
                    total.addAndGet(count);
                });
        return total.get();
    }

    private long markVersions(
            List<ColumnLayout.Held> columns, Function<StoredRows, long[]> test, Set<Long> times) {
        TableVersion history = writes.read(table.stored().history());
        List<Column> read =
                Stream.concat(
                                Stream.of(
                                        ColumnLayout.Own.NOT_HELD.id(),
                                        ColumnLayout.Own.VALID_FROM.id(),
                                        ColumnLayout.Own.VALID_TO.id()),
                                columns.stream()
                                        .flatMap(held ->
                                                table.stored().layout().lineage(held).stream())
                                        .map(ColumnLayout.Held::id))
                        .distinct()
                        .map(id -> Scans.column(history, id))
                        .toList();
        return mark(
                history,
                read,
                List.of(),
                rows -> {
                    StoredRows typed = rows;
                    for (ColumnLayout.Held column : columns) {
                        typed = typed.with(column.id(), inItsType(column, rows));
                    }
                    long[] matching = test.apply(typed);
                    StoredRows erased = rows.where(matching, true);
                    for (ColumnLayout.Own end :
                            List.of(ColumnLayout.Own.VALID_FROM, ColumnLayout.Own.VALID_TO)) {
                        Arrays.stream(
                                        ((LongVector) erased.column(end.id())).values(),
                                        0,
                                        erased.size())
                                .forEach(times::add);
                    }
                    return matching;
                });
    }

    /// A column's values, with those from before its type changed read as they would be now.
    private Vector inItsType(ColumnLayout.Held column, StoredRows rows) {
        List<ColumnLayout.Held> lineage = table.stored().layout().lineage(column);
        if (lineage.size() == 1) {
            return rows.column(column.id());
        }
        Images images = new Images();
        RowCodec codec = new RowCodec(List.of(column));
        for (int row = 0, first = new RowCodec(lineage).print(rows, images);
                row < rows.size();
                row++, first += lineage.size()) {
            codec.append(
                    images,
                    IntStream.range(first, first + lineage.size())
                            .filter(images::hasText)
                            .findFirst()
                            .orElse(first));
        }
        return codec.take().column(column.id());
    }

    private long markChanges(List<ColumnLayout.Held> columns, Function<StoredRows, long[]> test) {
        RowCodec codec = new RowCodec(columns);
        return mark(
                writes.read(logId),
                List.of(LogRows.EVENT_TIME, LogRows.OLD_ROW, LogRows.NEW_ROW),
                changesOf(table),
                rows -> {
                    long[] times = ((LongVector) rows.column(LogRows.EVENT_TIME.id())).values();
                    long[] matching = Scratch.HEAP.clearBits(rows.size());
                    for (Column side : List.of(LogRows.OLD_ROW, LogRows.NEW_ROW)) {
                        BytesVector texts = (BytesVector) rows.column(side.id());
                        Images images = new Images();
                        for (int row = 0; row < rows.size(); row++) {
                            codec.append(
                                    images,
                                    texts.isNull(row)
                                            ? images.allocate(columns.size())
                                            : image(texts.get(row), columns, times[row], images));
                        }
                        Bits.or(
                                matching,
                                requireNonNull(
                                        Bits.both(
                                                test.apply(codec.take()),
                                                texts.validity(),
                                                rows.size(),
                                                Scratch.HEAP)),
                                rows.size());
                    }
                    return matching;
                });
    }

    /// Reads back a row of the log, whose columns have the names of its time.
    private static int image(
            byte[] json, List<ColumnLayout.Held> columns, long time, Images images) {
        List<String> names = columns.stream().map(column -> column.nameAt(time)).toList();
        int image = images.allocate(columns.size());
        for (LoggedRows.Member member : LoggedRows.members(json)) {
            int place = names.indexOf(member.name());
            if (place >= 0 && json[member.value()] != 'n') {
                int from = images.text().size();
                if (json[member.value()] == '"' && !columns.get(place).type().held().isJson()) {
                    images.text().append(LoggedRows.unquote(json, member.value(), member.to()));
                } else {
                    images.text().append(json, member.value(), member.to());
                }
                images.setText(image + place, from);
            }
        }
        return image;
    }
}
