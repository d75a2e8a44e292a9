package io.coppice.core.aggregate;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.error.Suggestions;
import io.coppice.core.expression.Literal;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Lane;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/// Finds aggregate functions by name, and binds calls to them.
///
/// A result is nullable where an argument is, and then NULL for a group without a value. Counts and
/// arrays never are: they are 0 and empty.
public final class AggregateRegistry {
    private static final List<AggregateFunction> FUNCTIONS =
            List.of(
                    new AggregateFunction(
                            List.of("count"),
                            0,
                            1,
                            "The number of rows, or of values that are not NULL.",
                            _ -> count()),
                    new AggregateFunction(
                            List.of("sum"),
                            1,
                            1,
                            "The sum. Integers wrap at 64 bits; decimals get 38 digits.",
                            call -> Sums.sum(call.number())),
                    new AggregateFunction(
                            List.of("avg"),
                            1,
                            1,
                            "The mean, as Float64.",
                            call -> Sums.average(call.number())),
                    new AggregateFunction(
                            List.of("min"),
                            1,
                            1,
                            "The least value. NaN counts only if there is no other.",
                            call -> extreme(call.first(), false)),
                    new AggregateFunction(
                            List.of("max"),
                            1,
                            1,
                            "The greatest value. NaN counts only if there is no other.",
                            call -> extreme(call.first(), true)),
                    new AggregateFunction(
                            List.of("any", "any_value", "first_value"),
                            1,
                            1,
                            "The first value met.",
                            call -> chosen(call, ChosenValues.Rule.FIRST)),
                    new AggregateFunction(
                            List.of("anyLast", "last_value"),
                            1,
                            1,
                            "The last value met.",
                            call -> chosen(call, ChosenValues.Rule.LAST)),
                    new AggregateFunction(
                            List.of("argMin", "min_by"),
                            2,
                            2,
                            "The first argument where the second is least.",
                            call -> chosen(call, ChosenValues.Rule.LEAST)),
                    new AggregateFunction(
                            List.of("argMax", "max_by"),
                            2,
                            2,
                            "The first argument where the second is greatest.",
                            call -> chosen(call, ChosenValues.Rule.GREATEST)),
                    new AggregateFunction(
                            List.of("uniqExact", "uniq", "uniqCombined"),
                            1,
                            Integer.MAX_VALUE,
                            "The exact number of distinct values.",
                            call -> count().distinct(call.arguments())),
                    new AggregateFunction(
                            List.of("varPop", "var_pop"),
                            1,
                            1,
                            "The variance of a population.",
                            call -> Moments.of(call.number(), false, false)),
                    new AggregateFunction(
                            List.of("varSamp", "var_samp", "variance"),
                            1,
                            1,
                            "The variance of a sample.",
                            call -> Moments.of(call.number(), true, false)),
                    new AggregateFunction(
                            List.of("stddevPop", "stddev_pop"),
                            1,
                            1,
                            "The standard deviation of a population.",
                            call -> Moments.of(call.number(), false, true)),
                    new AggregateFunction(
                            List.of("stddevSamp", "stddev_samp", "stddev"),
                            1,
                            1,
                            "The standard deviation of a sample.",
                            call -> Moments.of(call.number(), true, true)),
                    new AggregateFunction(
                            List.of("groupArray", "array_agg"),
                            1,
                            1,
                            "The values as an array; `groupArray(n)(x)` keeps the first n.",
                            CollectedValues::array),
                    new AggregateFunction(
                            List.of("groupUniqArray"),
                            1,
                            1,
                            "The distinct values as an array.",
                            call -> CollectedValues.array(call).distinct(call.arguments())),
                    new AggregateFunction(
                            List.of("quantile", "median"),
                            1,
                            1,
                            "`quantile(level)(x)`: exact, and interpolated between neighbours.",
                            call -> CollectedValues.quantile(call, true)),
                    new AggregateFunction(
                            List.of("quantileExact", "medianExact"),
                            1,
                            1,
                            "`quantileExact(level)(x)`: the value at that rank.",
                            call -> CollectedValues.quantile(call, false)));

