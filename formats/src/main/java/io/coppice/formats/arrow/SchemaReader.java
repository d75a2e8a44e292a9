package io.coppice.formats.arrow;

import com.google.flatbuffers.Table;
import io.coppice.core.type.BigNumberType;
import io.coppice.core.type.DataType;
import io.coppice.core.type.FixedStringType;
import io.coppice.core.type.Kind;
import io.coppice.core.type.Lane;
import io.coppice.core.type.TimeType;
import io.coppice.formats.arrow.ArrowField.Layout;
import io.coppice.formats.block.BadBlock;
import io.coppice.formats.block.BlockLayout;
import io.coppice.formats.block.BlockMemory;
import io.coppice.formats.block.ForeignTypes;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import org.apache.arrow.flatbuf.DateUnit;
import org.apache.arrow.flatbuf.Decimal;
import org.apache.arrow.flatbuf.DictionaryEncoding;
import org.apache.arrow.flatbuf.Endianness;
import org.apache.arrow.flatbuf.Field;
import org.apache.arrow.flatbuf.FixedSizeBinary;
import org.apache.arrow.flatbuf.FixedSizeList;
import org.apache.arrow.flatbuf.FloatingPoint;
import org.apache.arrow.flatbuf.Int;
import org.apache.arrow.flatbuf.Precision;
import org.apache.arrow.flatbuf.Schema;
import org.apache.arrow.flatbuf.Time;
import org.apache.arrow.flatbuf.TimeUnit;
import org.apache.arrow.flatbuf.Timestamp;
import org.apache.arrow.flatbuf.Type;
import org.jspecify.annotations.Nullable;

/// Finds the types of a stream's columns.
final class SchemaReader {
    private static final int MAX_DEPTH = 64;
    private static final int MAX_FIELDS = 100_000;
    private static final ZoneId UTC = ZoneId.of("UTC");

    /// Fields may share their children, so a small schema can describe a huge tree.
    private int fields;

    private SchemaReader() {}

    static List<ArrowField> read(Schema schema, Function<String, DataType> wanted) {
        BadBlock.unless(schema.endianness() == Endianness.Little, "its numbers are big-endian");
        SchemaReader reader = new SchemaReader();
        List<ArrowField> columns = new ArrayList<>();
        for (int i = 0; i < schema.fieldsLength(); i++) {
            Field field = schema.fields(i);
            columns.add(reader.field(field, wanted.apply(name(field)), 1));
        }
        return columns;
    }

    private static String name(Field field) {
        return Objects.requireNonNullElse(field.name(), "");
    }

    private ArrowField field(Field field, DataType wanted, int depth) {
        BadBlock.unless(
                depth <= MAX_DEPTH && ++fields <= MAX_FIELDS,
                "it has more than the limit of 64 levels or 100,000 fields");
        List<ArrowField> children = new ArrayList<>();
        for (int i = 0; i < field.childrenLength(); i++) {
            Field child = field.children(i);
            children.add(field(child, ForeignTypes.wantedField(wanted, name(child), i), depth + 1));
        }
        ArrowField read =
                children.isEmpty() && field.typeType() != Type.Struct_
                        ? leaf(field, wanted)
                        : nested(field, children);
        DictionaryEncoding coded = field.dictionary();
        return read.with(
                read.type().withNullable(field.nullable() || read.layout() == Layout.NULLS),
                coded == null
                        ? null
                        : new ArrowField.Dictionary(
                                coded.id(),
                                coded.indexType() == null
                                        ? DataType.INT32
                                        : integer(coded.indexType())));
    }

    private static <T extends Table> T details(Field field, T blank) {
        BadBlock.unless(field.type(blank) != null, "the column " + name(field) + " has no type");
        return blank;
    }

    private static ArrowField nested(Field field, List<ArrowField> children) {
        List<DataType> types = children.stream().map(ArrowField::type).toList();
        String name = name(field);
        if (field.typeType() == Type.Struct_) {
            return new ArrowField(
                    name,
                    ForeignTypes.tuple(types, children.stream().map(ArrowField::name).toList()),
                    Layout.STRUCTS,
                    0,
                    children,
                    null);
        }
        BadBlock.unless(children.size() == 1, unsupported(field));
        DataType array = DataType.array(types.getFirst());
        return switch (field.typeType()) {
            case Type.List ->
                    new ArrowField(name, array, Layout.LISTS, Integer.BYTES, children, null);
            case Type.LargeList ->
                    new ArrowField(name, array, Layout.LISTS, Long.BYTES, children, null);
            case Type.FixedSizeList ->
                    new ArrowField(
                            name,
                            array,
                            Layout.FIXED_LISTS,
                            BlockMemory.within(details(field, new FixedSizeList()).listSize()),
                            children,
                            null);
            case Type.Map -> {
                ArrowField entries = children.getFirst();
                List<DataType> pair = entries.type().elements();
                BadBlock.unless(
                        entries.layout() == Layout.STRUCTS && pair.size() == 2,
                        "a map has no pairs");
                yield new ArrowField(
                        name,
                        pair.getFirst().canBeMapKey() && !entries.type().nullable()
                                ? DataType.map(pair.getFirst(), pair.getLast())
                                : array,
                        Layout.LISTS,
                        Integer.BYTES,
                        children,
                        null);
            }
            default -> throw new BadBlock(unsupported(field));
        };
    }

    private static String unsupported(Field field) {
        int type = field.typeType();
        return "the column "
                + name(field)
                + " has the type "
                + (type >= 0 && type < Type.names.length ? Type.name(type) : "" + type)
                + ", which cannot be read. Cast it to another";
    }

