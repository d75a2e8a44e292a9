package io.coppice.core.function.collection;

import static io.coppice.core.function.declaration.Parameter.ANY;
import static io.coppice.core.function.declaration.Parameter.ARRAY;
import static io.coppice.core.function.declaration.Parameter.INTEGER;
import static io.coppice.core.function.declaration.Parameter.NUMBER;
import static io.coppice.core.function.declaration.Parameter.TEXT;
import static io.coppice.core.function.declaration.RuleName.FOLDED;
import static io.coppice.core.function.declaration.RuleName.INTERVAL_ARITHMETIC;
import static io.coppice.core.function.declaration.ScalarFunction.function;

import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.declaration.CallSite;
import io.coppice.core.function.declaration.Elementwise;
import io.coppice.core.function.declaration.Parameter;
import io.coppice.core.function.declaration.ScalarFunction;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/// Functions of all the fields of tuples. Each becomes calls on the fields, and has their bounds.
public final class TupleArithmetic {
    static final Parameter TUPLE =
            Parameter.of("tuple", type -> type.kind() == Kind.TUPLE && !type.elements().isEmpty());

    private TupleArithmetic() {}

    public static List<ScalarFunction> all() {
        List<ScalarFunction> functions =
                new ArrayList<>(
                        List.of(
                                function("tupleNegate")
                                        .is("Each field, negated.")
                                        .takes(TUPLE)
                                        .binds(
                                                INTERVAL_ARITHMETIC,
                                                call -> tuple(call, fieldwise(call, "negate"))),
                                function("negate")
                                        .is("As `tupleNegate`.")
                                        .takes(TUPLE)
                                        .binds(INTERVAL_ARITHMETIC, call -> call.as("tupleNegate")),
                                function("tupleConcat")
                                        .is("The fields of all the tuples.")
                                        .takes(TUPLE, TUPLE.repeated())
                                        .binds(
                                                INTERVAL_ARITHMETIC,
                                                call ->
                                                        tuple(
                                                                call,
                                                                call.arguments().stream()
                                                                        .flatMap(tuple ->
                                                                                fields(call, tuple)
                                                                                        .stream())
                                                                        .toList())),
                                function("tupleHammingDistance")
                                        .is("How many fields differ.")
                                        .takes(TUPLE, TUPLE)
                                        .binds(
                                                INTERVAL_ARITHMETIC,
                                                call ->
                                                        total(
                                                                call,
                                                                "plus",
                                                                fieldwise(call, "notEquals"))),
                                function("tupleNames")
                                        .is("The names of the fields, or their numbers.")
                                        .takes(TUPLE)
                                        .binds(
                                                FOLDED,
                                                call ->
                                                        call.call(
                                                                "array",
                                                                names(call.type(0)).stream()
                                                                        .map(Literal::of)
                                                                        .toArray(
                                                                                Expression[]
                                                                                        ::new))),
                                function("tupleToNameValuePairs")
                                        .is("An array of each field's name and value.")
                                        .takes(TUPLE)
                                        .binds(call ->
                                                call.call(
                                                        "arrayZip",
                                                        call.as("tupleNames"),
                                                        call.environment()
                                                                .call(
                                                                        "array",
                                                                        fields(
                                                                                call,
                                                                                call.argument(
                                                                                        0))))),
                                function("tupleElement")
                                        .is("The same, or a default if there is no such field.")
                                        .takes(
                                                TUPLE,
                                                INTEGER.or(TEXT).constant(),
                                                ANY.named("default"))
                                        .seeingNulls()
                                        .binds(
                                                INTERVAL_ARITHMETIC,
                                                call -> {
                                                    int index =
                                                            call.type(1).isInteger()
                                                                    ? Math.clamp(
                                                                                    call
                                                                                            .constantLong(
                                                                                                    1,
                                                                                                    0),
                                                                                    0,
                                                                                    Integer
                                                                                            .MAX_VALUE)
                                                                            - 1
                                                                    : call.type(0)
                                                                            .fieldNames()
                                                                            .indexOf(
                                                                                    call
                                                                                            .constantText(
                                                                                                    1));
                                                    return index >= 0
                                                                    && index
                                                                            < call.type(0)
                                                                                    .elements()
                                                                                    .size()
                                                            ? field(call, call.argument(0), index)
                                                            : call.argument(2);
                                                }),
                                function("tupleElement")
                                        .is("That field of each tuple of an array.")
                                        .takes(ARRAY, INTEGER.or(TEXT).constant())
                                        .binds(call ->
                                                Elementwise.bind(
                                                        call,
                                                        element ->
                                                                call.call(
                                                                        "tupleElement",
                                                                        element,
                                                                        call.argument(1))))));
        for (String name : List.of("plus", "minus")) {
            functions.add(
                    function(name)
                            .is("The same, of the fields of two tuples in turn.")
                            .takes(TUPLE, TUPLE)
                            .binds(
                                    INTERVAL_ARITHMETIC,
                                    call -> tuple(call, fieldwise(call, name))));
        }
        for (String name : List.of("multiply", "divide", "modulo", "intDiv")) {
            functions.add(
                    function(name)
                            .is("The same, of each field of a tuple.")
                            .takes(TUPLE, NUMBER)
                            .binds(
                                    INTERVAL_ARITHMETIC,
                                    call -> tuple(call, fieldwise(call, name))));
        }
        functions.add(
                function("multiply")
                        .is("The same, with the number first.")
                        .takes(NUMBER, TUPLE)
                        .binds(
                                INTERVAL_ARITHMETIC,
                                call -> tuple(call, fieldwise(call, "multiply"))));
        functions.add(
                function("multiply")
                        .is("As `dotProduct`.")
                        .takes(TUPLE, TUPLE)
                        .binds(INTERVAL_ARITHMETIC, call -> call.as("dotProduct")));
        for (String operation :
                List.of(
                        "Plus",
                        "Minus",
                        "Multiply",
                        "Divide",
                        "Modulo",
                        "IntDiv",
                        "IntDivOrZero")) {
            String name = Character.toLowerCase(operation.charAt(0)) + operation.substring(1);
            String[] aliases =
                    switch (name) {
                        case "plus" -> new String[] {"vectorSum"};
                        case "minus" -> new String[] {"vectorDifference"};
                        default -> new String[0];
                    };
            functions.add(
                    function("tuple" + operation, aliases)
                            .is("`" + name + "` of the fields in turn.")
                            .takes(TUPLE, TUPLE)
                            .binds(
                                    INTERVAL_ARITHMETIC,
                                    call -> tuple(call, fieldwise(call, name))));
            if (aliases.length == 0) {
                functions.add(
                        function("tuple" + operation + "ByNumber")
                                .is("`" + name + "` of each field and a number.")
                                .takes(TUPLE, NUMBER)
                                .binds(
                                        INTERVAL_ARITHMETIC,
                                        call -> tuple(call, fieldwise(call, name))));
            }
        }
        return functions;
    }

