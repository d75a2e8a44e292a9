package io.coppice.formats.block;

import io.coppice.core.expression.Literal;
import io.coppice.core.text.Int128;
import io.coppice.core.type.BigNumberType;
import io.coppice.core.type.DataType;
import io.coppice.core.type.DocumentType;
import io.coppice.core.type.DynamicType;
import io.coppice.core.type.Kind;
import io.coppice.core.type.Lane;
import io.coppice.core.value.DocumentFields;
import io.coppice.core.value.DynamicValues;
import io.coppice.core.value.ValueReader;
import io.coppice.core.vector.VectorBuilder;
import io.coppice.formats.RowBinaryTypes;
import io.coppice.formats.text.TextDialect;
import java.io.IOException;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.function.LongConsumer;

/// Reads single values as [RowBinaryTypes] tells, for one thread. One that its type does not have
/// is a [BadBlock].
public final class RowValueReader {
    private static final int MAX_ELEMENTS = 1 << 24;
    private static final int DEEPEST = 200;

    private final BinaryStream stream;
    private final ZoneId zone;
    private final boolean jsonAsString;
    private final LongConsumer guard;
    private final DynamicValues values;
    private final IdentityHashMap<DataType, ValueReader> checkers = new IdentityHashMap<>();
    private final Map<DocumentType, DocumentFields> joiners = new HashMap<>();
    private int depth;

    /// Starts at the stream's position.
    ///
    /// @param guard is told how many bytes are about to be read, and throws if they are too many
    public RowValueReader(
            BinaryStream stream, ZoneId zone, boolean jsonAsString, LongConsumer guard) {
        this.stream = stream;
        this.zone = zone;
        this.jsonAsString = jsonAsString;
        this.guard = guard;
        values = new DynamicValues(zone);
    }

    public boolean flag() throws IOException {
        long flag = stream.word(1);
        if (flag > 1) {
            throw new BadBlock("expected a flag of 0 or 1, but found " + flag);
        }
        return flag == 1;
    }

    public void read(VectorBuilder out) throws IOException {
        DataType type = out.type();
        if (type.base() instanceof DynamicType dynamic) {
            DynamicValues.Typed value = readDynamic(dynamic);
            values.append(value.type(), value.value(), 0, out);
            return;
        }
        if (type.nullable() && flag()) {
            out.appendNull();
            return;
        }
        switch (type.isProvided() ? Lane.BYTES : type.lane()) {
            case LONG -> out.appendLong(readLong(type));
            case DOUBLE ->
                    out.appendDouble(
                            type.kind() == Kind.FLOAT32
                                    ? Float.intBitsToFloat((int) stream.word(4))
                                    : Double.longBitsToDouble(stream.word(8)));
            case WIDE -> readWide(type, stream.word(8), stream.word(8), out);
            case BYTES -> readBytes(type, out);
            case LIST -> {
                long count = stream.count();
                if (count > MAX_ELEMENTS) {
                    throw new BadBlock(
                            "the array has more than the limit of " + MAX_ELEMENTS + " elements");
                }
                if (count > 0 && type.element().equals(DataType.NOTHING)) {
                    throw new BadBlock("an Array(Nothing) has elements");
                }
                for (long i = 0; i < count; i++) {
                    read(out.child(0));
                }
                guard.accept(0);
                out.endRow();
            }
            case TUPLE -> {
                for (int i = 0; i < type.elements().size(); i++) {
                    read(out.child(i));
                }
                out.endRow();
            }
        }
    }

    private long readLong(DataType type) throws IOException {
        int spare = 64 - 8 * RowBinaryTypes.width(type);
        long word = stream.word(RowBinaryTypes.width(type));
        if (type.isInteger() && type.kind() != Kind.BOOL) {
            return type.isSignedInteger() ? word << spare >> spare : word;
        }
        long value = type.minValue() < 0 || type.isEnum() ? word << spare >> spare : word;
        if (value < type.minValue()
                || value > type.maxValue()
                || (type.isEnum() && !hasLabel(type, value))) {
            throw new BadBlock(value + " is no value of " + type.bare());
        }
        return value;
    }

    private static boolean hasLabel(DataType type, long value) {
        for (int i = 0; i < type.labels().size(); i++) {
            if (type.labels().get(i).value() == value) {
                return true;
            }
        }
        return false;
    }

    private void readWide(DataType type, long first, long second, VectorBuilder out) {
        if (type.kind() == Kind.IPV6) {
            out.appendWide(Long.reverseBytes(first), Long.reverseBytes(second));
        } else if (!type.isDecimal()) {
            out.appendWide(first, second);
        } else if (Int128.hasAtMostDigits(second, first, type.precision())) {
            out.appendWide(second, first);
        } else {
            throw new BadBlock("the value has more digits than " + type.bare() + " holds");
        }
    }

    private void readBytes(DataType type, VectorBuilder out) throws IOException {
        if (type.base() instanceof DocumentType document && !jsonAsString) {
            readDocument(document, out);
            return;
        }
        if (type.base() instanceof BigNumberType big) {
            int start = stream.take(big.width());
            byte[] value = Arrays.copyOfRange(stream.buffer(), start, start + big.width());
            if (!big.fromLittleEndian(value, 0)) {
                throw new BadBlock("the value has more digits than " + type.bare() + " holds");
            }
            out.appendBytes(value, 0, value.length);
            return;
        }
        long length = type.kind() == Kind.FIXED_STRING ? type.fixedLength() : stream.count();
        guard.accept(length);
        int from = stream.take((int) length);
        int to = from + (int) length;
        if (type.kind() == Kind.STRING && !type.isProvided()) {
            out.appendBytes(stream.buffer(), from, to - from);
        } else if (!checkers.computeIfAbsent(type, _ -> ValueReader.of(type, zone))
                .read(stream.buffer(), from, to, out)) {
            throw new BadBlock(TextDialect.unreadable(stream.buffer(), from, to, type));
        }
    }

    DynamicValues.Typed readDynamic(DynamicType type) throws IOException {
        if (type.variants().isEmpty()) {
            return readOne(BinaryTypes.read(stream));
        }
        int place = (int) stream.word(1);
        BadBlock.unless(
                place == RowValueWriter.NULL_VARIANT || place < type.variants().size(),
                "the Variant has no type number " + place);
        return readOne(
                place == RowValueWriter.NULL_VARIANT
                        ? DataType.NOTHING
                        : type.variants().get(place));
    }

    private DynamicValues.Typed readOne(DataType type) throws IOException {
        if (type.equals(DataType.NOTHING)) {
            return new DynamicValues.Typed(DataType.NULL, Literal.nullOf(type).value());
        }
        BadBlock.unless(
                ++depth < DEEPEST, "the value is nested deeper than the limit of " + DEEPEST);
        VectorBuilder value = new VectorBuilder(type, 1);
        read(value);
        guard.accept(0);
        depth--;
        return new DynamicValues.Typed(type, value.build());
    }

    private void readDocument(DocumentType type, VectorBuilder out) throws IOException {
        Map<String, DynamicValues.Typed> fields = new HashMap<>();
        for (long left = stream.count(); left > 0; left--) {
            String path = stream.name();
            DataType declared = type.typed().get(path);
            BadBlock.unless(
                    fields.put(
                                    path,
                                    readOne(declared != null ? declared : BinaryTypes.read(stream)))
                            == null,
                    "the document has the path " + path + " twice");
            guard.accept(0);
        }
        joiners.computeIfAbsent(type, _ -> new DocumentFields(type, zone)).join(fields, out);
    }
}
