package io.coppice.sql.optimise;

import io.coppice.core.aggregate.Phase;
import io.coppice.core.bounds.BoundsRule;
import io.coppice.core.expression.Call;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Implementation;
import io.coppice.core.expression.Kernel;
import io.coppice.core.type.AggregateSignature;
import io.coppice.sql.plan.AggregateCall;
import java.util.List;
import java.util.regex.Pattern;

/// Splits aggregates into a step that gives states and one that merges them.
final class States {
    /// These have a state of a fixed size, and the order of their rows does not matter.
    private static final Pattern SMALL =
            Pattern.compile(
                    "(count|_?sum|_wideSum|sumWithOverflow|_?avg|min|max|groupBit(And|Or|Xor)|(var|stddev)(Pop|Samp))(If)?");

    /// These keep some or all of their values, but not their order.
    private static final Pattern LARGE =
            Pattern.compile("(uniq|quantile).*|" + SMALL + "Distinct.*");

    /// A sum of some longer decimals could overflow where that of all does not.
    private static final int MOST_DIGITS = 28;

    private States() {}

    static boolean areSmall(AggregateCall call) {
        return is(SMALL, call);
    }

    /// Whether merging states in any order gives what the rows themselves do.
    static boolean canMerge(AggregateCall call) {
        return is(SMALL, call) || is(LARGE, call);
    }

    private static boolean is(Pattern kind, AggregateCall call) {
        AggregateSignature signature = call.function().signature();
        return kind.matcher(signature.function()).matches()
                && signature.arguments().stream()
                        .noneMatch(type -> type.isDecimal() && type.precision() > MOST_DIGITS);
    }

    /// The call's first step, over the same rows.
    static AggregateCall partial(AggregateCall call, NewColumns columns) {
        Phase first = new Phase(call.function(), true);
        return new AggregateCall(
                columns.named("state of " + call.target().name(), first.type()),
                first,
                call.arguments(),
                call.condition());
    }

    /// The call's second step.
    static AggregateCall merging(AggregateCall call, Column states) {
        return new AggregateCall(
                call.target(), new Phase(call.function(), false), List.of(states), null);
    }

    /// The call's result for each state by itself.
    static Expression result(AggregateCall call, Column states) {
        Phase second = new Phase(call.function(), false);
        Kernel kernel = (arguments, rows, scratch) -> second.ofEachRow(arguments[0], rows, scratch);
        return new Call(
                "finalizeAggregation",
                List.of(states),
                call.target().type(),
                new Implementation(
                        kernel,
                        BoundsRule.UNKNOWN,
                        Implementation.Form.SEES_NULLS,
                        true,
                        true,
                        2,
                        null,
                        null));
    }
}
