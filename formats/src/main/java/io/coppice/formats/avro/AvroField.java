package io.coppice.formats.avro;

import io.coppice.core.text.Int128;
import io.coppice.core.type.DataType;
import io.coppice.core.type.FixedStringType;
import io.coppice.core.type.Kind;
import io.coppice.core.type.Lane;
import io.coppice.core.vector.VectorBuilder;
import io.coppice.formats.block.BadBlock;
import io.coppice.formats.block.ForeignTypes;
import java.io.IOException;
import java.math.BigInteger;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.avro.Schema;

/// The type that a schema is read as, and how its values are.
record AvroField(DataType type, AvroField.Reading reading) {
    private static final int MAX_DEPTH = 64;
    private static final int MAX_FIELDS = 100_000;
    private static final ZoneId UTC = ZoneId.of("UTC");

    /// Appends one value.
    interface Reading {
        void read(AvroValues in, VectorBuilder out) throws IOException;
    }

    /// Finds the fields of one file's schema.
    static final class Finder {
        /// A named type may be used many times, and inside itself.
        private int fields;

        AvroField of(Schema schema, DataType wanted, int depth) {
            BadBlock.unless(
                    depth <= MAX_DEPTH && ++fields <= MAX_FIELDS,
                    "it holds itself, or has more than the limit of 64 levels or 100,000 fields");
            return switch (schema.getType()) {
                case UNION -> union(schema.getTypes(), wanted, depth);
                case RECORD -> {
                    List<AvroField> members = new ArrayList<>();
                    for (Schema.Field field : schema.getFields()) {
                        members.add(
                                of(
                                        field.schema(),
                                        ForeignTypes.wantedField(wanted, field.name(), field.pos()),
                                        depth + 1));
                    }
                    yield tuple(
                            members, schema.getFields().stream().map(Schema.Field::name).toList());
                }
                case ARRAY -> {
                    AvroField element =
                            of(
                                    schema.getElementType(),
                                    ForeignTypes.wantedField(wanted, "", 0),
                                    depth + 1);
                    List<DataType> pair = element.type.elements();
                    yield list(
                            wanted.kind() == Kind.MAP
                                            && element.type.kind() == Kind.TUPLE
                                            && !element.type.nullable()
                                            && pair.size() == 2
                                            && pair.getFirst().canBeMapKey()
                                    ? DataType.map(pair.getFirst(), pair.getLast())
                                    : DataType.array(element.type),
                            element);
                }
                case MAP -> {
                    AvroField value =
                            of(
                                    schema.getValueType(),
                                    ForeignTypes.wantedField(
                                            ForeignTypes.wantedField(wanted, "", 0), "", 1),
                                    depth + 1);
                    yield list(
                            DataType.map(DataType.STRING, value.type),
                            tuple(List.of(string(), value), List.of()));
                }
                default -> single(schema, wanted);
            };
        }

        private AvroField union(List<Schema> branches, DataType wanted, int depth) {
            List<Schema> others =
                    branches.stream()
                            .filter(branch -> branch.getType() != Schema.Type.NULL)
                            .toList();
            BadBlock.unless(
                    others.size() <= 1 && !branches.isEmpty(),
                    "it has a union of several types, which no column holds");
            Schema real = others.isEmpty() ? branches.getFirst() : others.getFirst();
            AvroField value = of(real, wanted, depth + 1);
            int index = branches.indexOf(real);
            int count = branches.size();
            return new AvroField(
                    value.type.withNullable(count > 1 || value.type.nullable()),
                    (in, out) -> {
                        long branch = in.number();
                        BadBlock.unless(
                                branch >= 0 && branch < count, "a union has no such branch");
                        if (branch == index) {
                            value.reading.read(in, out);
                        } else {
                            out.appendNull();
                        }
                    });
        }
    }

    private static AvroField tuple(List<AvroField> members, List<String> names) {
        return new AvroField(
                ForeignTypes.tuple(members.stream().map(AvroField::type).toList(), names),
                (in, out) -> {
                    for (int i = 0; i < members.size(); i++) {
                        members.get(i).reading.read(in, out.child(i));
                    }
                    out.endRow();
                });
    }

    private static AvroField list(DataType type, AvroField element) {
        return new AvroField(
                type,
                (in, out) -> {
                    for (int count = in.items(); count > 0; count = in.items()) {
                        for (int i = 0; i < count; i++) {
                            element.reading.read(in, out.child(0));
                        }
                    }
                    out.endRow();
                });
    }

    private static AvroField string() {
        return new AvroField(DataType.STRING, (in, out) -> in.bytes(in.number(), out));
    }

