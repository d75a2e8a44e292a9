package io.coppice.core.function.collection;

import static io.coppice.core.function.declaration.Parameter.ANY;
import static io.coppice.core.function.declaration.RuleName.INTERVAL_ARITHMETIC;
import static io.coppice.core.function.declaration.ScalarFunction.function;

import io.coppice.core.bounds.Bounds;
import io.coppice.core.bounds.Range;
import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.error.Suggestions;
import io.coppice.core.expression.Call;
import io.coppice.core.expression.Expression;
import io.coppice.core.function.declaration.CallSite;
import io.coppice.core.function.declaration.Parameter;
import io.coppice.core.function.declaration.ScalarFunction;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.core.vector.TupleVector;
import java.util.List;
import java.util.stream.Stream;

/// Tuples, whose bounds are those of their fields.
public final class TupleFunctions {
    private TupleFunctions() {}

    public static List<ScalarFunction> all() {
        return List.of(
                function("tuple")
                        .is("A tuple of the arguments: `(a, b)`.")
                        .takes(ANY.repeated())
                        .seeingNulls()
                        .binds(INTERVAL_ARITHMETIC, TupleFunctions::tuple),
                function("tupleElement")
                        .is("A tuple's field, by its name or counted from 1: `t.name`, `t.1`.")
                        .takes(
                                Parameter.of("tuple", type -> type.kind() == Kind.TUPLE),
                                Parameter.of(
                                                "number or name",
                                                type ->
                                                        type.isInteger()
                                                                || type.kind() == Kind.STRING)
                                        .constant())
                        .binds(INTERVAL_ARITHMETIC, TupleFunctions::field));
    }

    private static Expression tuple(CallSite call) {
        return call.returns(
                        DataType.tuple(
                                call.arguments().stream()
                                        .map(argument -> argument.type().withLowCardinality(false))
                                        .toList()))
                .computes((arguments, rows, scratch) ->
                        new TupleVector(
                                Stream.of(arguments)
                                        .map(argument -> argument.flat(scratch))
                                        .toList(),
                                rows,
                                null))
                .bounds(arguments -> Bounds.of(new Range.Tuples(List.of(arguments)), false));
    }

    private static Expression field(CallSite call) {
        List<DataType> fields = call.type(0).elements();
        long number =
                call.type(1).isInteger()
                        ? call.constantLong(1, 0)
                        : numberOf(call.type(0), call.constantText(1));
        if (number < 1 || number > fields.size()) {
            throw new CoppiceException(
                    ErrorCode.ARGUMENT_OUT_OF_BOUND,
                    call.type(0)
                            + " has no field "
                            + number
                            + ". Its fields are 1 to "
                            + fields.size());
        }
        int index = (int) number - 1;
        if (call.argument(0) instanceof Call made && made.name().equals("tuple")) {
            return made.arguments().get(index);
        }
        return call.returns(fields.get(index))
                .computes((arguments, _, scratch) ->
                        arguments[0].asTuple(scratch).fields().get(index))
                .bounds(arguments -> ((Range.Tuples) arguments[0].range()).fields().get(index));
    }

    private static int numberOf(DataType tuple, String name) {
        List<String> names = tuple.fieldNames();
        List<String> alike =
                names.contains(name)
                        ? List.of(name)
                        : names.stream().filter(name::equalsIgnoreCase).toList();
        if (alike.size() != 1) {
            throw new CoppiceException(
                    ErrorCode.UNKNOWN_IDENTIFIER,
                    tuple + " has no field " + name + "." + Suggestions.hint(name, names));
        }
        return names.indexOf(alike.getFirst()) + 1;
    }
}
