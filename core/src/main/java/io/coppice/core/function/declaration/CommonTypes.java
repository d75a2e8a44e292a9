package io.coppice.core.function.declaration;

import io.coppice.core.aggregate.StateColumns;
import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.kernel.BigNumbers;
import io.coppice.core.function.kernel.Exact;
import io.coppice.core.type.DataType;
import io.coppice.core.type.DynamicType;
import io.coppice.core.type.Kind;
import io.coppice.core.type.Lane;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/// The least type that holds the values of several.
public final class CommonTypes {
    private CommonTypes() {}

    /// The integer and float types, and then these: what a family of functions is named for.
    public static List<DataType> numbersAnd(DataType... others) {
        return Stream.concat(
                        Stream.of(
                                DataType.UINT8,
                                DataType.UINT16,
                                DataType.UINT32,
                                DataType.UINT64,
                                DataType.INT8,
                                DataType.INT16,
                                DataType.INT32,
                                DataType.INT64,
                                DataType.FLOAT32,
                                DataType.FLOAT64),
                        Stream.of(others))
                .toList();
    }

    /// The common type of some expressions. A literal counts by its value where its type would not
    /// mix.
    public static DataType ofValues(List<Expression> values) {
        boolean anySigned = values.stream().anyMatch(value -> value.type().isSignedInteger());
        boolean anyDecimal = values.stream().anyMatch(value -> value.type().isDecimal());
        DataType textual =
                values.stream()
                        .map(Expression::type)
                        .filter(type ->
                                type.isDocument()
                                        || (type.base().isQuoted()
                                                && type.lane() != Lane.BYTES
                                                && !type.isComposite()
                                                && !type.isEnum()))
                        .findFirst()
                        .orElse(null);
        List<DataType> types = new ArrayList<>();
        for (Expression value : values) {
            DataType type = value.type();
            if (value instanceof Literal literal && !literal.isNull()) {
                if (anySigned
                        && !anyDecimal
                        && type.kind() == Kind.UINT64
                        && literal.longValue() >= 0) {
                    type = DataType.INT64.withNullable(type.nullable());
                } else if (textual != null && type.kind() == Kind.STRING) {
                    type = textual.withNullable(type.nullable());
                }
            }
            types.add(type);
        }
        return of(types);
    }

    public static DataType of(List<DataType> types) {
        boolean nullable = types.stream().anyMatch(DataType::nullable);
        List<DataType> distinct =
                types.stream()
                        .map(DataType::bare)
                        .filter(type -> type.kind() != Kind.NOTHING)
                        .distinct()
                        .toList();
        return (distinct.isEmpty()
                        ? DataType.NOTHING
                        : distinct.size() == 1 ? distinct.getFirst() : mixed(distinct))
                .withNullable(nullable);
    }

    /// The digits before the point that an integer or a decimal type may need.
    public static int wholeDigits(DataType type) {
        return type.isDecimal()
                ? type.precision() - type.scale()
                : Exact.max(type).toString().length();
    }

    /// The precision of the 32, 64 or 128 bits that hold so many digits.
    public static int storagePrecision(int digits) {
        return digits <= 9 ? 9 : digits <= 18 ? 18 : 38;
    }

    private static DataType mixed(List<DataType> types) {
        DataType first = types.getFirst();
        for (DataType type : types) {
            if (type.base() instanceof DynamicType dynamic
                    && (type.kind() == Kind.DYNAMIC
                            || types.stream()
                                    .allMatch(other ->
                                            other.equals(type)
                                                    || dynamic.variants().contains(other)))) {
                return type;
            }
        }
        if (types.stream().allMatch(DataType::isNumber)) {
            return number(types);
        }
        DataType big =
                types.stream().allMatch(DataType::isAnyNumber)
                        ? BigNumbers.commonType(types)
                        : null;
        if (big != null) {
            return big;
        }
        if (types.stream().allMatch(type -> type.isDate() || type.isDateTime())) {
            return time(types);
        }
        if (types.stream()
                .allMatch(type ->
                        type.kind() == Kind.STRING
                                || type.kind() == Kind.FIXED_STRING
                                || type.isProvided()
                                || type.isEnum())) {
            return DataType.STRING;
        }
        if (types.stream().allMatch(DataType::isAddress)) {
            return DataType.IPV6;
        }
        if (types.stream().allMatch(type -> StateColumns.areInterchangeable(first, type))) {
            return first;
        }
        if (!first.elements().isEmpty()
                && types.stream()
                        .allMatch(type ->
                                type.kind() == first.kind()
                                        && type.elements().size() == first.elements().size())) {
            List<DataType> elements =
                    IntStream.range(0, first.elements().size())
                            .mapToObj(i ->
                                    of(types.stream().map(type -> type.elements().get(i)).toList()))
                            .toList();
            boolean namedAlike =
                    types.stream().allMatch(type -> type.fieldNames().equals(first.fieldNames()));
            return namedAlike ? first.withElements(elements) : DataType.tuple(elements);
        }
        throw new CoppiceException(
                ErrorCode.NO_COMMON_TYPE,
                "The types " + types + " have no common type. Convert one of them with CAST");
    }

    private static DataType number(List<DataType> types) {
        if (types.stream().anyMatch(DataType::isFloat)) {
            return types.stream()
                            .allMatch(type ->
                                    type.kind() == Kind.FLOAT32
                                            || (type.isInteger() && type.bits() <= 16))
                    ? DataType.FLOAT32
                    : DataType.FLOAT64;
        }
        if (types.stream().allMatch(type -> type.kind() == Kind.BOOL || type.truth())) {
            return DataType.BOOL;
        }
        boolean signed = types.stream().anyMatch(DataType::isSignedInteger);
        int bits =
                types.stream()
                        .mapToInt(type ->
                                signed && !type.isSignedInteger() ? 2 * type.bits() : type.bits())
                        .max()
                        .orElseThrow();
        if (bits <= 64 && types.stream().noneMatch(DataType::isDecimal)) {
            return DataType.integer(bits, signed);
        }
        int scale = types.stream().mapToInt(DataType::scale).max().orElseThrow();
        return DataType.decimal(
                storagePrecision(
                        scale
                                + types.stream()
                                        .mapToInt(CommonTypes::wholeDigits)
                                        .max()
                                        .orElseThrow()),
                scale);
    }

    private static DataType time(List<DataType> types) {
        boolean standard = types.stream().anyMatch(DataType::standard);
        DataType timestamp = types.stream().filter(DataType::isDateTime).findFirst().orElse(null);
        if (timestamp == null) {
            return standard ? DataType.STANDARD_DATE : DataType.DATE32;
        }
        if (types.stream()
                .allMatch(type -> type.kind() == Kind.DATE || type.kind() == Kind.DATE_TIME)) {
            return timestamp;
        }
        int scale = types.stream().mapToInt(DataType::scale).max().orElseThrow();
        return standard && scale <= 6
                ? DataType.timestamp(scale, timestamp.zone())
                : DataType.dateTime64(scale, timestamp.zone());
    }
}
