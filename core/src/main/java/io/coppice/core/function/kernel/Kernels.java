package io.coppice.core.function.kernel;

import io.coppice.core.expression.Kernel;
import io.coppice.core.vector.ConstantVector;
import io.coppice.core.vector.DoubleVector;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Vector;
import java.util.function.DoubleBinaryOperator;
import java.util.function.DoubleUnaryOperator;
import java.util.function.LongBinaryOperator;
import java.util.function.LongUnaryOperator;

/// Kernels made from an operation on single values.
public final class Kernels {
    /// Gives its first argument.
    public static final Kernel IDENTITY = (arguments, _, _) -> arguments[0];

    private Kernels() {}

    public static Kernel onLong(LongUnaryOperator operation) {
        return (arguments, rows, scratch) -> {
            long[] out = scratch.longs(rows);
            Loops.of(operation, rows).map(operation, arguments[0].longs(scratch), out, rows);
            return new LongVector(out, rows);
        };
    }

    public static Kernel onDouble(DoubleUnaryOperator operation) {
        return (arguments, rows, scratch) -> {
            double[] out = scratch.doubles(rows);
            Loops.of(operation, rows).map(operation, arguments[0].doubles(scratch), out, rows);
            return new DoubleVector(out, rows);
        };
    }

    public static Kernel onLongs(LongBinaryOperator operation) {
        return (arguments, rows, scratch) -> {
            long[] out = scratch.longs(rows);
            if (arguments[1] instanceof ConstantVector right) {
                Loops.of(operation, rows)
                        .zip(operation, arguments[0].longs(scratch), right.longValue(), out, rows);
            } else {
                Loops.of(operation, rows)
                        .zip(
                                operation,
                                arguments[0].longs(scratch),
                                arguments[1].longs(scratch),
                                out,
                                rows);
            }
            return new LongVector(out, rows);
        };
    }

    public static Kernel onDoubles(DoubleBinaryOperator operation) {
        return (arguments, rows, scratch) -> {
            double[] out = scratch.doubles(rows);
            if (arguments[1] instanceof ConstantVector right) {
                Loops.of(operation, rows)
                        .zip(
                                operation,
                                arguments[0].doubles(scratch),
                                right.doubleValue(),
                                out,
                                rows);
            } else {
                Loops.of(operation, rows)
                        .zip(
                                operation,
                                arguments[0].doubles(scratch),
                                arguments[1].doubles(scratch),
                                out,
                                rows);
            }
            return new DoubleVector(out, rows);
        };
    }

    /// Feeds the result of `first` to `second`.
    public static Kernel chain(Kernel first, Kernel second) {
        return (arguments, rows, scratch) ->
                second.apply(new Vector[] {first.apply(arguments, rows, scratch)}, rows, scratch);
    }
}
