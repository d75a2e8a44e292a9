package io.coppice.core.function.conversion;

import static io.coppice.core.function.declaration.Parameter.ANY;
import static io.coppice.core.function.declaration.Parameter.ARRAY;
import static io.coppice.core.function.declaration.ScalarFunction.function;

import io.coppice.core.expression.Expression;
import io.coppice.core.function.declaration.CallSite;
import io.coppice.core.function.declaration.CommonTypes;
import io.coppice.core.function.declaration.Parameter;
import io.coppice.core.function.declaration.ScalarFunction;
import io.coppice.core.function.kernel.BigNumbers;
import io.coppice.core.text.Words;
import io.coppice.core.type.BigNumberType;
import io.coppice.core.type.DataType;
import io.coppice.core.type.FixedStringType;
import io.coppice.core.type.Kind;
import io.coppice.core.type.Lane;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.DoubleVector;
import io.coppice.core.vector.ListVector;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.TupleVector;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.WideVector;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/// Values as the bytes that ClickHouse holds them in, which its hashes and `reinterpret` see.
/// Numbers are little-endian. A UUID is its two halves, each little-endian; an IPv6 is big-endian.
public final class StoredBytes {
    /// A value of a fixed number of bytes that is no string.
    public static final Parameter FIXED =
            Parameter.of("number, time, enum, UUID or address", StoredBytes::isFixed);

    private static final Parameter PLAIN =
            FIXED.or(FixedStrings.ANY_STRING)
                    .or(Parameter.of("big number", DataType::isBigNumber))
                    .named("plain value");

    private StoredBytes() {}

    public static List<ScalarFunction> all() {
        List<ScalarFunction> functions =
                new ArrayList<>(
                        List.of(
                                function("reinterpretAsString")
                                        .is(
                                                "The value's bytes, without the zero bytes at their end.")
                                        .takes(PLAIN)
                                        .binds(call ->
                                                call.type(0).kind() == Kind.STRING
                                                        ? call.argument(0)
                                                        : call.call(
                                                                "_unpadded",
                                                                call.as(
                                                                        "reinterpretAsFixedString"))),
                                function("reinterpretAsFixedString")
                                        .is("The value's bytes.")
                                        .takes(
                                                FIXED.or(
                                                        Parameter.of(
                                                                "FixedString",
                                                                type ->
                                                                        type.fixedLength() > 0
                                                                                || type
                                                                                        .isBigNumber())))
                                        .binds(call ->
                                                reinterpret(
                                                        call, fixedString(width(call.type(0))))),
                                function("_reinterpret")
                                        .is(
                                                "The value's bytes as the element type of the second argument.")
                                        .takes(PLAIN, ARRAY.constant())
                                        .binds(call ->
                                                call.type(1).element().kind() == Kind.STRING
                                                        ? call.call(
                                                                "reinterpretAsString",
                                                                call.argument(0))
                                                        : reinterpret(
                                                                call, call.type(1).element())),
                                function("byteSize")
                                        .is("How many bytes ClickHouse would hold the values in.")
                                        .takes(ANY, ANY.repeated())
                                        .seeingNulls()
                                        .binds(call -> {
                                            List<DataType> types =
                                                    call.arguments().stream()
                                                            .map(Expression::type)
                                                            .toList();
                                            return call.byRow()
                                                    .integers(
                                                            DataType.UINT64,
                                                            in ->
                                                                    row -> {
                                                                        long size = 0;
                                                                        for (int i = 0;
                                                                                i < in.count();
                                                                                i++) {
                                                                            size +=
                                                                                    size(
                                                                                            types
                                                                                                    .get(
                                                                                                            i),
                                                                                            in.flat(
                                                                                                    i),
                                                                                            row);
                                                                        }
                                                                        return size;
                                                                    });
                                        })));
        for (DataType type :
                Stream.concat(
                                CommonTypes.numbersAnd(
                                        DataType.DATE, DataType.DATE_TIME, DataType.UUID)
                                        .stream(),
                                BigNumbers.INTEGERS.stream())
                        .toList()) {
            functions.add(
                    function("reinterpretAs" + type)
                            .is("The value's first bytes as a " + type + ".")
                            .takes(PLAIN)
                            .binds(call -> reinterpret(call, type)));
        }
        return functions;
    }

    public static DataType fixedString(int length) {
        return DataType.of(new FixedStringType(length));
    }

    public static boolean isFixed(DataType type) {
        return type.isNumber()
                || type.isDate()
                || type.isDateTime()
                || type.isEnum()
                || type.isAddress()
                || type.kind() == Kind.UUID;
    }

    public static int width(DataType type) {
        return switch (type.kind()) {
            case BOOL, ENUM8, INT8, UINT8 -> 1;
            case DATE, ENUM16, INT16, UINT16 -> 2;
            case DATE32, DATE_TIME, INT32, UINT32, FLOAT32, IPV4 -> 4;
            case DECIMAL -> type.precision() <= 9 ? 4 : type.lane() == Lane.LONG ? 8 : 16;
            case FIXED_STRING -> type.fixedLength();
            case INT128, UINT128, INT256, UINT256, DECIMAL256 -> type.base().width();
            case NOTHING -> 0;
            default -> type.lane() == Lane.WIDE ? 16 : 8;
        };
    }

