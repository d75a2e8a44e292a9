package io.coppice.core.function.collection;

import static io.coppice.core.function.declaration.ScalarFunction.function;
import static java.util.Objects.requireNonNull;

import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.declaration.CallSite;
import io.coppice.core.function.declaration.Parameter;
import io.coppice.core.function.declaration.ScalarFunction;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/// Tuples of intervals, and tuples inside tuples. Each call becomes calls of other functions.
public final class TupleForms {
    private static final Parameter INTERVALS =
            Parameter.of(
                    "intervals",
                    type ->
                            type.kind() == Kind.INTERVAL
                                    || (type.kind() == Kind.TUPLE
                                            && !type.elements().isEmpty()
                                            && type.elements().stream()
                                                    .allMatch(field ->
                                                            field.kind() == Kind.INTERVAL)));
    private static final Parameter INTERVAL =
            Parameter.of("interval", type -> type.kind() == Kind.INTERVAL);

    private TupleForms() {}

    public static List<ScalarFunction> all() {
        List<ScalarFunction> all = new ArrayList<>();
        for (List<String> way : List.of(List.of("add", "plus"), List.of("subtract", "minus"))) {
            all.add(
                    function(way.getFirst() + "Interval")
                            .is("The tuple of some intervals, " + way.getLast() + " one more.")
                            .takes(INTERVALS, INTERVAL)
                            .binds(call -> extended(call, way.getLast())));
            all.add(
                    function(way.getFirst() + "TupleOfIntervals")
                            .is("A date or a time, " + way.getLast() + " each interval in turn.")
                            .takes(Parameter.TIME, INTERVALS)
                            .binds(call ->
                                    intervals(call, 1).stream()
                                            .reduce(
                                                    call.argument(0),
                                                    (time, interval) ->
                                                            call.call(
                                                                    way.getLast(),
                                                                    time,
                                                                    interval))));
        }
        all.add(
                function("flattenTuple")
                        .is("The fields of nested tuples side by side, named by their paths.")
                        .takes(Parameter.of("tuple", type -> type.kind() == Kind.TUPLE))
                        .binds(TupleForms::flattened));
        return all;
    }

    private static List<Expression> fields(CallSite call, Expression tuple) {
        return IntStream.range(0, tuple.type().elements().size())
                .mapToObj(i -> call.call("tupleElement", tuple, Literal.of(DataType.UINT32, i + 1)))
                .toList();
    }

    private static List<Expression> intervals(CallSite call, int argument) {
        return call.type(argument).kind() == Kind.TUPLE
                ? fields(call, call.argument(argument))
                : List.of(call.argument(argument));
    }

    private static Expression extended(CallSite call, String operator) {
        List<Expression> all = new ArrayList<>(intervals(call, 0));
        Expression before =
                all.getLast().type().unit() == call.type(1).unit()
                        ? call.call("toInt64", all.removeLast())
                        : Literal.of(DataType.INT64, 0);
        all.add(
                call.call(
                        "toInterval" + requireNonNull(call.type(1).unit()).title(),
                        call.call(operator, before, call.call("toInt64", call.argument(1)))));
        return call.environment().call("tuple", all);
    }

    private static Expression flattened(CallSite call) {
        Map<String, Expression> leaves = new LinkedHashMap<>();
        collect(call, call.argument(0), "", leaves);
        DataType type =
                DataType.tuple(
                        leaves.values().stream().map(Expression::type).toList(),
                        List.copyOf(leaves.keySet()));
        return call.cast(call.environment().call("tuple", List.copyOf(leaves.values())), type);
    }

    private static void collect(
            CallSite call, Expression tuple, String path, Map<String, Expression> leaves) {
        List<Expression> fields = fields(call, tuple);
        List<String> names = tuple.type().fieldNames();
        for (int i = 0; i < fields.size(); i++) {
            String name = path + (names.isEmpty() ? Integer.toString(i + 1) : names.get(i));
            DataType type = fields.get(i).type();
            if (type.kind() == Kind.TUPLE) {
                collect(call, fields.get(i), name + ".", leaves);
            } else if (type.kind() == Kind.ARRAY && type.holds(part -> part.kind() == Kind.TUPLE)) {
                throw call.badArgument(
                        "the tuples in the array "
                                + name
                                + " cannot be flattened. Name their fields one by one");
            } else if (leaves.put(name, fields.get(i)) != null) {
                throw call.badArgument("two fields would be named " + name);
            }
        }
    }
}
