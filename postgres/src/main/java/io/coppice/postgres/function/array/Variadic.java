package io.coppice.postgres.function.array;

import static io.coppice.core.function.declaration.RuleName.FEW_VALUES;
import static io.coppice.postgres.routine.Routine.routine;

import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.declaration.CallSite;
import io.coppice.core.type.DataType;
import io.coppice.postgres.routine.Relabelling;
import io.coppice.postgres.routine.Routine;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// `VARIADIC array` as a call's last argument. It reaches a routine as a record with one field of
/// that name.
public final class Variadic {
    private static final List<String> FIELDS = List.of("variadic");

    static final Routine ROUTINE =
            routine("variadic(anyarray) record")
                    .is("`VARIADIC array`: the elements as a call's last arguments.")
                    .seeingNulls()
                    .binds(
                            FEW_VALUES,
                            call -> {
                                Expression array = Cells.flattened(call, call.argument(0));
                                return Relabelling.as(
                                        call.environment(),
                                        call.call("tuple", array),
                                        DataType.tuple(List.of(array.type()), FIELDS));
                            });

    private Variadic() {}

    /// The array of one dimension, if an argument is the last and is written so.
    public static @Nullable Expression array(CallSite call, int argument) {
        return argument == call.count() - 1 && call.type(argument).fieldNames().equals(FIELDS)
                ? call.call("tupleElement", call.argument(argument), Literal.of(DataType.INT32, 1))
                : null;
    }
}
