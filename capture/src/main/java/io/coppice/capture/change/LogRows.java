package io.coppice.capture.change;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coppice.capture.stream.SourceTransaction;
import io.coppice.capture.value.DoubleQuoting;
import io.coppice.capture.value.TextForm;
import io.coppice.core.expression.Column;
import io.coppice.core.text.TextBuffer;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.VectorBuilder;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// Makes the rows of `_changes`. One thread uses it.
public final class LogRows {
    public static final String TABLE = "_changes";

    private static final DataType TIME = DataType.dateTime64(6, null);
    private static final DataType NAME = DataType.STRING.withLowCardinality(true);
    private static final DataType TEXT = DataType.STRING.withNullable(true);
    private static final DataType ROW = DataType.JSON.withNullable(true);

    public static final Column EVENT_TIME = new Column(0, "event_ts", TIME);
    public static final Column XID = new Column(2, "xid", DataType.INT64);
    public static final Column ACTOR = new Column(10, "actor", TEXT);
    public static final Column REASON = new Column(11, "reason", TEXT);
    public static final Column NAMES = new Column(6, "column_names", TEXT);
    public static final Column VALUES = new Column(7, "column_values", TEXT);
    public static final Column LSN = new Column(8, "lsn", DataType.UINT64);
    public static final Column ORDINAL = new Column(9, "ordinal", DataType.UINT64);
    public static final Column OLD_ROW = new Column(12, "old_row", ROW);
    public static final Column NEW_ROW = new Column(13, "new_row", ROW);
    public static final Column TABLE_ID = new Column(14, "table_id", DataType.UINT32);
    public static final List<Column> COLUMNS =
            List.of(
                    EVENT_TIME,
                    new Column(1, "receive_ts", TIME),
                    XID,
                    new Column(3, "kind", NAME),
                    new Column(4, "schema_name", NAME),
                    new Column(5, "table_name", NAME),
                    NAMES,
                    VALUES,
                    LSN,
                    ORDINAL,
                    ACTOR,
                    REASON,
                    OLD_ROW,
                    NEW_ROW,
                    TABLE_ID);

    /// What follows the name in the log's CREATE TABLE.
    public static final String DECLARATION =
            COLUMNS.stream()
                            .map(column -> column.name() + " " + column.type())
                            .collect(Collectors.joining(", ", "(", ")"))
                    + " ENGINE = MergeTree PARTITION BY toYYYYMM(event_ts, 'UTC') ORDER BY (event_ts, ordinal)";

    private static final byte[][] KINDS =
            Stream.of(Changes.Kind.values())
                    .map(kind -> kind.name().toLowerCase(Locale.ROOT).getBytes(UTF_8))
                    .toArray(byte[][]::new);

    private final VectorBuilder[] columns =
            COLUMNS.stream()
                    .map(column -> new VectorBuilder(column.type(), 0))
                    .toArray(VectorBuilder[]::new);
    private final TextBuffer text = new TextBuffer();

    /// Hands over a row for each change, in batches that are good only during the call.
    public void write(Changes changes, Consumer<Batch> consumer) {
        for (int from = 0; from < changes.size(); from += Batch.ROWS) {
            int rows = Math.min(Batch.ROWS, changes.size() - from);
            for (int change = from; change < from + rows; change++) {
                append(changes, change);
            }
            consumer.accept(new Batch(Stream.of(columns).map(VectorBuilder::build).toList(), rows));
            Stream.of(columns).forEach(column -> column.truncate(0));
        }
    }

    @SuppressWarnings("EnumOrdinal")
    private void append(Changes changes, int change) {
        SourceTransaction transaction = changes.transaction(change);
        RowShape shape = changes.shape(change);
        Images images = changes.images();
        int row = changes.after(change);
        columns[0].appendLong(transaction.time());
        columns[1].appendLong(transaction.received());
        columns[2].appendLong(transaction.xid());
        appendText(KINDS[changes.kind(change).ordinal()], columns[3]);
        appendText(shape.schema, columns[4]);
        appendText(shape.table, columns[5]);
        if (row == Images.NONE) {
            columns[6].appendNull();
            columns[7].appendNull();
        } else {
            appendNames(images, row, shape, appendValues(images, row, shape));
        }
        columns[8].appendLong(transaction.commitPosition());
        columns[9].appendLong(changes.ordinal(change));
        appendText(transaction.actor(), columns[10]);
        appendText(transaction.reason(), columns[11]);
        appendJson(images, changes.before(change), shape, columns[12]);
        appendJson(images, row, shape, columns[13]);
        columns[14].appendLong(shape.tableId);
    }

    public static void appendText(byte @Nullable [] value, VectorBuilder out) {
        if (value == null) {
            out.appendNull();
        } else {
            out.appendBytes(value, 0, value.length);
        }
    }

    /// Returns whether no value was absent.
    private boolean appendValues(Images images, int row, RowShape shape) {
        boolean whole = true;
        text.clear();
        for (int cell = row; cell < row + shape.width(); cell++) {
            if (images.hasText(cell)) {
                DoubleQuoting.backslashed(
                        images.text().bytes(), images.start(cell), images.end(cell), text);
                text.append(' ');
            } else if (images.isAbsent(cell)) {
                whole = false;
            } else {
                text.append('"').append('"').append(' ');
            }
        }
        columns[7].appendBytes(text.bytes(), 0, Math.max(0, text.size() - 1));
        return whole;
    }

    private void appendNames(Images images, int row, RowShape shape, boolean whole) {
        if (whole) {
            appendText(shape.allNames, columns[6]);
            return;
        }
        text.clear();
        for (int i = 0; i < shape.width(); i++) {
            if (!images.isAbsent(row + i)) {
                text.append(shape.quotedNames[i]).append(' ');
            }
        }
        columns[6].appendBytes(text.bytes(), 0, Math.max(0, text.size() - 1));
    }

    private void appendJson(Images images, int row, RowShape shape, VectorBuilder out) {
        if (row == Images.NONE) {
            out.appendNull();
            return;
        }
        text.clear();
        text.append('{');
        for (int i = 0; i < shape.width(); i++) {
            int cell = row + i;
            if (images.isAbsent(cell)) {
                continue;
            }
            (text.size() > 1 ? text.append(',') : text).append(shape.jsonKeys[i]);
            if (images.hasText(cell)) {
                appendJsonValue(
                        shape.forms[i],
                        images.text().bytes(),
                        images.start(cell),
                        images.end(cell));
            } else {
                text.append("null");
            }
        }
        text.append('}');
        out.appendBytes(text.bytes(), 0, text.size());
    }

    private void appendJsonValue(TextForm form, byte[] value, int from, int to) {
        // NaN and the infinities end in a letter, and JSON has no such numbers.
        if (from < to
                && (form.isNumber()
                        ? value[to - 1] <= '9'
                        : form == TextForm.JSON || form == TextForm.JSONB)) {
            text.append(value, from, to);
        } else if (from < to && form == TextForm.BOOL) {
            text.append(value[from] == 't' ? "true" : "false");
        } else {
            DoubleQuoting.json(value, from, to, text);
        }
    }
}
