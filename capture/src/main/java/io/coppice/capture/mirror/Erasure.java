package io.coppice.capture.mirror;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.coppice.capture.change.Images;
import io.coppice.capture.change.LogRows;
import io.coppice.capture.state.FollowedTable;
import io.coppice.capture.state.Layout;
import io.coppice.capture.value.Document;
import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Evaluator;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.Bits;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vectors;
import io.coppice.storage.merge.Matches;
import io.coppice.storage.merge.Rewriter;
import io.coppice.storage.part.MemoryPart;
import io.coppice.storage.schema.TableSchema;
import io.coppice.storage.table.TableLock;
import io.coppice.storage.table.TableVersion;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;

/// Removes the past of some rows from a table's history and from the log, and from their files.
///
/// @param condition over the source's columns
public record Erasure(
        Writes writes, FollowedTable table, long logId, Expression condition, Runnable checkAlive) {
    /// How many versions and changes went.
    public record Counts(long versions, long changes) {}

    public Counts run() {
        List<Long> ids = List.of(table.stored().current(), table.stored().history(), logId);
        ids.forEach(id -> writes.transaction().lock(id, TableLock.MUTATION, checkAlive));
        Matches versions =
                Matches.find(writes.read(table.stored().history()), List.of(condition), checkAlive);
        versions.mark(writes.transaction());
        long changes = markChanges();
        // A marked row is still in its file, and so are the earlier versions in the table of
        // current rows.
        for (long id : ids) {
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
        return new Counts(versions.rows(), changes);
    }

    private long markChanges() {
        TableVersion log = writes.read(logId);
        List<Column> read = List.copyOf(condition.columns());
        List<Layout.Held> columns =
                table.stored().layout().columns().stream()
                        .filter(held -> read.stream().anyMatch(column -> column.id() == held.id()))
                        .toList();
        Evaluator evaluator = new Evaluator(List.of(condition), read);
        RowCodec codec = new RowCodec(columns);
        AtomicLong total = new AtomicLong();
        Scans.forEach(
                log,
                List.of(
                        TableSchema.ROW_NUMBER,
                        LogRows.EVENT_TIME,
                        LogRows.OLD_ROW,
                        LogRows.NEW_ROW),
                List.of(
                        Scans.call(
                                "equals",
                                LogRows.TABLE_ID,
                                Literal.of(DataType.UINT32, table.id()))),
                (part, rows) -> {
                    checkAlive.run();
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
                        long[] met =
                                Vectors.trueRows(
                                        evaluator
                                                .evaluate(codec.take().toBatch(read), Scratch.HEAP)
                                                .column(0),
                                        Scratch.HEAP);
                        Bits.or(
                                matching,
                                requireNonNull(
                                        Bits.both(
                                                met, texts.validity(), rows.size(), Scratch.HEAP)),
                                rows.size());
                    }
                    int[] picked = new int[rows.size()];
                    int count = Bits.positions(matching, rows.size(), picked);
                    Scans.mark(writes, log, part, rows, picked, count);
                    total.addAndGet(count);
                });
        return total.get();
    }

    /// Reads back a row of the log, whose columns have the names of its time.
    private static int image(byte[] json, List<Layout.Held> columns, long time, Images images) {
        List<String> names = columns.stream().map(column -> column.nameAt(time)).toList();
        int image = images.allocate(columns.size());
        try (JsonParser parser = Document.JSON.createParser(json)) {
            parser.nextToken();
            for (String name = parser.nextFieldName();
                    name != null;
                    name = parser.nextFieldName()) {
                JsonToken token = parser.nextToken();
                int start = (int) parser.currentTokenLocation().getByteOffset();
                parser.skipChildren();
                int place = names.indexOf(name);
                if (place >= 0 && token != JsonToken.VALUE_NULL) {
                    boolean quoted =
                            token == JsonToken.VALUE_STRING
                                    && columns.get(place).type().held().isJson();
                    images.setText(
                            image + place,
                            token.isStructStart()
                                    ? new String(
                                            json,
                                            start,
                                            (int) parser.currentLocation().getByteOffset() - start,
                                            UTF_8)
                                    : quoted ? Document.json(parser.getText()) : parser.getText());
                }
            }
        } catch (IOException malformed) {
            throw new CoppiceException(
                    ErrorCode.CORRUPTED_DATA,
                    "A row of the log is not JSON: " + malformed.getMessage(),
                    malformed);
        }
        return image;
    }
}