    private static final Map<String, AggregateFunction> BY_NAME =
            FUNCTIONS.stream()
                    .flatMap(function ->
                            function.names().stream()
                                    .map(name ->
                                            Map.entry(name.toLowerCase(Locale.ROOT), function)))
                    .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));

    private record AggregateFunction(
            List<String> names,
            int fewestArguments,
            int mostArguments,
            String summary,
            Function<AggregateCallSite, Recipe> binder) {}

    private record Bound(
            String name,
            List<Literal> parameters,
            List<DataType> arguments,
            boolean distinct,
            Recipe recipe)
            implements BoundAggregate {
        @Override
        public DataType type() {
            return recipe.type();
        }

        @Override
        public Accumulator newAccumulator() {
            return recipe.accumulators().get();
        }

        @Override
        public Summary.Need summaryNeed() {
            return recipe.need();
        }

        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof Bound bound
                    && name.equals(bound.name)
                    && parameters.equals(bound.parameters)
                    && arguments.equals(bound.arguments)
                    && distinct == bound.distinct;
        }

        @Override
        public int hashCode() {
            return Objects.hash(name, parameters, arguments, distinct);
        }

        @Override
        public String toString() {
            return name;
        }
    }

    private AggregateRegistry() {}

    /// Whether this names an aggregate, without any `If` suffix.
    public static boolean contains(String name) {
        return BY_NAME.containsKey(name.toLowerCase(Locale.ROOT));
    }

    /// All names, aliases too.
    public static List<String> names() {
        return FUNCTIONS.stream().flatMap(function -> function.names().stream()).toList();
    }

    /// What the function does, in a line.
    public static String summary(String name) {
        return find(name).summary();
    }

    /// Binds a call.
    ///
    /// @param parameters the constants in the first brackets of `quantile(0.5)(x)`
    /// @param distinct whether the call says `DISTINCT`
    public static BoundAggregate bind(
            String name, List<Literal> parameters, List<DataType> arguments, boolean distinct) {
        AggregateFunction function = find(name);
        String canonical = function.names().getFirst();
        if (distinct && canonical.equals("count")) {
            return bind("uniqExact", parameters, arguments, false);
        }
        if (arguments.size() < function.fewestArguments()
                || arguments.size() > function.mostArguments()) {
            throw new CoppiceException(
                    ErrorCode.NUMBER_OF_ARGUMENTS_DOESNT_MATCH,
                    "The aggregate "
                            + name
                            + " cannot take "
                            + arguments.size()
                            + " arguments. "
                            + function.summary());
        }
        AggregateCallSite call =
                new AggregateCallSite(
                        name, parameters, arguments.stream().map(DataType::bare).toList());
        Recipe recipe = function.binder().apply(call);
        call.checkParametersUsed();
        if (distinct) {
            recipe = recipe.distinct(call.arguments());
        }
        if (recipe.nullWhenEmpty() && arguments.stream().anyMatch(DataType::nullable)) {
            recipe = recipe.orNull();
        }
        return new Bound(canonical, parameters, arguments, distinct, recipe);
    }

    private static AggregateFunction find(String name) {
        AggregateFunction function = BY_NAME.get(name.toLowerCase(Locale.ROOT));
        if (function == null) {
            throw new CoppiceException(
                    ErrorCode.UNKNOWN_FUNCTION,
                    "There is no aggregate function "
                            + name
                            + "."
                            + Suggestions.hint(name, names()));
        }
        return function;
    }

    private static Recipe count() {
        return new Recipe(DataType.UINT64, Summary.Need.COUNT, false, Counts::new);
    }

    private static Recipe extreme(DataType type, boolean greatest) {
        Supplier<Accumulator> accumulators =
                type.lane() == Lane.LONG || type.lane() == Lane.DOUBLE
                        ? () -> new NumberExtremes(type, greatest)
                        : () ->
                                new ChosenValues(
                                        List.of(type),
                                        greatest
                                                ? ChosenValues.Rule.GREATEST
                                                : ChosenValues.Rule.LEAST);
        return new Recipe(type, greatest ? Summary.Need.MAX : Summary.Need.MIN, true, accumulators);
    }

    private static Recipe chosen(AggregateCallSite call, ChosenValues.Rule rule) {
        return new Recipe(
                call.first(),
                Summary.Need.ROWS_THEMSELVES,
                true,
                () -> new ChosenValues(call.arguments(), rule));
    }
}
