package io.coppice.formats.parquet;

import io.coppice.core.type.DataType;
import io.coppice.core.type.Lane;
import java.time.ZoneId;
import java.util.UUID;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.DateType;
import org.apache.parquet.format.DecimalType;
import org.apache.parquet.format.IntType;
import org.apache.parquet.format.JsonType;
import org.apache.parquet.format.LogicalType;
import org.apache.parquet.format.MicroSeconds;
import org.apache.parquet.format.MilliSeconds;
import org.apache.parquet.format.NanoSeconds;
import org.apache.parquet.format.NullType;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.StringType;
import org.apache.parquet.format.TimeUnit;
import org.apache.parquet.format.TimestampType;
import org.apache.parquet.format.Type;
import org.apache.parquet.format.UUIDType;

/// Matches Parquet's annotations with the types of single values, both ways.
final class LogicalTypes {
    private static final ZoneId UTC = ZoneId.of("UTC");

    /// A decimal that is wider than any type is read as the widest, if that leaves it so many
    /// digits before the point.
    private static final int WHOLE_DIGITS = 18;

    private LogicalTypes() {}

    static LogicalType annotation(SchemaElement element) {
        return element.isSetLogicalType() && element.logicalType.isSet()
                ? element.logicalType
                : legacy(element);
    }

    /// An annotation that is unknown, or does not fit the physical type, leaves the physical values
    /// as they are.
    static DataType read(SchemaElement element) {
        LogicalType logical = annotation(element);
        boolean integer = element.type == Type.INT32 || element.type == Type.INT64;
        if (logical.isSetDECIMAL()
                && (integer
                        || element.type == Type.BYTE_ARRAY
                        || element.type == Type.FIXED_LEN_BYTE_ARRAY)) {
            int precision =
                    Math.min(
                            logical.getDECIMAL().precision,
                            integer ? DataType.MAX_LONG_PRECISION : DataType.MAX_PRECISION);
            int scale = logical.getDECIMAL().scale;
            boolean fits =
                    scale >= 0
                            && scale
                                    <= (precision < logical.getDECIMAL().precision
                                            ? precision - WHOLE_DIGITS
                                            : precision);
            return fits || integer ? DataType.decimal(precision, scale) : DataType.STRING;
        }
        if (logical.isSetUNKNOWN() && element.type == Type.INT32) {
            return DataType.NULL;
        }
        return switch (element.type) {
            case BOOLEAN -> DataType.BOOL;
            case FLOAT -> DataType.FLOAT32;
            case DOUBLE -> DataType.FLOAT64;
            case INT96 -> DataType.dateTime64(9, null);
            case BYTE_ARRAY -> DataType.STRING;
            case INT32 -> integer(logical, 32);
            case INT64 -> integer(logical, 64);
            case FIXED_LEN_BYTE_ARRAY ->
                    logical.isSetUUID() && element.type_length == 16
                            ? DataType.UUID
                            : logical.isSetFLOAT16() && element.type_length == 2
                                    ? DataType.FLOAT32
                                    : DataType.STRING;
        };
    }

    /// A time that is no instant is read in UTC, where every clock reading exists once and prints
    /// as it was written.
    private static DataType integer(LogicalType logical, int bits) {
        if (logical.isSetINTEGER()) {
            return DataType.integer(
                    bits == 64 ? 64 : Math.min(32, logical.getINTEGER().bitWidth),
                    logical.getINTEGER().isSigned);
        }
        if (logical.isSetTIMESTAMP()) {
            return DataType.dateTime64(
                    scale(logical.getTIMESTAMP().unit),
                    logical.getTIMESTAMP().isAdjustedToUTC ? null : UTC);
        }
        if (logical.isSetTIME()) {
            return DataType.dateTime64(scale(logical.getTIME().unit), UTC);
        }
        return logical.isSetDATE() ? DataType.STANDARD_DATE : DataType.integer(bits, true);
    }

    private static int scale(TimeUnit unit) {
        Malformed.unless(unit.isSet(), "a time has an unknown unit");
        return unit.isSetMILLIS() ? 3 : unit.isSetMICROS() ? 6 : 9;
    }

    private static TimeUnit unit(int scale) {
        return scale <= 3
                ? TimeUnit.MILLIS(new MilliSeconds())
                : scale <= 6
                        ? TimeUnit.MICROS(new MicroSeconds())
                        : TimeUnit.NANOS(new NanoSeconds());
    }

    /// What a timestamp's ticks are multiplied by, to count the unit that it is written in.
    static long ticksFactor(DataType type) {
        return type.isDateTime() ? Math.powExact(10L, scale(unit(type.scale())) - type.scale()) : 1;
    }

