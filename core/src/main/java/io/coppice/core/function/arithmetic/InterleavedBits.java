package io.coppice.core.function.arithmetic;

import static io.coppice.core.function.declaration.ScalarFunction.function;

import io.coppice.core.expression.Expression;
import io.coppice.core.function.declaration.CallSite;
import io.coppice.core.function.declaration.Parameter;
import io.coppice.core.function.declaration.ScalarFunction;
import io.coppice.core.type.DataType;
import java.util.Collections;
import java.util.List;
import java.util.stream.LongStream;

/// Morton's curve, which deals the bits of several numbers into one so that near points get near
/// codes.
public final class InterleavedBits {
    private static final int MOST_NUMBERS = 8;
    private static final Parameter UNSIGNED =
            Parameter.of("unsigned integer", type -> type.isInteger() && !type.isSignedInteger());

    private InterleavedBits() {}

    public static List<ScalarFunction> all() {
        return List.of(
                function("mortonEncode")
                        .is("The low bits of up to 8 numbers, in turns.")
                        .takes(UNSIGNED, UNSIGNED.repeated())
                        .binds(InterleavedBits::encode),
                function("mortonDecode")
                        .is("The tuple of so many numbers that a code stands for.")
                        .takes(UNSIGNED.named("count").constant(), UNSIGNED)
                        .binds(InterleavedBits::decode));
    }

    /// Picks every `count`th bit, as many as each number gets.
    private static long mask(CallSite call, long count) {
        if (count < 1 || count > MOST_NUMBERS) {
            throw call.badArgument("a code holds from 1 to " + MOST_NUMBERS + " numbers");
        }
        return LongStream.range(0, Long.SIZE / count).map(bit -> 1L << (bit * count)).sum();
    }

    private static Expression encode(CallSite call) {
        long mask = mask(call, call.count());
        return call.byRow()
                .integers(
                        DataType.UINT64,
                        in ->
                                row -> {
                                    long code = 0;
                                    for (int i = 0; i < in.count(); i++) {
                                        code |= Long.expand(in.integer(i, row), mask << i);
                                    }
                                    return code;
                                });
    }

    private static Expression decode(CallSite call) {
        long mask = mask(call, call.constantLong(0, 0));
        int count = (int) call.constantLong(0, 0);
        return call.byRow()
                .built(
                        DataType.tuple(Collections.nCopies(count, DataType.UINT64)),
                        in ->
                                (row, out) -> {
                                    for (int i = 0; i < count; i++) {
                                        out.child(i)
                                                .appendLong(
                                                        Long.compress(
                                                                in.integer(1, row), mask << i));
                                    }
                                    out.endRow();
                                });
    }
}
