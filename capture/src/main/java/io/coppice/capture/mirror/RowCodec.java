package io.coppice.capture.mirror;

import io.coppice.capture.change.Images;
import io.coppice.capture.state.ColumnLayout;
import io.coppice.capture.value.Document;
import io.coppice.capture.value.ValueCodec;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.VectorBuilder;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/// Turns images of a layout's live columns into vectors, and back. A value that its type cannot
/// hold becomes NULL, and its text goes into the JSON object `_not_held`. One thread uses it.
public final class RowCodec {
    private final List<ColumnLayout.Held> columns;
    private final ValueCodec[] codecs;
    private final VectorBuilder[] values;
    private final VectorBuilder notHeld = new VectorBuilder(DataType.JSON.withNullable(true), 0);
    private final Map<String, Long> counts = new HashMap<>();

    public RowCodec(List<ColumnLayout.Held> columns) {
        this.columns = columns;
        codecs =
                columns.stream()
                        .map(column -> new ValueCodec(column.type()))
                        .toArray(ValueCodec[]::new);
        values =
                columns.stream()
                        .map(column -> new VectorBuilder(column.type().held(), 0))
                        .toArray(VectorBuilder[]::new);
    }

    public void append(Images images, int image) {
        Document refused = null;
        byte[] text = images.text().bytes();
        for (int i = 0; i < codecs.length; i++) {
            int cell = image + i;
            if (!images.hasText(cell)) {
                values[i].appendNull();
            } else if (!codecs[i].read(text, images.start(cell), images.end(cell), values[i])) {
                values[i].appendNull();
                refused =
                        (refused == null ? new Document() : refused)
                                .with(columns.get(i).name(), images.string(cell));
                counts.merge(columns.get(i).name(), 1L, Long::sum);
            }
        }
        if (refused == null) {
            notHeld.appendNull();
        } else {
            notHeld.appendString(refused.toString());
        }
    }

    /// The rows so far, which are good until the next append.
    public StoredRows take() {
        Map<Integer, Vector> byId = new HashMap<>();
        for (int i = 0; i < values.length; i++) {
            byId.put(columns.get(i).id(), values[i].build());
            values[i].truncate(0);
        }
        byId.put(ColumnLayout.Own.NOT_HELD.id(), notHeld.build());
        StoredRows rows = new StoredRows(byId, notHeld.size());
        notHeld.truncate(0);
        return rows;
    }

    /// How many values of each column were not held, since this was last asked.
    public Map<String, Long> takeCounts() {
        Map<String, Long> taken = Map.copyOf(counts);
        counts.clear();
        return taken;
    }

    /// Prints rows as images, one after another, and returns the first.
    public int print(StoredRows rows, Images images) {
        int width = codecs.length;
        int first = images.allocate(width * rows.size());
        for (int i = 0; i < width; i++) {
            Vector column = rows.column(columns.get(i).id());
            for (int row = 0, cell = first + i; row < rows.size(); row++, cell += width) {
                if (column.isNull(row)) {
                    images.setNull(cell);
                } else {
                    int from = images.text().size();
                    codecs[i].print(column, row, images.text());
                    images.setText(cell, from);
                }
            }
        }
        BytesVector kept = (BytesVector) rows.column(ColumnLayout.Own.NOT_HELD.id());
        for (int row = 0; row < rows.size(); row++) {
            if (!kept.isNull(row)) {
                long began =
                        rows.columns().get(ColumnLayout.Own.VALID_FROM.id())
                                        instanceof LongVector times
                                ? times.values()[row]
                                : Long.MAX_VALUE;
                restore(Document.parse(kept.string(row)), began, images, first + row * width);
            }
        }
        return first;
    }

    /// The texts are under the names that the columns had when the version began.
    private void restore(Document kept, long began, Images images, int image) {
        for (int i = 0; i < codecs.length; i++) {
            ColumnLayout.Held column = columns.get(i);
            boolean existed =
                    column.life().since() <= began
                            || column.life().replaces() != ColumnLayout.Life.NONE;
            String text = existed ? kept.optionalText(column.nameAt(began)) : null;
            if (text != null && !images.hasText(image + i)) {
                images.setText(image + i, text);
            }
        }
    }
}
