package io.coppice.engine.aggregate;

import io.coppice.core.expression.Expression;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Lane;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.Vector;
import io.coppice.sql.plan.AggregateCall;
import io.coppice.sql.plan.Assignment;
import io.coppice.sql.plan.Plan;
import io.coppice.sql.plan.Plans;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/// The two forms in which an aggregation holds rows. Both begin with the keys: **inputs** go on
/// with what the calls read, and **states** with the calls' states.
///
/// @param inputs the keys, and then each other expression once
/// @param places where each call's arguments, and then its condition, lie among the inputs
record GroupLayout(
        Plan.Aggregate plan,
        List<DataType> keyTypes,
        List<Expression> inputs,
        List<List<Integer>> places,
        List<DataType> stateTypes) {
    private static final Set<String> ORDER_FREE =
            Set.of(
                    "count",
                    "sum",
                    "avg",
                    "min",
                    "max",
                    "uniq",
                    "uniqExact",
                    "_partialSum",
                    "_wideSum");

    static GroupLayout of(Plan.Aggregate plan) {
        List<Expression> inputs = new ArrayList<>(Assignment.values(plan.keys()));
        List<List<Integer>> places = new ArrayList<>();
        List<DataType> keyTypes = plan.keys().stream().map(key -> key.target().type()).toList();
        List<DataType> states = new ArrayList<>(keyTypes);
        for (AggregateCall call : plan.calls()) {
            for (Expression input : call.inputs()) {
                if (!inputs.contains(input)) {
                    inputs.add(input);
                }
            }
            places.add(call.inputs().stream().map(inputs::indexOf).toList());
            states.addAll(call.function().newAccumulator().stateTypes());
        }
        return new GroupLayout(plan, keyTypes, inputs, places, states);
    }

    List<DataType> inputTypes() {
        return Plans.concat(
                keyTypes, inputs.stream().skip(keyTypes.size()).map(Expression::type).toList());
    }

    List<Vector> keys(Batch rows) {
        return rows.columns().subList(0, keyTypes.size());
    }

    /// Whether a call reads the input at this place.
    boolean isRead(int input) {
        return places.stream().anyMatch(read -> read.contains(input));
    }

    /// Whether a state may grow with its group's rows.
    boolean statesGrow() {
        return stateTypes.stream()
                .skip(keyTypes.size())
                .anyMatch(type -> type.lane() == Lane.LIST || type.lane() == Lane.BYTES);
    }

    /// Whether the order of a group's rows changes no result, but for the rounding of floats.
    boolean ignoresOrder() {
        return plan.calls().stream().allMatch(call -> ORDER_FREE.contains(call.function().name()));
    }
}
