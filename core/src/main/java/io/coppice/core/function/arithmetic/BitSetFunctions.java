package io.coppice.core.function.arithmetic;

import static io.coppice.core.function.declaration.Parameter.INTEGER;
import static io.coppice.core.function.declaration.Parameter.TEXT;
import static io.coppice.core.function.declaration.ScalarFunction.function;

import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.declaration.CallSite;
import io.coppice.core.function.declaration.Parameter;
import io.coppice.core.function.declaration.ScalarFunction;
import io.coppice.core.function.kernel.Kernels;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import java.util.List;
import java.util.function.IntBinaryOperator;
import java.util.function.LongUnaryOperator;

/// Integers as sets and sequences of bits.
public final class BitSetFunctions {
    private static final Parameter WORD =
            Parameter.of(
                    "integer",
                    type ->
                            type.isInteger()
                                    && type.bits() >= Byte.SIZE
                                    && type.kind() != Kind.BOOL
                                    && !type.truth());

    private static final Parameter FIXED =
            Parameter.of("FixedString", type -> type.fixedLength() > 0);

    private BitSetFunctions() {}

    public static List<ScalarFunction> all() {
        return List.of(
                function("bitTestAll")
                        .is("Whether the bits at all these positions are set.")
                        .takes(
                                INTEGER,
                                INTEGER.named("position"),
                                INTEGER.named("position").repeated())
                        .binds(call -> tests(call, "and")),
                function("bitTestAny")
                        .is("Whether any of them is.")
                        .takes(
                                INTEGER,
                                INTEGER.named("position"),
                                INTEGER.named("position").repeated())
                        .binds(call -> tests(call, "or")),
                function("bitHammingDistance")
                        .is("How many bits differ.")
                        .takes(INTEGER, INTEGER)
                        .binds(call ->
                                call.coerced(DataType.UINT64).call("bitCount", call.as("bitXor"))),
                function("bitCount")
                        .is("The same, of a float's bits.")
                        .takes(Parameter.of("float", DataType::isFloat))
                        .binds(call -> call.call("bitCount", call.as("reinterpretAsUInt64"))),
                function("bitCount")
                        .is("The same, of a string's bytes.")
                        .takes(TEXT)
                        .binds(call ->
                                call.byRow()
                                        .integers(
                                                DataType.UINT64,
                                                in ->
                                                        row -> {
                                                            long count = 0;
                                                            for (int at = in.start(0, row);
                                                                    at < in.end(0, row);
                                                                    at++) {
                                                                count +=
                                                                        Integer.bitCount(
                                                                                in.bytes(0)[at]
                                                                                        & 0xFF);
                                                            }
                                                            return count;
                                                        })),
                bytewise("bitAnd", (a, b) -> a & b),
                bytewise("bitOr", (a, b) -> a | b),
                bytewise("bitXor", (a, b) -> a ^ b),
                function("bitNot")
                        .is("The same, of each byte.")
                        .takes(FIXED)
                        .binds(call ->
                                call.byRow()
                                        .text(
                                                call.type(0),
                                                in ->
                                                        (row, out) -> {
                                                            for (int at = in.start(0, row);
                                                                    at < in.end(0, row);
                                                                    at++) {
                                                                out.append((byte) ~in.bytes(0)[at]);
                                                            }
                                                        })),
                function("bitRotateLeft")
                        .is("The bits moved up, and round to the bottom.")
                        .takes(INTEGER, INTEGER)
                        .binds(call -> rotate(call, 1)),
                function("bitRotateRight")
                        .is("The bits moved down, and round to the top.")
                        .takes(INTEGER, INTEGER)
                        .binds(call -> rotate(call, -1)),
                function("byteSwap")
                        .is("The bytes backwards.")
                        .takes(WORD)
                        .binds(call -> {
                            DataType type = call.type(0);
                            int spare = Long.SIZE - type.bits();
                            return call.returns(type)
                                    .computes(
                                            Kernels.onLong(
                                                    type.isSignedInteger()
                                                            ? x -> Long.reverseBytes(x) >> spare
                                                            : x -> Long.reverseBytes(x) >>> spare))
                                    .unbounded();
                        }),
                function("bitPositionsToArray")
                        .is("The positions of the set bits.")
                        .takes(INTEGER)
                        .binds(call -> setBits(call, DataType.UINT64, Long::numberOfTrailingZeros)),
                function("bitmaskToArray")
                        .is("The powers of 2 whose sum the integer is.")
                        .takes(WORD)
                        .binds(call -> {
                            DataType type = call.type(0);
                            return setBits(call, type, bit -> fitted(type, bit));
                        }),
                function("bitmaskToList")
                        .is("The same, joined by commas.")
                        .takes(WORD)
                        .binds(call ->
                                call.call(
                                        "arrayStringConcat",
                                        call.as("bitmaskToArray"),
                                        Literal.of(","))));
    }

    private static ScalarFunction bytewise(String name, IntBinaryOperator operation) {
        return function(name)
                .is("The same, of the bytes of equally long strings.")
                .takes(FIXED, FIXED)
                .binds(call -> {
                    if (!call.type(0).equals(call.type(1))) {
                        throw call.illegalTypes();
                    }
                    return call.byRow()
                            .text(
                                    call.type(0),
                                    in ->
                                            (row, out) -> {
                                                for (int i = 0;
                                                        i
                                                                < Math.min(
                                                                        in.text(0).length(row),
                                                                        in.text(1).length(row));
                                                        i++) {
                                                    out.append(
                                                            (byte)
                                                                    operation.applyAsInt(
                                                                            in.bytes(0)[
                                                                                    in.start(0, row)
                                                                                            + i],
                                                                            in.bytes(1)[
                                                                                    in.start(1, row)
                                                                                            + i]));
                                                }
                                            });
                });
    }

    private static long fitted(DataType type, long bits) {
        int spare = Long.SIZE - type.bits();
        return type.isSignedInteger() ? bits << spare >> spare : bits << spare >>> spare;
    }

    private static Expression tests(CallSite call, String junction) {
        return call.arguments().stream()
                .skip(1)
                .map(position -> call.call("bitTest", call.argument(0), position))
                .reduce((a, b) -> call.call(junction, a, b))
                .orElseThrow();
    }

    private static Expression rotate(CallSite call, int direction) {
        DataType type =
                DataType.integer(
                        Math.max(Byte.SIZE, Math.max(call.type(0).bits(), call.type(1).bits())),
                        call.type(0).isSignedInteger() || call.type(1).isSignedInteger());
        int width = type.bits();
        return call.returns(type)
                .computes(
                        Kernels.onLongs((value, count) -> {
                            long bits = value & (-1L >>> -width);
                            int by = (int) (direction * count) & (width - 1);
                            return fitted(type, bits << by | bits >>> (width - by));
                        }))
                .unbounded();
    }

    private static Expression setBits(CallSite call, DataType element, LongUnaryOperator ofBit) {
        long mask = -1L >>> -call.type(0).bits();
        return call.byRow()
                .arrays(
                        element,
                        in ->
                                (row, out) -> {
                                    for (long bits = in.integer(0, row) & mask;
                                            bits != 0;
                                            bits &= bits - 1) {
                                        out.appendLong(ofBit.applyAsLong(Long.lowestOneBit(bits)));
                                    }
                                });
    }
}
