package io.coppice.core.value;

import io.coppice.core.text.JsonPrinter;
import io.coppice.core.text.JsonText;
import io.coppice.core.text.TextBuffer;
import io.coppice.core.text.Words;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.core.vector.Bits;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.VectorBuilder;
import java.nio.ByteBuffer;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/// Makes and takes apart the values of `Dynamic` and `Variant`, for one thread.
///
/// A value that comes from a document is its JSON text, and has the type that [JsonTypes] tells.
/// Any other is a zero byte, its type's length (u32), its type, and its value, as [TaggedValues]
/// has them.
public final class DynamicValues {
    private static final int TYPE_START = 1 + Integer.BYTES;

    /// One value, as a flat vector of one row.
    public record Typed(DataType type, Vector value) {}

    private final ZoneId zone;
    private final JsonTypes inferred;
    private final Map<ByteBuffer, DataType> types = new HashMap<>(0);
    private final Map<DataType, byte[]> tags = new HashMap<>(0);
    private final Map<DataType, JsonValueReader> readers = new HashMap<>(0);

    private @Nullable JsonValueReader lastReader;

    public DynamicValues(ZoneId zone) {
        this.zone = zone;
        inferred = new JsonTypes(zone);
    }

    /// Appends a row of a flat vector, which is not NULL.
    public void wrap(DataType type, Vector values, int row, TextBuffer out) {
        out.append(tags.computeIfAbsent(type, DynamicValues::tag));
        TaggedValues.writeValue(type, values, row, out);
    }

    private static byte[] tag(DataType type) {
        TextBuffer tag = new TextBuffer().append(new byte[TYPE_START]);
        TaggedValues.writeType(type.truth() ? DataType.UINT8 : type, tag);
        Words.putInt(tag.bytes(), 1, tag.size() - TYPE_START);
        return tag.toByteArray();
    }

    /// A value's type, which is that of NULL for NULL.
    public DataType typeOf(BytesVector values, int row) {
        int from = values.offsets()[row];
        if (values.isNull(row) || values.length(row) == 0) {
            return DataType.NULL;
        }
        byte[] bytes = values.bytes();
        return bytes[from] == 0
                ? types.computeIfAbsent(
                        ByteBuffer.wrap(bytes, from + TYPE_START, Words.getInt(bytes, from + 1)),
                        tag -> TaggedValues.readType(tag.duplicate()))
                : inferred.of(new JsonText(bytes).endingAt(values.offsets()[row + 1]), from);
    }

    /// Appends a value, given [its type][#typeOf].
    public void unwrap(DataType type, BytesVector values, int row, VectorBuilder out) {
        byte[] bytes = values.bytes();
        int from = values.offsets()[row];
        int to = values.offsets()[row + 1];
        if (type.kind() == Kind.NOTHING) {
            out.appendNull();
        } else if (bytes[from] == 0) {
            int start = from + TYPE_START + Words.getInt(bytes, from + 1);
            TaggedValues.readValue(type, ByteBuffer.wrap(bytes, start, to - start), out);
        } else {
            JsonValueReader reader = readerOf(type);
            JsonText json = new JsonText(bytes).endingAt(to);
            int rows = out.size();
            if (!reader.read(json, from, out)) {
                // An object from `json` may repeat a key, and then the last counts.
                TextBuffer once = new TextBuffer();
                JsonPrinter.sorted(json, from, once);
                out.truncate(rows);
                if (!reader.read(new JsonText(once.bytes()).endingAt(once.size()), 0, out)) {
                    throw ValueReader.of(type, zone).refusal(bytes, from, to);
                }
            }
        }
    }

    private JsonValueReader readerOf(DataType type) {
        JsonValueReader reader = lastReader;
        if (reader == null || !reader.type().equals(type)) {
            reader = readers.computeIfAbsent(type, _ -> new JsonValueReader(type, zone));
            lastReader = reader;
        }
        return reader;
    }

    public Typed typed(BytesVector values, int row) {
        DataType type = typeOf(values, row);
        VectorBuilder value = new VectorBuilder(type, 1);
        unwrap(type, values, row, value);
        return new Typed(type, value.build());
    }

    /// Appends bytes that order as the value does: by its type's name, and then within the type.
    public void key(BytesVector values, int row, TextBuffer out) {
        Typed value = typed(values, row);
        TaggedValues.writeValue(
                value.type, value.value, 0, out.append(value.type.toString()).append((byte) 0));
    }

    /// The values that some JSON texts are, where `null` is NULL.
    public static Vector ofJson(BytesVector texts, Scratch scratch) {
        long[] present = scratch.clearBits(texts.size());
        for (int row = 0; row < texts.size(); row++) {
            if (texts.length(row) > 0 && texts.bytes()[texts.offsets()[row]] != 'n') {
                Bits.set(present, row);
            }
        }
        return texts.withValidity(present, scratch);
    }

    /// Appends a row of a flat vector as a dynamic value.
    public void append(DataType type, Vector values, int row, VectorBuilder out) {
        if (values.isNull(row) || type.kind() == Kind.NOTHING) {
            out.appendNull();
            return;
        }
        TextBuffer held = new TextBuffer();
        wrap(type.bare(), values, row, held);
        out.appendBytes(held.bytes(), 0, held.size());
    }
}
