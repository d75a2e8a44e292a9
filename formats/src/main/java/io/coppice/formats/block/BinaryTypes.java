package io.coppice.formats.block;

import static java.util.Objects.requireNonNull;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.text.TextBuffer;
import io.coppice.core.type.ArrayType;
import io.coppice.core.type.BigNumberType;
import io.coppice.core.type.DataType;
import io.coppice.core.type.DateTime64Type;
import io.coppice.core.type.DateTimeType;
import io.coppice.core.type.DecimalType;
import io.coppice.core.type.DocumentType;
import io.coppice.core.type.DynamicType;
import io.coppice.core.type.EnumType;
import io.coppice.core.type.FixedStringType;
import io.coppice.core.type.Kind;
import io.coppice.core.type.MapType;
import io.coppice.core.type.TimeType;
import io.coppice.core.type.TupleType;
import io.coppice.formats.RowBinaryTypes;
import java.io.IOException;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/// ClickHouse's binary encoding of types, which stands ahead of each value of a `Dynamic`: a tag,
/// and then the type's parameters.
final class BinaryTypes {
    private static final int DATE_TIME = 0x11;
    private static final int ZONED_DATE_TIME = 0x12;
    private static final int DATE_TIME64 = 0x13;
    private static final int ZONED_DATE_TIME64 = 0x14;
    private static final int FIXED_STRING = 0x16;
    private static final int ENUM8 = 0x17;
    private static final int ENUM16 = 0x18;
    private static final int DECIMAL32 = 0x19;
    private static final int DECIMAL64 = 0x1A;
    private static final int DECIMAL128 = 0x1B;
    private static final int DECIMAL256 = 0x1C;
    private static final int ARRAY = 0x1E;
    private static final int TUPLE = 0x1F;
    private static final int NAMED_TUPLE = 0x20;
    private static final int NULLABLE = 0x23;
    private static final int LOW_CARDINALITY = 0x26;
    private static final int MAP = 0x27;
    private static final int VARIANT = 0x2A;
    private static final int DYNAMIC = 0x2B;
    private static final int JSON = 0x30;

    private static final int DEEPEST = 64;
    private static final int MOST_MEMBERS = 1 << 16;

    /// The types without parameters, by their tags.
    private static final Map<Integer, DataType> PLAIN = plain();

    private BinaryTypes() {}

    private static Map<Integer, DataType> plain() {
        Map<Integer, DataType> types =
                new HashMap<>(
                        Map.of(
                                0x15,
                                DataType.STRING,
                                0x1D,
                                DataType.UUID,
                                0x28,
                                DataType.IPV4,
                                0x29,
                                DataType.IPV6,
                                0x2D,
                                DataType.BOOL,
                                0x32,
                                DataType.of(new TimeType())));
        List<DataType> first =
                List.of(
                        DataType.NOTHING,
                        DataType.UINT8,
                        DataType.UINT16,
                        DataType.UINT32,
                        DataType.UINT64,
                        BigNumberType.integer(128, false),
                        BigNumberType.integer(256, false),
                        DataType.INT8,
                        DataType.INT16,
                        DataType.INT32,
                        DataType.INT64,
                        BigNumberType.integer(128, true),
                        BigNumberType.integer(256, true),
                        DataType.FLOAT32,
                        DataType.FLOAT64,
                        DataType.DATE,
                        DataType.DATE32);
        for (int tag = 0; tag < first.size(); tag++) {
            types.put(tag, first.get(tag));
        }
        return types;
    }

    static void write(DataType type, TextBuffer out) {
        if (type.lowCardinality()) {
            out.append((byte) LOW_CARDINALITY);
        }
        if (type.nullable() && !type.isDynamic()) {
            out.append((byte) NULLABLE);
        }
        switch (type.base()) {
            case DateTimeType _ ->
                    zone(
                            type,
                            out.append((byte) (type.zone() == null ? DATE_TIME : ZONED_DATE_TIME)));
            case DateTime64Type _ ->
                    zone(
                            type,
                            out.append(
                                            (byte)
                                                    (type.zone() == null
                                                            ? DATE_TIME64
                                                            : ZONED_DATE_TIME64))
                                    .append((byte) type.scale()));
            case FixedStringType fixed ->
                    BinaryText.count(out.append((byte) FIXED_STRING), fixed.length());
            case EnumType _ ->
                    list(
                            type.labels(),
                            out.append((byte) (type.kind() == Kind.ENUM8 ? ENUM8 : ENUM16)),
                            label -> {
                                BinaryText.string(out, label.name());
                                BinaryText.word(out, label.value(), type.base().width());
                            });
            case DecimalType decimal ->
                    out.append(
                                    (byte)
                                            (decimal.precision() <= 9
                                                    ? DECIMAL32
                                                    : decimal.precision()
                                                                    <= DataType.MAX_LONG_PRECISION
                                                            ? DECIMAL64
                                                            : DECIMAL128))
                            .append((byte) decimal.precision())
                            .append((byte) type.scale());
            case BigNumberType big when big.precision() > 0 ->
                    out.append((byte) DECIMAL256)
                            .append((byte) big.precision())
                            .append((byte) type.scale());
            case ArrayType array -> write(array.element(), out.append((byte) ARRAY));
            case MapType map -> {
                out.append((byte) MAP);
                map.entry().elements().forEach(side -> write(side, out));
            }
            case TupleType tuple ->
                    list(
                            IntStream.range(0, tuple.elements().size()).boxed().toList(),
                            out.append((byte) (tuple.names().isEmpty() ? TUPLE : NAMED_TUPLE)),
                            i -> {
                                if (!tuple.names().isEmpty()) {
                                    BinaryText.string(out, tuple.names().get(i));
                                }
                                write(tuple.elements().get(i), out);
                            });
            case DynamicType dynamic when dynamic.variants().isEmpty() ->
                    out.append((byte) DYNAMIC).append((byte) dynamic.maxTypes());
            case DynamicType variant ->
                    list(
                            variant.variants(),
                            out.append((byte) VARIANT),
                            member -> write(member, out));
            case DocumentType document -> {
                BinaryText.count(out.append((byte) JSON).append((byte) 0), document.maxPaths());
                list(
                        List.copyOf(document.typed().entrySet()),
                        out.append((byte) document.maxTypes()),
                        path -> {
                            BinaryText.string(out, path.getKey());
                            write(path.getValue(), out);
                        });
                list(document.skipped(), out, path -> BinaryText.string(out, path));
                list(document.skippedPatterns(), out, pattern -> BinaryText.string(out, pattern));
            }
            default ->
                    out.append(
                            PLAIN.entrySet().stream()
                                    .filter(plain ->
                                            plain.getValue().kind()
                                                    == RowBinaryTypes.declared(type).kind())
                                    .findFirst()
                                    .orElseThrow(() ->
                                            new CoppiceException(
                                                    ErrorCode.NOT_IMPLEMENTED,
                                                    "A Dynamic that holds "
                                                            + type
                                                            + " has no binary form. Cast it to String"))
                                    .getKey()
                                    .byteValue());
        }
    }

