package io.coppice.capture.undo;

import io.coppice.capture.change.Images;
import io.coppice.capture.mirror.RowCodec;
import io.coppice.capture.mirror.StoredRows;
import io.coppice.capture.mirror.Versions;
import io.coppice.capture.source.Plugin;
import io.coppice.capture.source.SourceTable;
import io.coppice.capture.state.ColumnLayout;
import io.coppice.capture.state.FollowedTable;
import io.coppice.capture.value.TextForm;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Evaluator;
import io.coppice.core.expression.Expression;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vectors;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/// Finds how one table's own rows differ between the two ends of an [Undo]'s span. Those of the
/// tables that inherit from it are theirs.
final class Difference {
    private static final int BYTES_OF_ROW = 200;

    /// The versions with one key or, if there is no key, with the same values.
    private static final class Row {
        String before = "";
        String after = "";
        long countBefore;
        long countAfter;

        /// How many such rows there are in the end, the untouched ones too.
        long copies;

        boolean wanted;
        boolean doubtful;
    }

    private final Undo undo;
    private final FollowedTable table;
    private final List<ColumnLayout.Held> columns;
    private final List<ColumnLayout.Held> key;
    private final @Nullable Expression filter;
    private final RowCodec codec;
    private final Images images = new Images();
    private final Map<String, Row> rows = new LinkedHashMap<>();

    /// The places of the columns whose NULL in the stream may have been NaN or infinity.
    private final List<Integer> lossy;

    Difference(Undo undo, FollowedTable table, @Nullable Expression filter) {
        this.undo = undo;
        this.table = table;
        this.filter = filter;
        columns = table.stored().layout().live();
        codec = new RowCodec(columns);
        SourceTable source = table.source();
        List<Integer> numbers =
                source.partitioned() || !source.primaryKey().isEmpty()
                        ? source.primaryKey()
                        : source.leaf(source.oid()).map(SourceTable.Leaf::key).orElse(List.of());
        List<ColumnLayout.Held> held =
                columns.stream().filter(column -> numbers.contains(column.number())).toList();
        key = held.size() == numbers.size() ? held : List.of();
        boolean losesNumbers = undo.state().definition().installed().plugin() == Plugin.WAL2JSON;
        lossy =
                IntStream.range(0, columns.size())
                        .filter(i -> {
                            TextForm form = columns.get(i).type().outerForm();
                            return losesNumbers && form.isNumber() && !form.isInteger();
                        })
                        .boxed()
                        .toList();
    }

    Reversal find() {
        Versions.readChanged(
                undo.state().snapshot(), table.stored(), undo.after(), undo.last(), this::add);
        if (key.isEmpty() && !rows.isEmpty()) {
            Versions.readAsOf(
                    undo.state().snapshot(), table.stored(), undo.last(), this::countCopies);
        }
        List<Reversal.Step> steps = new ArrayList<>();
        for (Row row : rows.values()) {
            if (row.wanted) {
                addSteps(row, steps);
            }
        }
        return new Reversal(table, key, steps);
    }

    private void addSteps(Row row, List<Reversal.Step> steps) {
        if (row.doubtful) {
            throw undo.refusal(
                    table,
                    "a row has NULL for a number, and wal2json sends NaN and infinity as NULL too");
        }
        if (key.isEmpty()) {
            boolean restores = row.countBefore > row.countAfter;
            Reversal.Step step =
                    new Reversal.Step(
                            restores, Reversal.NONE, row.copies, restores ? row.before : row.after);
            for (long i = Math.abs(row.countBefore - row.countAfter); i > 0; i--) {
                steps.add(step);
            }
        } else if (row.countBefore > 1 || row.countAfter > 1) {
            throw undo.refusal(
                    table,
                    "it has got its key since, and several rows had the same value of it then");
        } else if (!row.before.equals(row.after)) {
            long pair = row.countBefore == row.countAfter ? steps.size() : Reversal.NONE;
            if (row.countAfter > 0) {
                steps.add(new Reversal.Step(false, pair, Reversal.NONE, row.after));
            }
            if (row.countBefore > 0) {
                steps.add(new Reversal.Step(true, pair, Reversal.NONE, row.before));
            }
        }
    }

    private void add(StoredRows versions) {
        long[] began = ((LongVector) versions.column(ColumnLayout.Own.VALID_FROM.id())).values();
        long[] matches = matches(versions);
        int image = print(versions);
        for (int i = 0; i < versions.size(); i++, image += columns.size()) {
            long leaf = leafOf(versions, i);
            undo.checkLeaf(table, leaf);
            if (!isOwn(leaf)) {
                continue;
            }
            String values = text(image, columns);
            undo.hold(2L * values.length() + BYTES_OF_ROW);
            Row row =
                    rows.computeIfAbsent(key.isEmpty() ? values : text(image, key), _ -> new Row());
            row.wanted |= matches == null || (matches[i >>> 6] >>> i & 1) != 0;
            if (began[i] <= undo.after()) {
                row.before = values;
                row.countBefore++;
            } else {
                row.after = values;
                row.countAfter++;
            }
            for (int place : lossy) {
                // A version without a transaction is from a copy, which loses nothing.
                row.doubtful |=
                        !images.hasText(image + place)
                                && !versions.column(
                                                table.stored().layout().id(ColumnLayout.Stamp.XID))
                                        .isNull(i);
            }
        }
    }

    private void countCopies(StoredRows versions) {
        int image = print(versions);
        for (int i = 0; i < versions.size(); i++, image += columns.size()) {
            Row row = isOwn(leafOf(versions, i)) ? rows.get(text(image, columns)) : null;
            if (row != null) {
                row.copies++;
            }
        }
    }

    private long @Nullable [] matches(StoredRows versions) {
        if (filter == null) {
            return null;
        }
        List<Column> read = List.copyOf(filter.columns());
        return Vectors.trueRows(
                new Evaluator(List.of(filter), read)
                        .evaluate(versions.toBatch(read), Scratch.HEAP)
                        .column(0),
                Scratch.HEAP);
    }

    private int print(StoredRows versions) {
        undo.checkAlive();
        images.clear();
        return codec.print(versions, images);
    }

    private static long leafOf(StoredRows versions, int row) {
        return ((LongVector) versions.column(ColumnLayout.Own.LEAF.id())).values()[row];
    }

    private boolean isOwn(long leaf) {
        return table.source().partitioned() || leaf == 0 || leaf == table.source().oid();
    }

    private String text(int image, List<ColumnLayout.Held> wanted) {
        StringBuilder text = new StringBuilder();
        for (int i = 0, next = 0; next < wanted.size(); i++) {
            if (columns.get(i).id() == wanted.get(next).id()) {
                int cell = image + i;
                text.append(", ")
                        .append(
                                images.hasText(cell)
                                        ? Literals.of(
                                                images.text().bytes(),
                                                images.start(cell),
                                                images.end(cell))
                                        : "NULL");
                next++;
            }
        }
        return text.toString();
    }
}
