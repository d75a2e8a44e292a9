package io.coppice.core.value;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.text.TextBuffer;
import io.coppice.core.text.Words;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.core.type.TypeDescriptor;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.DoubleVector;
import io.coppice.core.vector.ListVector;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.TupleVector;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.VectorBuilder;
import io.coppice.core.vector.WideVector;
import java.nio.ByteBuffer;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;

/// Types and values as bytes, for what a `Dynamic` holds. Parts store these, so they never change.
///
/// ```
/// type    its kind's name (text), four flags (u8), size and scale (words), the zone and the unit
///         (texts), its members (list of types), its labels (list of text and word)
/// value   if the type has NULL, 1 for it or else 0; then by its lane a word, two words, a text,
///         a list of values, or each field
/// word    64 bits, highest first, changed so that they order as bytes
/// text    its bytes, with a 1 after each 0, and then two zeros
/// list    a 1 ahead of each item, and then a 0
/// ```
///
/// So values of one type order as their bytes do.
final class TaggedValues {
    private TaggedValues() {}

    static void writeType(DataType type, TextBuffer out) {
        if (type.isState()) {
            throw new CoppiceException(
                    ErrorCode.CANNOT_CONVERT_TYPE, "A Dynamic or a Variant cannot hold " + type);
        }
        TypeDescriptor stored = type.base().descriptor();
        writeText(type.kind().name().getBytes(UTF_8), out);
        out.append(
                (byte)
                        ((type.nullable() ? 1 : 0)
                                | (type.lowCardinality() ? 2 : 0)
                                | (stored.flag() ? 4 : 0)
                                | (stored.truth() ? 8 : 0)));
        writeWord(stored.size(), out);
        writeWord(stored.scale(), out);
        writeText((stored.zone() == null ? "" : stored.zone().getId()).getBytes(UTF_8), out);
        writeText(stored.unit().getBytes(UTF_8), out);
        stored.elements().forEach(element -> writeType(element, out.append((byte) 1)));
        out.append((byte) 0);
        for (DataType.Label label : stored.labels()) {
            writeText(label.name().getBytes(UTF_8), out.append((byte) 1));
            writeWord(label.value(), out);
        }
        out.append((byte) 0);
    }

    static DataType readType(ByteBuffer in) {
        Kind kind = Kind.valueOf(readText(in).toString());
        int flags = in.get();
        int size = (int) in.getLong();
        int scale = (int) in.getLong();
        String zone = readText(in).toString();
        String unit = readText(in).toString();
        List<DataType> elements = new ArrayList<>();
        while (in.get() == 1) {
            elements.add(readType(in));
        }
        List<DataType.Label> labels = new ArrayList<>();
        while (in.get() == 1) {
            labels.add(new DataType.Label(readText(in).toString(), (int) in.getLong()));
        }
        TypeDescriptor stored =
                new TypeDescriptor(
                        (flags & 4) != 0,
                        (flags & 8) != 0,
                        size,
                        scale,
                        zone.isEmpty() ? null : ZoneId.of(zone),
                        unit,
                        elements,
                        labels,
                        null);
        return DataType.of(kind.restore(stored))
                .withNullable((flags & 1) != 0)
                .withLowCardinality((flags & 2) != 0);
    }

    /// Appends a row of a flat vector.
    static void writeValue(DataType type, Vector values, int row, TextBuffer out) {
        if (type.nullable()) {
            out.append((byte) (values.isNull(row) ? 1 : 0));
            if (values.isNull(row)) {
                return;
            }
        }
        switch (values) {
            case LongVector longs -> writeWord(longs.values()[row] ^ sign(type), out);
            case DoubleVector floats -> {
                long bits = Double.doubleToLongBits(floats.values()[row]);
                writeWord(bits ^ (bits >> 63 | Long.MIN_VALUE), out);
            }
            case WideVector wide -> {
                writeWord(wide.high()[row] ^ sign(type), out);
                writeWord(wide.low()[row], out);
            }
            case BytesVector strings -> writeText(strings.get(row), out);
            case ListVector list -> {
                for (int i = list.offsets()[row]; i < list.offsets()[row + 1]; i++) {
                    writeValue(type.element(), list.elements(), i, out.append((byte) 1));
                }
                out.append((byte) 0);
            }
            case TupleVector tuple -> {
                for (int i = 0; i < type.elements().size(); i++) {
                    writeValue(type.elements().get(i), tuple.fields().get(i), row, out);
                }
            }
            default -> throw new IllegalArgumentException("not flat");
        }
    }

    static void readValue(DataType type, ByteBuffer in, VectorBuilder out) {
        if (type.nullable() && in.get() == 1) {
            out.appendNull();
            return;
        }
        switch (type.lane()) {
            case LONG -> out.appendLong(in.getLong() ^ sign(type));
            case DOUBLE -> {
                long word = in.getLong();
                out.appendDouble(Double.longBitsToDouble(word ^ (~word >> 63 | Long.MIN_VALUE)));
            }
            case WIDE -> out.appendWide(in.getLong() ^ sign(type), in.getLong());
            case BYTES -> {
                TextBuffer text = readText(in);
                out.appendBytes(text.bytes(), 0, text.size());
            }
            case LIST -> {
                while (in.get() == 1) {
                    readValue(type.element(), in, out.child(0));
                }
                out.endRow();
            }
            case TUPLE -> {
                for (int i = 0; i < type.elements().size(); i++) {
                    readValue(type.elements().get(i), in, out.child(i));
                }
                out.endRow();
            }
        }
    }

    private static long sign(DataType type) {
        return type.ordersUnsigned() ? 0 : Long.MIN_VALUE;
    }

    private static void writeWord(long word, TextBuffer out) {
        Words.putLong(out.reserve(Long.BYTES), out.size(), Long.reverseBytes(word));
        out.resize(out.size() + Long.BYTES);
    }

    private static void writeText(byte[] text, TextBuffer out) {
        for (byte next : text) {
            out.append(next);
            if (next == 0) {
                out.append((byte) 1);
            }
        }
        out.append((byte) 0).append((byte) 0);
    }

    private static TextBuffer readText(ByteBuffer in) {
        TextBuffer text = new TextBuffer();
        for (byte next = in.get(); next != 0 || in.get() == 1; next = in.get()) {
            text.append(next);
        }
        return text;
    }
}
