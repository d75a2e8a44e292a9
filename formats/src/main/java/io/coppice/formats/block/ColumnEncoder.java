package io.coppice.formats.block;

import io.coppice.core.text.TextBuffer;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.ListVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.TupleVector;
import io.coppice.core.vector.Vector;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// Gathers one column of a block from many vectors, in the bytes that it is written as.
final class ColumnEncoder {
    private final DataType type;
    private final List<ColumnEncoder> children;
    private final @Nullable KeyEncoder keys;
    private final @Nullable DynamicEncoder dynamic;
    private final TextBuffer nulls = new TextBuffer();

    /// The values of a plain type, or the ends of arrays.
    private final TextBuffer values = new TextBuffer();

    private boolean hasNull;
    private long elements;

    /// @param type as it is [written][BlockLayout#written]
    ColumnEncoder(DataType type, BlockLayout layout) {
        this.type = type;
        children =
                type.elements().stream()
                        .map(element -> new ColumnEncoder(element, layout))
                        .toList();
        dynamic = type.describesItself() ? new DynamicEncoder(type, layout) : null;
        keys = type.lowCardinality() ? new KeyEncoder(type) : null;
    }

    void append(Vector given, int rows, Scratch scratch) {
        if (keys != null) {
            keys.append(given, rows, scratch);
            return;
        }
        Vector vector = given.flat(scratch);
        if (type.nullable() && !type.isDynamic()) {
            appendNulls(vector, rows);
        }
        if (dynamic != null) {
            dynamic.append((BytesVector) vector, rows);
            return;
        }
        switch (vector) {
            case ListVector list -> {
                for (int row = 1; row <= rows; row++) {
                    BinaryText.word(values, elements + list.offsets()[row], Long.BYTES);
                }
                elements += list.offsets()[rows];
                children.getFirst().append(list.elements(), list.offsets()[rows], scratch);
            }
            case TupleVector _ when children.isEmpty() -> values.append(new byte[rows]);
            case TupleVector tuple -> {
                for (int i = 0; i < children.size(); i++) {
                    children.get(i).append(tuple.fields().get(i), rows, scratch);
                }
            }
            default -> ValueEncoding.write(type, vector, 0, rows, values);
        }
    }

    private void appendNulls(Vector vector, int rows) {
        byte[] bytes = nulls.reserve(rows);
        int start = nulls.size();
        int any = 0;
        for (int row = 0; row < rows; row++) {
            bytes[start + row] = (byte) (vector.isNull(row) ? 1 : 0);
            any |= bytes[start + row];
        }
        hasNull |= any != 0;
        nulls.resize(start + rows);
    }

    /// See [RowBinaryTypes#narrowed].
    private boolean showsNulls() {
        return type.nullable() && (hasNull || !type.isComposite());
    }

    /// The type that the rows so far need.
    DataType type() {
        return type.withElements(children.stream().map(ColumnEncoder::type).toList())
                .withNullable(showsNulls());
    }

    long byteSize() {
        long bytes = keys != null ? keys.byteSize() : (long) nulls.size() + values.size();
        bytes += dynamic == null ? 0 : dynamic.byteSize();
        for (ColumnEncoder child : children) {
            bytes += child.byteSize();
        }
        return bytes;
    }

    void writeVersions(TextBuffer out) {
        if (keys != null) {
            BinaryText.word(out, BlockLayout.DICTIONARY_VERSION, Long.BYTES);
        }
        if (dynamic != null) {
            dynamic.drainTo(out, values);
        }
        children.forEach(child -> child.writeVersions(out));
    }

    /// Writes the rows, and forgets them.
    void drainTo(TextBuffer out) {
        if (keys != null) {
            keys.writeTo(out);
            keys.clear();
        } else if (showsNulls()) {
            out.append(nulls.bytes(), 0, nulls.size());
        }
        out.append(values.bytes(), 0, values.size());
        children.forEach(child -> child.drainTo(out));
        nulls.clear();
        values.clear();
        hasNull = false;
        elements = 0;
    }
}
