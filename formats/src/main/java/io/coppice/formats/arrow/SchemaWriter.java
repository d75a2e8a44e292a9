package io.coppice.formats.arrow;

import com.google.flatbuffers.FlatBufferBuilder;
import io.coppice.core.type.BigNumberType;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Field;
import io.coppice.core.type.IntervalUnit;
import io.coppice.core.type.Kind;
import io.coppice.core.type.Lane;
import io.coppice.formats.block.BlockLayout;
import io.coppice.formats.block.ForeignTypes;
import java.time.ZoneId;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.apache.arrow.flatbuf.DateUnit;
import org.apache.arrow.flatbuf.Decimal;
import org.apache.arrow.flatbuf.Endianness;
import org.apache.arrow.flatbuf.FixedSizeBinary;
import org.apache.arrow.flatbuf.FloatingPoint;
import org.apache.arrow.flatbuf.Int;
import org.apache.arrow.flatbuf.KeyValue;
import org.apache.arrow.flatbuf.Precision;
import org.apache.arrow.flatbuf.Schema;
import org.apache.arrow.flatbuf.Time;
import org.apache.arrow.flatbuf.TimeUnit;
import org.apache.arrow.flatbuf.Timestamp;
import org.apache.arrow.flatbuf.Type;
import org.jspecify.annotations.Nullable;

/// Describes columns to Arrow, with the types that ClickHouse gives them.
final class SchemaWriter {
    static final String UUID_EXTENSION = "arrow.uuid";

    /// By Arrow's number of each.
    static final List<IntervalUnit> DURATIONS =
            List.of(
                    IntervalUnit.SECOND,
                    IntervalUnit.MILLISECOND,
                    IntervalUnit.MICROSECOND,
                    IntervalUnit.NANOSECOND);

    /// A member of Arrow's union of types, and where its details lie.
    private record Described(byte member, int details) {}

    private final FlatBufferBuilder out;
    private final ZoneId zone;

    private SchemaWriter(FlatBufferBuilder out, ZoneId zone) {
        this.out = out;
        this.zone = zone;
    }

    /// Gives the schema's place in `out`.
    ///
    /// @param zone for times whose type names none
    static int write(List<Field> fields, ZoneId zone, FlatBufferBuilder out) {
        SchemaWriter writer = new SchemaWriter(out, zone);
        int[] columns =
                fields.stream()
                        .mapToInt(field -> writer.field(field.name(), field.type()))
                        .toArray();
        return Schema.createSchema(out, Endianness.Little, out.createVectorOfTables(columns), 0, 0);
    }

    /// The integer that a type is written as, if it is.
    static @Nullable DataType integerOf(DataType type) {
        return switch (type.kind()) {
            case DATE_TIME, IPV4 -> DataType.UINT32;
            case ENUM8 -> DataType.INT8;
            case ENUM16 -> DataType.INT16;
            case INTERVAL -> DURATIONS.contains(type.unit()) ? null : DataType.INT64;
            case BOOL -> null;
            default ->
                    type.isInteger() && type.lane() == Lane.LONG
                            ? DataType.integer(type.bits(), type.isSignedInteger())
                            : null;
        };
    }

    private int field(String name, DataType type) {
        int[] children =
                switch (type.kind()) {
                    case ARRAY -> new int[] {field("item", type.element())};
                    case MAP ->
                            new int[] {
                                field(
                                        "entries",
                                        DataType.tuple(
                                                type.element().elements(), List.of("key", "value")))
                            };
                    default ->
                            IntStream.range(0, type.elements().size())
                                    .map(i ->
                                            field(
                                                    ForeignTypes.fieldName(type, i),
                                                    type.elements().get(i)))
                                    .toArray();
                };
        Described described = describe(type);
        int metadata =
                type.kind() == Kind.UUID
                        ? out.createVectorOfTables(
                                new int[] {
                                    pair("ARROW:extension:name", UUID_EXTENSION),
                                    pair("ARROW:extension:metadata", "")
                                })
                        : 0;
        return org.apache.arrow.flatbuf.Field.createField(
                out,
                out.createString(name),
                type.nullable() || type.kind() == Kind.NOTHING,
                described.member,
                described.details,
                0,
                out.createVectorOfTables(children),
                metadata);
    }

    private int pair(String key, String value) {
        return KeyValue.createKeyValue(out, out.createString(key), out.createString(value));
    }

    private Described describe(DataType type) {
        DataType integer = integerOf(type);
        if (integer != null) {
            return new Described(
                    Type.Int, Int.createInt(out, integer.bits(), integer.isSignedInteger()));
        }
        return switch (type.kind()) {
            case NOTHING -> bare(Type.Null);
            case BOOL -> bare(Type.Bool);
            case ARRAY -> bare(Type.List);
            case MAP -> bare(Type.Map);
            case TUPLE -> bare(Type.Struct_);
            case STRING, JSON, JSONB -> bare(Type.Utf8);
            case FLOAT32, FLOAT64 ->
                    new Described(
                            Type.FloatingPoint,
                            FloatingPoint.createFloatingPoint(
                                    out,
                                    type.kind() == Kind.FLOAT32
                                            ? Precision.SINGLE
                                            : Precision.DOUBLE));
            case DECIMAL ->
                    new Described(
                            Type.Decimal,
                            Decimal.createDecimal(out, type.precision(), type.scale(), 128));
            case DECIMAL256 ->
                    new Described(
                            Type.Decimal,
                            Decimal.createDecimal(
                                    out,
                                    ((BigNumberType) type.base()).precision(),
                                    type.scale(),
                                    256));
            case DATE, DATE32 ->
                    new Described(
                            Type.Date, org.apache.arrow.flatbuf.Date.createDate(out, DateUnit.DAY));
            case TIME ->
                    new Described(Type.Time, Time.createTime(out, TimeUnit.SECOND, Integer.SIZE));
            case INTERVAL ->
                    new Described(
                            Type.Duration,
                            org.apache.arrow.flatbuf.Duration.createDuration(
                                    out, (short) DURATIONS.indexOf(type.unit())));
            case DATE_TIME64 ->
                    new Described(
                            Type.Timestamp,
                            Timestamp.createTimestamp(
                                    out,
                                    (short) (ForeignTypes.scale(type) / 3),
                                    type.isLocalTimestamp()
                                            ? 0
                                            : out.createString(zoneName(type))));
            default ->
                    BlockLayout.width(type) < 0
                            ? bare(Type.Binary)
                            : new Described(
                                    Type.FixedSizeBinary,
                                    FixedSizeBinary.createFixedSizeBinary(
                                            out, BlockLayout.width(type)));
        };
    }

    private String zoneName(DataType type) {
        String name = Objects.requireNonNullElse(type.zone(), zone).getId();
        return name.equals("Z") ? "UTC" : name;
    }

    private Described bare(byte member) {
        out.startTable(0);
        return new Described(member, out.endTable());
    }
}