    private static ArrowField leaf(Field field, DataType wanted) {
        String name = name(field);
        return switch (field.typeType()) {
            case Type.Null -> of(name, DataType.NOTHING, Layout.NULLS, 0);
            case Type.Bool -> of(name, DataType.BOOL, Layout.BITS, 0);
            case Type.Int -> plain(name, counting(integer(details(field, new Int())), wanted));
            case Type.Duration -> plain(name, duration(field, wanted));
            case Type.FloatingPoint ->
                    switch (details(field, new FloatingPoint()).precision()) {
                        case Precision.HALF ->
                                of(name, DataType.FLOAT32, Layout.HALF_FLOATS, Short.BYTES);
                        case Precision.SINGLE -> plain(name, DataType.FLOAT32);
                        default -> plain(name, DataType.FLOAT64);
                    };
            case Type.Decimal -> decimal(field, details(field, new Decimal()));
            case Type.Date ->
                    details(field, new org.apache.arrow.flatbuf.Date()).unit() == DateUnit.DAY
                            ? plain(name, ForeignTypes.day(wanted))
                            : of(name, ForeignTypes.day(wanted), Layout.LONG_DAYS, Long.BYTES);
            case Type.Time -> time(name, details(field, new Time()).unit());
            case Type.Timestamp -> {
                Timestamp time = details(field, new Timestamp());
                yield plain(
                        name, ForeignTypes.time(scale(time.unit()), zone(time.timezone()), wanted));
            }
            case Type.Utf8, Type.Binary -> of(name, DataType.STRING, Layout.STRINGS, Integer.BYTES);
            case Type.LargeUtf8, Type.LargeBinary ->
                    of(name, DataType.STRING, Layout.STRINGS, Long.BYTES);
            case Type.Utf8View, Type.BinaryView ->
                    of(name, DataType.STRING, Layout.STRING_VIEWS, 16);
            case Type.FixedSizeBinary ->
                    fixed(field, details(field, new FixedSizeBinary()).byteWidth(), wanted);
            default -> throw new BadBlock(unsupported(field));
        };
    }

    private static ArrowField of(String name, DataType type, Layout layout, int width) {
        return new ArrowField(name, type, layout, width, List.of(), null);
    }

    private static ArrowField plain(String name, DataType type) {
        return of(name, type, Layout.PLAIN, BlockLayout.width(type));
    }

    private static DataType integer(Int type) {
        BadBlock.unless(
                List.of(8, 16, 32, 64).contains(type.bitWidth()), "an integer has an odd width");
        return DataType.integer(type.bitWidth(), type.isSigned());
    }

    /// Enums, IPv4 addresses and the like are written as the integers that they are made of.
    private static DataType counting(DataType integer, DataType wanted) {
        return wanted.lane() == Lane.LONG && integer.equals(SchemaWriter.integerOf(wanted))
                ? wanted.bare().stored()
                : integer;
    }

    private static DataType duration(Field field, DataType wanted) {
        short unit = details(field, new org.apache.arrow.flatbuf.Duration()).unit();
        return wanted.kind() == Kind.INTERVAL
                ? DataType.interval(SchemaWriter.DURATIONS.get(scale(unit) / 3))
                : DataType.INT64;
    }

    private static ArrowField decimal(Field field, Decimal type) {
        BadBlock.unless(
                List.of(32, 64, 128, 256).contains(type.bitWidth()) && type.precision() > 0,
                unsupported(field));
        return of(
                name(field),
                type.precision() > DataType.MAX_PRECISION
                        ? BigNumberType.decimal(type.precision(), type.scale())
                        : ForeignTypes.decimal(type.precision(), type.scale()),
                Layout.DECIMALS,
                type.bitWidth() / Byte.SIZE);
    }

    private static ArrowField time(String name, short unit) {
        return switch (unit) {
            case TimeUnit.SECOND -> plain(name, DataType.of(new TimeType()));
            case TimeUnit.MILLISECOND ->
                    of(name, DataType.dateTime64(3, UTC), Layout.SHORT_TIMES, Integer.BYTES);
            default -> plain(name, DataType.dateTime64(scale(unit), UTC));
        };
    }

    private static int scale(short unit) {
        BadBlock.unless(
                unit >= TimeUnit.SECOND && unit <= TimeUnit.NANOSECOND,
                "a time has an unknown unit");
        return 3 * unit;
    }

    /// A time without a zone is read in UTC, where every clock reading exists once.
    private static ZoneId zone(@Nullable String name) {
        try {
            return name == null || name.isEmpty() ? UTC : ZoneId.of(name);
        } catch (DateTimeException _) {
            throw new BadBlock("the time zone " + name + " is unknown");
        }
    }

    private static ArrowField fixed(Field field, int width, DataType wanted) {
        boolean uuid = wanted.kind() == Kind.UUID;
        for (int i = 0; i < field.customMetadataLength(); i++) {
            uuid |= SchemaWriter.UUID_EXTENSION.equals(field.customMetadata(i).value());
        }
        if (wanted.isBigNumber()
                && wanted.isAnyInteger()
                && width == BlockLayout.width(wanted)
                && !uuid) {
            return plain(name(field), wanted.bare());
        }
        if (width == 2 * Long.BYTES && uuid) {
            return of(name(field), DataType.UUID, Layout.UUIDS, width);
        }
        return plain(
                name(field),
                width == 2 * Long.BYTES && wanted.kind() == Kind.IPV6
                        ? DataType.IPV6
                        : DataType.of(new FixedStringType(width)));
    }
}
