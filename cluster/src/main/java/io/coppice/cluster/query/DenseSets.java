package io.coppice.cluster.query;

import io.coppice.core.aggregate.AggregateRegistry;
import io.coppice.core.aggregate.BoundAggregate;
import io.coppice.core.bounds.Range;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.type.DataType;
import io.coppice.sql.optimise.Optimiser;
import io.coppice.sql.plan.AggregateCall;
import io.coppice.sql.plan.Assignment;
import io.coppice.sql.plan.Plan;
import io.coppice.sql.plan.Plans;
import java.util.List;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/// Counts distinct integers that lie close together as bits: a group for each 64 values, whose
/// state is one word. The set that a shard sends, and the merging of it, shrink by up to that
/// factor.
final class DenseSets {
    /// The range may be this many times the rows. Beyond that, most words would hold one value.
    private static final double SPARSEST = 8;

    private DenseSets() {}

    /// The aggregation in two steps, if it is one `uniqExact` of such integers.
    ///
    /// @param columns makes a new column
    static Plan.@Nullable Aggregate split(
            Plan.Aggregate plan, BiFunction<String, DataType, Column> columns) {
        AggregateCall call = plan.calls().size() == 1 ? plan.calls().getFirst() : null;
        if (call == null
                || !call.function().name().equals("uniqExact")
                || call.inputs().size() != 1
                || !(call.arguments().getFirst() instanceof Column value)
                || !value.type().isInteger()) {
            return null;
        }
        Range.Longs range = Optimiser.profile(value, plan.input()).range();
        if (range == null
                || Math.abs((double) range.max() - (double) range.min())
                        > SPARSEST * Optimiser.estimatedRows(plan.input())) {
            return null;
        }
        // NULL gets a word of its own, which is NULL and so adds nothing.
        Expression bits = ShardKey.call("toUInt64", value);
        Expression word = ShardKey.call("bitShiftRight", bits, Literal.of(DataType.UINT64, 6));
        Expression bit =
                ShardKey.call(
                        "bitShiftLeft",
                        Literal.of(DataType.UINT64, 1),
                        ShardKey.call("bitAnd", bits, Literal.of(DataType.UINT64, 63)));
        BoundAggregate any =
                AggregateRegistry.bind("groupBitOr", List.of(), List.of(bit.type()), false);
        Column held = columns.apply("bits of " + value.name(), any.type());
        Expression count =
                ShardKey.call(
                        "ifNull", ShardKey.call("bitCount", held), Literal.of(DataType.UINT8, 0));
        return new Plan.Aggregate(
                new Plan.Aggregate(
                        plan.input(),
                        Plans.concat(
                                plan.keys(),
                                List.of(
                                        new Assignment(
                                                columns.apply(
                                                        "word of " + value.name(), word.type()),
                                                word))),
                        List.of(new AggregateCall(held, any, List.of(bit), null))),
                Assignment.identities(Assignment.targets(plan.keys())),
                List.of(
                        new AggregateCall(
                                call.target(),
                                AggregateRegistry.bind(
                                        "sum", List.of(), List.of(count.type()), false),
                                List.of(count),
                                null)));
    }
}