    private static void zone(DataType time, TextBuffer out) {
        ZoneId zone = time.zone();
        if (zone != null) {
            BinaryText.string(out, zone.getId());
        }
    }

    private static <T> void list(List<T> items, TextBuffer out, Consumer<T> writer) {
        BinaryText.count(out, items.size());
        items.forEach(writer);
    }

    static DataType read(BinaryStream in) throws IOException {
        try {
            return read(in, 0);
        } catch (CoppiceException | DateTimeException invalid) {
            throw new BadBlock("a value's type is invalid. " + invalid.getMessage());
        }
    }

    private static DataType read(BinaryStream in, int depth) throws IOException {
        BadBlock.unless(
                depth < DEEPEST, "a value's type is nested deeper than the limit of " + DEEPEST);
        int tag = (int) in.word(1);
        return switch (tag) {
            case DATE_TIME, ZONED_DATE_TIME ->
                    DataType.dateTime(tag == DATE_TIME ? null : ZoneId.of(in.name()));
            case DATE_TIME64, ZONED_DATE_TIME64 ->
                    DataType.dateTime64(
                            (int) in.word(1), tag == DATE_TIME64 ? null : ZoneId.of(in.name()));
            case FIXED_STRING ->
                    DataType.of(new FixedStringType(Math.clamp(in.count(), 0, Integer.MAX_VALUE)));
            case ENUM8, ENUM16 -> {
                List<DataType.Label> labels = new ArrayList<>();
                for (int left = members(in); left > 0; left--) {
                    labels.add(
                            new DataType.Label(
                                    in.name(),
                                    tag == ENUM8 ? (byte) in.word(1) : (short) in.word(2)));
                }
                yield DataType.enumeration(tag == ENUM8 ? Kind.ENUM8 : Kind.ENUM16, labels);
            }
            case DECIMAL32, DECIMAL64, DECIMAL128, DECIMAL256 ->
                    BigNumberType.decimal((int) in.word(1), (int) in.word(1));
            case ARRAY -> DataType.array(read(in, depth + 1));
            case MAP -> DataType.map(read(in, depth + 1), read(in, depth + 1));
            case NULLABLE -> read(in, depth + 1).withNullable(true);
            case LOW_CARDINALITY -> read(in, depth + 1).withLowCardinality(true);
            case TUPLE, NAMED_TUPLE, VARIANT -> {
                List<String> names = new ArrayList<>();
                List<DataType> types = new ArrayList<>();
                for (int left = members(in); left > 0; left--) {
                    if (tag == NAMED_TUPLE) {
                        names.add(in.name());
                    }
                    types.add(read(in, depth + 1));
                }
                yield tag == VARIANT ? DynamicType.variant(types) : DataType.tuple(types, names);
            }
            case DYNAMIC -> DynamicType.dynamic((int) in.word(1));
            case JSON -> {
                BadBlock.unless(in.word(1) == 0, "a value's type JSON has an unknown version");
                int paths = members(in);
                int types = (int) in.word(1);
                Map<String, DataType> typed = new HashMap<>();
                for (int left = members(in); left > 0; left--) {
                    typed.put(in.name(), read(in, depth + 1));
                }
                yield DataType.of(new DocumentType(types, paths, typed, names(in), names(in)));
            }
            default -> {
                BadBlock.unless(
                        PLAIN.containsKey(tag),
                        "a value has a type that Coppice lacks, with the tag " + tag);
                yield requireNonNull(PLAIN.get(tag));
            }
        };
    }

    static int members(BinaryStream in) throws IOException {
        long count = in.count();
        BadBlock.unless(
                count <= MOST_MEMBERS,
                "it has more than the limit of " + MOST_MEMBERS + " paths or types");
        return (int) count;
    }

    static List<String> names(BinaryStream in) throws IOException {
        List<String> names = new ArrayList<>();
        for (int left = members(in); left > 0; left--) {
            names.add(in.name());
        }
        return names;
    }
}
