package io.coppice.postgres.function.time;

import io.coppice.core.bounds.Bounds;
import io.coppice.core.bounds.BoundsRule;
import io.coppice.core.bounds.Range;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Kernel;
import io.coppice.core.function.declaration.CallSite;
import io.coppice.core.function.kernel.RowKernels;
import io.coppice.core.function.kernel.Rules;
import io.coppice.core.function.kernel.StepChain;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.Extremes;
import io.coppice.core.vector.Vector;

/// For what has no value at an infinite date or timestamp.
public final class Infinities {
    private Infinities() {}

    /// Some steps on an argument, or NULL where that is infinite.
    static Expression orNull(CallSite call, int argument, DataType result, StepChain steps) {
        BoundsRule rule = steps.rule(result);
        return call.returns(result.withNullable(true))
                .costs(3)
                .computes(
                        nullIfInfinite(
                                call,
                                argument,
                                (arguments, rows, scratch) ->
                                        steps.apply(
                                                new Vector[] {arguments[argument]}, rows, scratch)))
                .bounds(
                        nullIfInfinite(
                                call,
                                argument,
                                finite -> rule.apply(new Bounds[] {finite[argument]})));
    }

    /// A kernel's results, but NULL where an argument is infinite.
    public static Kernel nullIfInfinite(CallSite call, int argument, Kernel kernel) {
        long before = call.type(argument).minValue();
        long after = call.type(argument).maxValue();
        return (arguments, rows, scratch) -> {
            long[] values = arguments[argument].longs(scratch);
            Vector result = kernel.apply(arguments, rows, scratch);
            return Extremes.min(values, rows) > before && Extremes.max(values, rows) < after
                    ? result
                    : result.flat(scratch)
                            .withValidity(
                                    RowKernels.truths(
                                                    rows,
                                                    scratch,
                                                    row ->
                                                            values[row] > before
                                                                    && values[row] < after)
                                            .bits(),
                                    scratch);
        };
    }

    /// The rule of such a kernel, from one that sees only the finite values.
    public static BoundsRule nullIfInfinite(CallSite call, int argument, BoundsRule rule) {
        long before = call.type(argument).minValue();
        long after = call.type(argument).maxValue();
        return arguments -> {
            Range.Longs range = Rules.longs(arguments[argument]);
            if (range.min() > before && range.max() < after) {
                return rule.apply(arguments);
            }
            if (range.max() <= before || range.min() >= after) {
                return Bounds.ONLY_NULL;
            }
            Bounds[] finite = arguments.clone();
            long first = Math.max(range.min(), before + 1);
            long last = Math.min(range.max(), after - 1);
            finite[argument] = StepChain.between(first, last);
            return Bounds.of(rule.apply(finite).range(), true);
        };
    }
}