    /// The first eight bytes of a value of a flat vector. Those past its width are arbitrary. All
    /// NaNs have the same bytes, since bounds do not tell them apart.
    public static long first(DataType type, Vector values, int row) {
        return switch (values) {
            case DoubleVector floats ->
                    type.kind() == Kind.FLOAT32
                            ? Float.floatToIntBits((float) floats.values()[row])
                            : Double.doubleToLongBits(floats.values()[row]);
            case WideVector wides ->
                    type.isDecimal()
                            ? wides.low()[row]
                            : type.isAddress()
                                    ? Long.reverseBytes(wides.high()[row])
                                    : wides.high()[row];
            default -> ((LongVector) values).values()[row];
        };
    }

    /// Puts a value's bytes at the start of an array of at least 16.
    public static void put(DataType type, Vector values, int row, byte[] room) {
        Words.putLong(room, 0, first(type, values, row));
        if (values instanceof WideVector wides) {
            Words.putLong(
                    room,
                    8,
                    type.isDecimal()
                            ? wides.high()[row]
                            : type.isAddress()
                                    ? Long.reverseBytes(wides.low()[row])
                                    : wides.low()[row]);
        }
    }

    private static Expression reinterpret(CallSite call, DataType type) {
        DataType source = call.type(0);
        boolean ranged =
                type.isAnyDecimal()
                        || type.kind() == Kind.DATE_TIME64
                        || type.kind() == Kind.DATE32;
        // Not all bits make a value of the other types.
        if (type.nullable()
                || type.kind() == Kind.BOOL
                || type.truth()
                || !(type.isAnyInteger()
                        || type.isFloat()
                        || type.isAddress()
                        || type.fixedLength() > 0
                        || ranged
                        || List.of(Kind.DATE, Kind.DATE_TIME, Kind.UUID).contains(type.kind()))) {
            throw call.badArgument(
                    "bytes cannot be taken as "
                            + type
                            + ". Take them as an integer, and convert that");
        }
        int width = width(type);
        int given = width(source);
        boolean isText = source.lane() == Lane.BYTES;
        return call.byRow()
                .failing(ranged)
                .built(
                        type,
                        in -> {
                            byte[] room = new byte[Math.max(32, width)];
                            return (row, out) -> {
                                int length =
                                        Math.min(width, isText ? in.text(0).length(row) : given);
                                if (source.base() instanceof BigNumberType big) {
                                    System.arraycopy(
                                            in.bytes(0),
                                            in.start(0, row),
                                            room,
                                            0,
                                            Math.min(given, in.text(0).length(row)));
                                    big.toLittleEndian(room, 0);
                                } else if (isText) {
                                    System.arraycopy(
                                            in.bytes(0), in.start(0, row), room, 0, length);
                                } else {
                                    put(source, in.flat(0), row, room);
                                }
                                Arrays.fill(room, length, room.length, (byte) 0);
                                if (ranged && !holds(type, room, width)) {
                                    throw call.badArgument(
                                            "the bytes are out of the range of " + type);
                                }
                                if (type.base() instanceof BigNumberType big) {
                                    big.fromLittleEndian(room, 0);
                                }
                                long word = Words.getLong(room, 0);
                                switch (type.lane()) {
                                    case BYTES -> out.appendBytes(room, 0, width);
                                    case DOUBLE ->
                                            out.appendDouble(
                                                    width == 4
                                                            ? Float.intBitsToFloat((int) word)
                                                            : Double.longBitsToDouble(word));
                                    case WIDE ->
                                            out.appendWide(
                                                    ranged
                                                            ? Words.getLong(room, 8)
                                                            : type.isAddress()
                                                                    ? Long.reverseBytes(word)
                                                                    : word,
                                                    ranged
                                                            ? word
                                                            : type.isAddress()
                                                                    ? Long.reverseBytes(
                                                                            Words.getLong(room, 8))
                                                                    : Words.getLong(room, 8));
                                    default ->
                                            out.appendLong(
                                                    type.isSignedInteger() || ranged
                                                            ? word
                                                                    << (64 - 8 * width)
                                                                    >> (64 - 8 * width)
                                                            : word);
                                }
                            };
                        });
    }

    private static boolean holds(DataType type, byte[] littleEndian, int width) {
        byte[] reversed = new byte[width];
        for (int i = 0; i < width; i++) {
            reversed[i] = littleEndian[width - 1 - i];
        }
        BigInteger value = new BigInteger(reversed);
        return type.isAnyDecimal()
                ? BigNumbers.holds(type, value)
                : value.longValue() >= type.minValue() && value.longValue() <= type.maxValue();
    }

    private static long size(DataType type, Vector values, int row) {
        long size = type.nullable() ? 1 : 0;
        boolean absent = values.isNull(row);
        switch (values) {
            case BytesVector strings ->
                    size +=
                            type.fixedLength() > 0 || type.isBigNumber()
                                    ? width(type)
                                    : Long.BYTES + (absent ? 0 : strings.length(row));
            case ListVector lists -> {
                size += Long.BYTES;
                for (int i = lists.offsets()[row]; !absent && i < lists.offsets()[row + 1]; i++) {
                    size += size(type.element(), lists.elements(), i);
                }
            }
            case TupleVector tuples -> {
                for (int i = 0; !absent && i < tuples.fields().size(); i++) {
                    size += size(type.elements().get(i), tuples.fields().get(i), row);
                }
            }
            default -> size += width(type);
        }
        return size;
    }
}
