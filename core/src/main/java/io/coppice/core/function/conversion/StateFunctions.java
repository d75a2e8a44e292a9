package io.coppice.core.function.conversion;

import io.coppice.core.aggregate.BoundAggregate;
import io.coppice.core.aggregate.StateColumns;
import io.coppice.core.expression.Expression;
import io.coppice.core.function.declaration.CallSite;
import io.coppice.core.function.declaration.Parameter;
import io.coppice.core.function.declaration.RuleName;
import io.coppice.core.function.declaration.ScalarFunction;
import io.coppice.core.type.DataType;
import java.util.List;
import java.util.stream.Stream;

/// Functions of aggregate states.
public final class StateFunctions {
    private StateFunctions() {}

    public static List<ScalarFunction> all() {
        return Stream.concat(BitmapFunctions.all().stream(), own().stream()).toList();
    }

    private static List<ScalarFunction> own() {
        return List.of(
                ScalarFunction.function("finalizeAggregation")
                        .is("The result that an aggregate state stands for.")
                        .takes(Parameter.of("state", DataType::isState))
                        .binds(RuleName.FEW_VALUES, StateFunctions::finish));
    }

    private static Expression finish(CallSite call) {
        BoundAggregate finisher = StateColumns.finisher(call.type(0));
        return call.returns(finisher.type())
                .computes((arguments, rows, scratch) ->
                        finisher.ofEachRow(arguments[0], rows, scratch))
                .mayThrow(true)
                .costs(100)
                .unbounded();
    }
}