    private static List<String> names(DataType tuple) {
        return tuple.fieldNames().isEmpty()
                ? IntStream.rangeClosed(1, tuple.elements().size())
                        .mapToObj(Integer::toString)
                        .toList()
                : tuple.fieldNames();
    }

    static Expression field(CallSite call, Expression tuple, int index) {
        return call.call("tupleElement", tuple, Literal.of(DataType.UINT32, index + 1));
    }

    static List<Expression> fields(CallSite call, Expression tuple) {
        return IntStream.range(0, tuple.type().elements().size())
                .mapToObj(i -> field(call, tuple, i))
                .toList();
    }

    static Expression tuple(CallSite call, List<Expression> fields) {
        return call.environment().call("tuple", fields);
    }

    static Expression total(CallSite call, String operation, List<Expression> values) {
        return values.stream().reduce((a, b) -> call.call(operation, a, b)).orElseThrow();
    }

    /// A function of the tuples' first fields, of their second, and so on. Other arguments go to
    /// each.
    static List<Expression> fieldwise(CallSite call, String name) {
        List<Integer> sizes =
                call.arguments().stream()
                        .map(Expression::type)
                        .filter(type -> type.kind() == Kind.TUPLE)
                        .map(type -> type.elements().size())
                        .distinct()
                        .toList();
        if (sizes.size() != 1) {
            throw call.illegalTypes();
        }
        return IntStream.range(0, sizes.getFirst())
                .mapToObj(i ->
                        call.call(
                                name,
                                call.arguments().stream()
                                        .map(argument ->
                                                argument.type().kind() == Kind.TUPLE
                                                        ? field(call, argument, i)
                                                        : argument)
                                        .toArray(Expression[]::new)))
                .toList();
    }
}
