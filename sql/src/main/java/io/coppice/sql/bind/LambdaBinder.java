package io.coppice.sql.bind;

import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.collection.FoldLambdas;
import io.coppice.core.function.collection.Lambdas;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.sql.syntax.ExpressionSyntax;
import io.coppice.sql.syntax.Position;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/// Binds a call such as `arrayFilter(x -> x > 0, a)`. The lambda is always applied by `arrayMap`,
/// and the function then works on what that gives.
final class LambdaBinder {
    /// These take the lambda's results in place of the array.
    private static final List<String> ON_RESULTS =
            List.of(
                    "arrayCount",
                    "arrayExists",
                    "arrayAll",
                    "arrayFirstIndex",
                    "arraySum",
                    "arrayMin",
                    "arrayMax",
                    "arrayAvg",
                    "arrayCumSum",
                    "arrayCumSumNonNegative",
                    "arrayDifference",
                    "arrayProduct",
                    "arrayLastIndex");

    private LambdaBinder() {}

    /// `arrayFold((soFar, x, ...) -> body, array, ..., first)`.
    private static Expression fold(
            ExpressionSyntax.Lambda lambda,
            List<Expression> given,
            Position at,
            ExpressionBinder binder,
            Binding binding) {
        List<String> names = lambda.parameters();
        if (given.size() < 2
                || names.size() != given.size()
                || Set.copyOf(names).size() != names.size()
                || !given.subList(0, given.size() - 1).stream()
                        .allMatch(array -> array.type().kind() == Kind.ARRAY)) {
            throw at.error(
                    ErrorCode.BAD_ARGUMENTS,
                    "arrayFold takes a lambda, an array for each of its parameters but the first, and a first value, as in arrayFold((sum, x) -> sum + x, a, toInt64(0)).");
        }
        DataType type = carried(given.getLast().type());
        List<Expression> arguments =
                new ArrayList<>(List.of(binding.cast(given.getLast(), type, at)));
        List<Column> parameters = new ArrayList<>(List.of(binding.column(names.getFirst(), type)));
        for (Expression array : given.subList(0, given.size() - 1)) {
            arguments.add(array);
            parameters.add(binding.column(names.get(parameters.size()), array.type().element()));
        }
        Expression body =
                binder.names().withParameters(parameters, () -> binder.bind(lambda.body()));
        if (!carried(body.type()).toString().equals(type.toString())
                && !carried(body.type()).withNullable(true).equals(type)) {
            throw at.error(
                    ErrorCode.TYPE_MISMATCH,
                    "The lambda of arrayFold gives "
                            + body.type()
                            + ", but the first value is "
                            + type
                            + ". Convert one of them with CAST.");
        }
        return ErrorPositions.at(
                at, () -> FoldLambdas.of(parameters, binding.cast(body, type, at), arguments));
    }

    /// Several parameters take an array of tuples apart.
    private static List<Expression> fields(Expression array, Position at, Binding binding) {
        if (array.type().kind() != Kind.ARRAY || array.type().element().kind() != Kind.TUPLE) {
            return List.of(array);
        }
        Column tuple = binding.column("tuple", array.type().element());
        return WholeRows.fields(tuple, binding, at).stream()
                .map(field -> Lambdas.map(List.of(tuple), field.value(), List.of(array)))
                .toList();
    }

    /// The type in which a fold carries a value from step to step.
    private static DataType carried(DataType type) {
        return (type.truth() ? DataType.UINT8 : type.bare()).withNullable(type.nullable());
    }

