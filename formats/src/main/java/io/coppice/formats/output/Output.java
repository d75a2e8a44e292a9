package io.coppice.formats.output;

import io.coppice.core.text.TextBuffer;
import io.coppice.core.type.Field;
import io.coppice.core.value.ValueWriter;
import io.coppice.core.vector.Vector;
import io.coppice.formats.FormatSettings;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.List;

/// What every writer works with: the result's columns, and a buffer in front of the stream.
final class Output {
    private static final int FLUSH_BYTES = 64 * 1024;

    final List<Field> fields;
    final List<ValueWriter> values;
    final FormatSettings settings;
    final TextBuffer text = new TextBuffer();
    private final TextBuffer cell = new TextBuffer();
    private final OutputStream stream;

    Output(List<Field> fields, OutputStream stream, FormatSettings settings) {
        this.fields = fields;
        this.stream = stream;
        this.settings = settings;
        this.values = fields.stream().map(field -> settings.writer(field.type())).toList();
    }

    /// A value's plain text, good until the next call.
    TextBuffer cell(ValueWriter writer, Vector vector, int row) {
        cell.clear();
        writer.write(vector, row, cell);
        return cell;
    }

    void drainIfFull() {
        if (text.size() >= FLUSH_BYTES) {
            drain(false);
        }
    }

    void drain(boolean flush) {
        try {
            if (text.size() > 0) {
                text.writeTo(stream);
                text.clear();
            }
            if (flush) {
                stream.flush();
            }
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}