    private static LogicalType legacy(SchemaElement element) {
        ConvertedType converted = element.converted_type;
        return switch (converted) {
            case DECIMAL -> LogicalType.DECIMAL(new DecimalType(element.scale, element.precision));
            case DATE -> LogicalType.DATE(new DateType());
            case TIME_MILLIS, TIME_MICROS ->
                    LogicalType.TIMESTAMP(
                            new TimestampType(
                                    false, unit(converted == ConvertedType.TIME_MILLIS ? 3 : 6)));
            case TIMESTAMP_MILLIS, TIMESTAMP_MICROS ->
                    LogicalType.TIMESTAMP(
                            new TimestampType(
                                    true,
                                    unit(converted == ConvertedType.TIMESTAMP_MILLIS ? 3 : 6)));
            case INT_8, INT_16, INT_32, INT_64, UINT_8, UINT_16, UINT_32, UINT_64 ->
                    LogicalType.INTEGER(
                            new IntType(
                                    Byte.parseByte(converted.name().replaceFirst("U?INT_", "")),
                                    converted.name().startsWith("INT")));
            case null, default -> new LogicalType();
        };
    }

    /// Whether a type is written as its text.
    static boolean isSpelledOut(DataType type) {
        return (type.lane() != Lane.BYTES || type.isBigNumber())
                && write("", type).getConverted_type() == ConvertedType.UTF8;
    }

    /// The element for a type, with the annotations of both old and new readers.
    static SchemaElement write(String name, DataType type) {
        SchemaElement element = new SchemaElement(name);
        return switch (type.kind()) {
            case NOTHING ->
                    element.setType(Type.INT32).setLogicalType(LogicalType.UNKNOWN(new NullType()));
            case BOOL -> element.setType(Type.BOOLEAN);
            case FLOAT32 -> element.setType(Type.FLOAT);
            case FLOAT64 -> element.setType(Type.DOUBLE);
            case INTERVAL -> element.setType(Type.INT64);
            case INT8, INT16, INT32, INT64, UINT8, UINT16, UINT32, UINT64 ->
                    element.setType(type.bits() == 64 ? Type.INT64 : Type.INT32)
                            .setLogicalType(
                                    LogicalType.INTEGER(
                                            new IntType(
                                                    (byte) type.bits(), type.isSignedInteger())))
                            .setConverted_type(
                                    ConvertedType.valueOf(
                                            (type.isSignedInteger() ? "INT_" : "UINT_")
                                                    + type.bits()));
            case DECIMAL ->
                    (type.lane() == Lane.WIDE
                                    ? element.setType(Type.FIXED_LEN_BYTE_ARRAY).setType_length(16)
                                    : element.setType(
                                            type.precision() <= 9 ? Type.INT32 : Type.INT64))
                            .setLogicalType(
                                    LogicalType.DECIMAL(
                                            new DecimalType(type.scale(), type.precision())))
                            .setConverted_type(ConvertedType.DECIMAL)
                            .setScale(type.scale())
                            .setPrecision(type.precision());
            case DATE, DATE32 ->
                    element.setType(Type.INT32)
                            .setLogicalType(LogicalType.DATE(new DateType()))
                            .setConverted_type(ConvertedType.DATE);
            case DATE_TIME, DATE_TIME64 ->
                    element.setType(Type.INT64)
                            .setLogicalType(
                                    LogicalType.TIMESTAMP(
                                            new TimestampType(true, unit(type.scale()))))
                            .setConverted_type(
                                    type.scale() <= 3
                                            ? ConvertedType.TIMESTAMP_MILLIS
                                            : type.scale() <= 6
                                                    ? ConvertedType.TIMESTAMP_MICROS
                                                    : null);
            case UUID ->
                    element.setType(Type.FIXED_LEN_BYTE_ARRAY)
                            .setType_length(16)
                            .setLogicalType(LogicalType.UUID(new UUIDType()));
            case JSON, JSONB ->
                    element.setType(Type.BYTE_ARRAY)
                            .setLogicalType(LogicalType.JSON(new JsonType()))
                            .setConverted_type(ConvertedType.JSON);

            case AGGREGATE_FUNCTION, FIXED_STRING -> element.setType(Type.BYTE_ARRAY);
            case ARRAY, TUPLE, MAP ->
                    throw new IllegalArgumentException("not a single value: " + type);
            default ->
                    element.setType(Type.BYTE_ARRAY)
                            .setLogicalType(LogicalType.STRING(new StringType()))
                            .setConverted_type(ConvertedType.UTF8);
        };
    }
}
