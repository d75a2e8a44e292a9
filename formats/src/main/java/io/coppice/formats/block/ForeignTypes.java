package io.coppice.formats.block;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.type.DataType;
import java.time.ZoneId;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/// What Arrow and Avro have in common: they count seconds, or thousandths, millionths or billionths
/// of them, and a value is read as the type that its column wants where the format has no word for
/// it.
public final class ForeignTypes {
    private ForeignTypes() {}

    /// The least such scale that holds a type's.
    public static int scale(DataType type) {
        return Math.ceilDiv(type.scale(), 3) * 3;
    }

    /// A time of a type at a scale that is no less than its own.
    public static long ticks(int scale, DataType type, long value) {
        try {
            return Math.multiplyExact(value, Math.powExact(10L, scale - type.scale()));
        } catch (ArithmeticException _) {
            throw new CoppiceException(
                    ErrorCode.DATETIME_OVERFLOW,
                    "A value of "
                            + type.bare()
                            + " is beyond what the format holds at that precision. Cast it to DateTime64(6)");
        }
    }

    /// The type to read a time as: the wanted one if that is the standard's, whose range is wider.
    public static DataType time(int scale, @Nullable ZoneId zone, DataType wanted) {
        return wanted.isDateTime() && wanted.standard() && scale <= 6
                ? wanted.scale() == scale ? wanted.bare() : DataType.timestamp(scale, zone)
                : DataType.dateTime64(scale, zone);
    }

    /// The same for a day.
    public static DataType day(DataType wanted) {
        return wanted.standard() ? DataType.STANDARD_DATE : DataType.DATE32;
    }

    /// The decimal that holds what a format's does, as far as one can.
    public static DataType decimal(int precision, int scale) {
        int digits = Math.min(precision, DataType.MAX_PRECISION);
        BadBlock.unless(
                digits > 0 && scale >= 0 && scale <= digits,
                "no Decimal has " + scale + " of " + precision + " digits after the point");
        return DataType.decimal(digits, scale);
    }

    /// The name under which a tuple's field is written: its own, or its number.
    public static String fieldName(DataType tuple, int place) {
        return tuple.fieldNames().isEmpty()
                ? Integer.toString(place + 1)
                : tuple.fieldNames().get(place);
    }

    /// A tuple of such fields. It has no names if they are just numbers, or do not tell its fields
    /// apart.
    public static DataType tuple(List<DataType> types, List<String> names) {
        DataType unnamed = DataType.tuple(types);
        boolean numbered =
                IntStream.range(0, names.size())
                        .allMatch(i -> names.get(i).equals(fieldName(unnamed, i)));
        return numbered || names.contains("") || Set.copyOf(names).size() < names.size()
                ? unnamed
                : DataType.tuple(types, names);
    }

    /// What is wanted of a field of a tuple: that of its name, or else that in its place.
    public static DataType wantedField(DataType wanted, String name, int place) {
        int index = wanted.fieldNames().contains(name) ? wanted.fieldNames().indexOf(name) : place;
        return index < wanted.elements().size() ? wanted.elements().get(index) : DataType.NOTHING;
    }
}