    private static AvroField single(Schema schema, DataType wanted) {
        String logical = Objects.requireNonNullElse(schema.getProp("logicalType"), "");
        return switch (schema.getType()) {
            case BOOLEAN ->
                    new AvroField(
                            DataType.BOOL, (in, out) -> out.appendLong(in.word(1) == 0 ? 0 : 1));
            case FLOAT ->
                    new AvroField(
                            DataType.FLOAT32,
                            (in, out) ->
                                    out.appendDouble(
                                            Float.intBitsToFloat((int) in.word(Float.BYTES))));
            case DOUBLE ->
                    new AvroField(
                            DataType.FLOAT64,
                            (in, out) ->
                                    out.appendDouble(
                                            Double.longBitsToDouble(in.word(Double.BYTES))));
            case INT, LONG -> counted(countedType(schema, logical, wanted));
            case ENUM -> {
                List<String> symbols = schema.getEnumSymbols();
                yield new AvroField(
                        DataType.STRING,
                        (in, out) -> {
                            long index = in.number();
                            BadBlock.unless(
                                    index >= 0 && index < symbols.size(),
                                    "an enum has no such symbol");
                            out.appendString(symbols.get((int) index));
                        });
            }
            case STRING -> logical.equals("uuid") ? uuid() : string();
            case BYTES -> logical.equals("decimal") ? decimal(schema) : string();
            case FIXED ->
                    logical.equals("decimal")
                            ? decimal(schema)
                            : fixed(schema.getFixedSize(), logical, wanted);
            default -> new AvroField(DataType.NULL, (_, out) -> out.appendNull());
        };
    }

    private static DataType countedType(Schema schema, String logical, DataType wanted) {
        int scale = logical.endsWith("-millis") ? 3 : logical.endsWith("-micros") ? 6 : 9;
        if (logical.matches("(time|timestamp|local-timestamp)-(millis|micros|nanos)")) {
            return ForeignTypes.time(scale, logical.startsWith("timestamp") ? null : UTC, wanted);
        }
        return logical.equals("date")
                ? ForeignTypes.day(wanted)
                : wanted.kind() == Kind.INTERVAL
                        ? wanted.bare()
                        : schema.getType() == Schema.Type.INT ? DataType.INT32 : DataType.INT64;
    }

    private static AvroField counted(DataType type) {
        return new AvroField(
                type,
                (in, out) -> {
                    long value = in.number();
                    if (value < type.minValue() || value > type.maxValue()) {
                        throw new BadBlock(value + " is no value of " + type);
                    }
                    out.appendLong(value);
                });
    }

    private static AvroField uuid() {
        return new AvroField(
                DataType.UUID,
                (in, out) -> {
                    byte[] text = in.bytes(in.number());
                    BadBlock.unless(
                            in.uuids().read(text, 0, text.length, out), "a value is no UUID");
                });
    }

    private static AvroField fixed(int size, String logical, DataType wanted) {
        if (size == 2 * Long.BYTES && (logical.equals("uuid") || wanted.kind() == Kind.IPV6)) {
            return new AvroField(
                    logical.equals("uuid") ? DataType.UUID : DataType.IPV6,
                    (in, out) ->
                            out.appendWide(
                                    Long.reverseBytes(in.word(Long.BYTES)),
                                    Long.reverseBytes(in.word(Long.BYTES))));
        }
        return new AvroField(
                DataType.of(new FixedStringType(size)), (in, out) -> in.bytes(size, out));
    }

    private static AvroField decimal(Schema schema) {
        DataType type =
                ForeignTypes.decimal(
                        schema.getObjectProp("precision") instanceof Integer digits ? digits : 0,
                        schema.getObjectProp("scale") instanceof Integer scale ? scale : 0);
        int size = schema.getType() == Schema.Type.FIXED ? schema.getFixedSize() : -1;
        return new AvroField(
                type,
                (in, out) -> {
                    byte[] bytes = in.bytes(size < 0 ? in.number() : size);
                    BigInteger value = bytes.length == 0 ? BigInteger.ZERO : new BigInteger(bytes);
                    if (value.bitLength() >= 2 * Long.SIZE
                            || !Int128.hasAtMostDigits(
                                    Int128.high(value), value.longValue(), type.precision())) {
                        throw new BadBlock("a value has more digits than " + type + " holds");
                    }
                    if (type.lane() == Lane.WIDE) {
                        out.appendWide(Int128.high(value), value.longValue());
                    } else {
                        out.appendLong(value.longValue());
                    }
                });
    }
}