    static Expression bind(
            ExpressionSyntax.Call call,
            ExpressionSyntax.Lambda lambda,
            ExpressionBinder binder,
            Binding binding) {
        Position at = call.position();
        String name = call.name().toLowerCase(Locale.ROOT);
        List<Expression> given = call.arguments().stream().skip(1).map(binder::bind).toList();
        if (name.equals("arrayfold")) {
            return fold(lambda, given, at, binder, binding);
        }
        boolean ofMap =
                name.startsWith("map")
                        && given.size() == 1
                        && given.getFirst().type().kind() == Kind.MAP;
        List<Expression> arrays =
                ofMap
                        ? List.of(
                                binding.call("mapKeys", at, given),
                                binding.call("mapValues", at, given))
                        : lambda.parameters().size() > 1 && given.size() == 1
                                ? fields(given.getFirst(), at, binding)
                                : given;
        if (arrays.size() != lambda.parameters().size()
                || Set.copyOf(lambda.parameters()).size() != arrays.size()) {
            throw at.error(
                    ErrorCode.NUMBER_OF_ARGUMENTS_DOESNT_MATCH,
                    "The lambda of "
                            + call.name()
                            + " needs one parameter, with a name of its own, for each array.");
        }
        List<Column> parameters = new ArrayList<>();
        for (Expression array : arrays) {
            if (array.type().kind() != Kind.ARRAY) {
                throw at.error(
                        ErrorCode.ILLEGAL_TYPE_OF_ARGUMENT,
                        call.name() + " takes arrays after its lambda, not " + array.type() + ".");
            }
            parameters.add(
                    binding.column(
                            lambda.parameters().get(parameters.size()), array.type().element()));
        }
        Expression body =
                binder.names().withParameters(parameters, () -> binder.bind(lambda.body()));
        Expression results = ErrorPositions.at(at, () -> Lambdas.map(parameters, body, arrays));
        Expression array = ofMap ? binding.call("_mapEntries", at, given) : given.getFirst();
        return switch (name) {
            case "mapfilter" -> binding.call("_mapWhere", at, given.getFirst(), results);
            case "mapapply" -> binding.call("_mapOf", at, results);
            case "mapexists" -> binding.call("arrayExists", at, results);
            case "mapall" -> binding.call("arrayAll", at, results);
            case "mapsort" ->
                    binding.call("_mapOf", at, binding.call("_arraySortBy", at, array, results));
            case "mapreversesort" ->
                    binding.call(
                            "_mapOf", at, binding.call("_arrayReverseSortBy", at, array, results));
            case "arrayfill" -> binding.call("_arrayFill", at, array, results);
            case "arrayreversefill" ->
                    binding.call(
                            "arrayReverse",
                            at,
                            binding.call(
                                    "_arrayFill",
                                    at,
                                    binding.call("arrayReverse", at, array),
                                    binding.call("arrayReverse", at, results)));
            case "arraysplit" -> binding.call("_arraySplit", at, array, results);
            case "arrayreversesplit" -> binding.call("_arrayReverseSplit", at, array, results);
            case "arraycompact" ->
                    binding.call(
                            "_arrayWhere", at, array, binding.call("_arrayChanges", at, results));
            case "arraymap" -> results;
            case "arrayfilter" -> binding.call("_arrayWhere", at, array, results);
            case "arrayfirst", "arraylast", "arrayfirstornull", "arraylastornull" ->
                    binding.call(
                            name.endsWith("ornull") ? "arrayElementOrNull" : "arrayElement",
                            at,
                            binding.call("_arrayWhere", at, array, results),
                            Literal.of(DataType.INT8, name.startsWith("arrayfirst") ? 1 : -1));
            case "arraysort" -> binding.call("_arraySortBy", at, array, results);
            case "arrayreversesort" -> binding.call("_arrayReverseSortBy", at, array, results);
            default ->
                    binding.call(
                            Names.match(call.name(), ON_RESULTS)
                                    .orElseThrow(() ->
                                            at.error(
                                                    ErrorCode.UNKNOWN_FUNCTION,
                                                    call.name()
                                                            + " takes no lambda. These do: arrayMap, arrayFold, arrayFilter, arrayFirst, arrayLast, arraySort, arrayReverseSort, arrayFill, arraySplit, arrayCompact, mapFilter, mapApply, mapExists, mapAll, mapSort, "
                                                            + String.join(", ", ON_RESULTS)
                                                            + ".")),
                            at,
                            results);
        };
    }
}
