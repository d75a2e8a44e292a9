package io.coppice.core.type;

import io.coppice.core.error.ErrorCode;
import java.time.ZoneId;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// A type without the modifiers that [DataType] adds: one small record for each family, which holds
/// that family's parameters and knows its name, its lane, its order, its range, its text and its
/// stored form.
///
/// To add a type, write its record and its line in [Kind]. It can then be stored, compared, read
/// and written in every format, and cast to and from text.
public sealed interface BaseType
        permits NothingType,
                IntegerType,
                FloatType,
                DecimalType,
                BigNumberType,
                StringType,
                FixedStringType,
                JsonType,
                DocumentType,
                DynamicType,
                DateType,
                DateTimeType,
                DateTime64Type,
                TimeType,
                IntervalType,
                UuidType,
                AddressType,
                EnumType,
                StateType,
                ArrayType,
                MapType,
                TupleType,
                ProvidedType {
    Kind kind();

    Lane lane();

    /// What follows the kind's name, such as `(9, 2)`.
    default String parameters() {
        return "";
    }

    /// Whether the lane's bits order as an unsigned number.
    default boolean ordersUnsigned() {
        return false;
    }

    /// The least value of a type in the long lane.
    default long minValue() {
        return 0;
    }

    /// The greatest value of a type in the long lane. UInt64's has all bits set.
    default long maxValue() {
        return 0;
    }

    /// The least value that the engine's own arithmetic and conversions make. The standard's times
    /// stop at the years 1 and 9999, though they hold more.
    default long firstStop() {
        return minValue();
    }

    /// The greatest value that they make.
    default long lastStop() {
        return maxValue();
    }

    /// The digits after the point, of a decimal or of a time's seconds.
    default int scale() {
        return 0;
    }

    /// The types inside: an array's one element, a tuple's fields, or a map's one tuple of key and
    /// value.
    default List<DataType> elements() {
        return List.of();
    }

    /// This type with other [#elements].
    default BaseType withElements(List<DataType> inner) {
        return this;
    }

    /// The bytes of a value in ClickHouse's binary formats: of the long or the double lane, or a
    /// big number.
    default int width() {
        return Long.BYTES;
    }

    /// The parameters from which [Kind#restore] makes this type again.
    default TypeDescriptor descriptor() {
        return TypeDescriptor.EMPTY.withMembers(elements(), List.of());
    }

    /// A new reader of values. Those of a type with [#elements] are read by their elements'.
    ///
    /// @param rounds whether digits that a decimal has no room for are rounded, or cut off
    default ValueParser parser(ZoneId sessionZone, boolean rounds) {
        return lane() == Lane.BYTES ? ValueParser.VERBATIM : ValueParser.REFUSING;
    }

    /// The code of the error for text that the [#parser] refuses.
    default ErrorCode refusalCode() {
        return ErrorCode.CANNOT_PARSE_TEXT;
    }

    /// Why the [#parser] may have refused a text of so many bytes.
    default String refusalCause(int length) {
        return "it is invalid or out of the type's range";
    }

    /// The printer for a lane of fixed size. Bytes are printed as they are.
    default ValuePrinter printer(ZoneId sessionZone) {
        return ValuePrinter.SIGNED;
    }

    /// Whether a value stands in quotes inside an array and in SQL, as all but numbers do.
    default boolean isQuoted() {
        return true;
    }

    /// The printer for the bytes lane, unless the bytes are the text.
    default @Nullable BytesPrinter bytesPrinter(ZoneId sessionZone) {
        return null;
    }

    /// The default value in the bytes lane. Callers do not change it.
    default byte[] zeroBytes() {
        return new byte[0];
    }

    /// For values that do not compare as their lane does, such as `1.0` and `1.00`, the identity of
    /// a function whose results do. Plans compare, group, join and sort by those keys, so no
    /// operator and no statistic needs a comparison of its own.
    default @Nullable String keyFunction(Likeness question) {
        return null;
    }
}
