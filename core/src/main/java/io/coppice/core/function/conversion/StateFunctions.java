package io.coppice.core.function.conversion;

import static io.coppice.core.function.declaration.Parameter.INTEGER;
import static io.coppice.core.function.declaration.ScalarFunction.function;
import static java.util.Objects.requireNonNull;

import io.coppice.core.aggregate.Accumulator;
import io.coppice.core.aggregate.BoundAggregate;
import io.coppice.core.aggregate.StateColumns;
import io.coppice.core.expression.Expression;
import io.coppice.core.function.declaration.CallSite;
import io.coppice.core.function.declaration.Parameter;
import io.coppice.core.function.declaration.ScalarFunction;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.Vectors;
import java.util.List;
import java.util.stream.Stream;

/// Functions of aggregate states.
public final class StateFunctions {
    private static final Parameter STATE = Parameter.of("state", DataType::isState);
    private static final int MOST_TIMES = 1_000_000;

    private StateFunctions() {}

    public static List<ScalarFunction> all() {
        return Stream.concat(BitmapFunctions.all().stream(), own().stream()).toList();
    }

    private static List<ScalarFunction> own() {
        return List.of(
                function("finalizeAggregation")
                        .is("The result that an aggregate state stands for.")
                        .takes(STATE)
                        .binds(StateFunctions::finish),
                function("plus")
                        .is("The state of the rows of both.")
                        .takes(STATE, STATE)
                        .binds(StateFunctions::add),
                function("multiply")
                        .is("The state of the same rows, so many times.")
                        .takes(STATE, INTEGER.named("times").constant())
                        .binds(StateFunctions::repeat),
                function("multiply")
                        .is("The same.")
                        .takes(INTEGER.named("times").constant(), STATE)
                        .binds(call -> call.call("multiply", call.argument(1), call.argument(0))),
                asText("hex"),
                asText("bin"));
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

    private static ScalarFunction asText(String name) {
        return function(name)
                .is("The same of an aggregate state's bytes.")
                .takes(STATE)
                .binds(call -> call.call(name, call.as("toString")));
    }

    private static Expression add(CallSite call) {
        if (!StateColumns.areInterchangeable(call.type(0), call.type(1))) {
            throw call.illegalTypes();
        }
        return merged(call, 2, 1);
    }

    private static Expression repeat(CallSite call) {
        long times = call.constantLong(1, 0);
        if (times < 0 || times > MOST_TIMES) {
            throw call.badArgument("a state is repeated from 0 to " + MOST_TIMES + " times");
        }
        return merged(call, 1, (int) times);
    }

    private static Expression merged(CallSite call, int states, int times) {
        BoundAggregate merger = requireNonNull(StateColumns.merger(call.type(0)));
        return call.byRow()
                .failing()
                .vector(
                        call.type(0),
                        in -> {
                            Accumulator each = merger.newAccumulator();
                            each.grow(in.rows());
                            int[] groups = Vectors.sequence(0, in.rows(), in.scratch());
                            for (int i = 0; i < states * times; i++) {
                                each.add(
                                        groups,
                                        new Vector[] {in.flat(i % states)},
                                        in.rows(),
                                        Scratch.HEAP);
                            }
                            return each.finish(0, in.rows(), in.scratch());
                        });
    }
}
