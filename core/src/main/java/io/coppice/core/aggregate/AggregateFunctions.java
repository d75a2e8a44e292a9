package io.coppice.core.aggregate;

import io.coppice.core.type.DataType;
import io.coppice.core.type.Lane;
import io.coppice.core.type.Library;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// The table of all aggregate functions.
final class AggregateFunctions {
    private static final List<AggregateFunction> BASIC =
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
                            "The sum, as Int64, UInt64, Float64 or a decimal of 38 digits. Only UInt64 wraps.",
                            call ->
                                    call.first().isBigNumber()
                                            ? BigSums.sum(call.first())
                                            : Sums.sum(
                                                    call.first().isEnum()
                                                            ? DataType.INT16
                                                            : call.number())),
                    new AggregateFunction(
                            List.of("_wideSum"),
                            1,
                            1,
                            "The sum of integers, as a decimal of 38 digits.",
                            call -> Sums.wide(call.number())),
                    new AggregateFunction(
                            List.of("_partialSum"),
                            1,
                            1,
                            "A part of a signed sum, which may overflow where the whole does not.",
                            call -> SignedSums.partial(call.number())),
                    new AggregateFunction(
                            List.of("_totalSum"),
                            1,
                            1,
                            "The signed sum of such parts.",
                            call -> SignedSums.total(call.number())),
                    new AggregateFunction(
                            List.of("_sum"),
                            1,
                            1,
                            "`sum` in a stored call of the first edition.",
                            call -> Sums.firstSum(call.number())),
                    new AggregateFunction(
                            List.of("_avg"),
                            1,
                            1,
                            "`avg` in a stored call of the first edition.",
                            call -> Sums.firstAverage(call.number())),
                    new AggregateFunction(
                            List.of("avg"),
                            1,
                            1,
                            "The mean, as Float64.",
                            call ->
                                    call.first().isBigNumber()
                                            ? BigSums.average(call.first())
                                            : Sums.average(call.number())),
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
                            List.of("uniqExact"),
                            1,
                            Integer.MAX_VALUE,
                            "The exact number of distinct values.",
                            call -> count().distinct(call.arguments())),
                    new AggregateFunction(
                            List.of("uniq", "approx_count_distinct"),
                            1,
                            Integer.MAX_VALUE,
                            "The number of distinct values: exact up to 65,536, and then within about 0.4%.",
                            call -> DistinctSketches.of(call, 65_536)),
                    new AggregateFunction(
                            List.of("uniqCombined", "uniqCombined64", "uniqHLL12"),
                            1,
                            Integer.MAX_VALUE,
                            "As uniq, but exact only up to 8,192, with a state of at most 64 KiB.",
                            call -> {
                                // The precision only tunes ClickHouse's estimate.
                                double _ = call.parameter(17, 12, 20);
                                return DistinctSketches.of(call, 8192);
                            }),
                    new AggregateFunction(
                            List.of("sumWithOverflow"),
                            1,
                            1,
                            "The sum in the argument's own type, in which integers wrap.",
                            call -> Sums.inOwnType(call.number())),
                    new AggregateFunction(
                            List.of("groupBitAnd", "bit_and"),
                            1,
                            1,
                            "The bits that all values have.",
                            call -> BitFolds.of(call, BitFolds.Fold.AND)),
                    new AggregateFunction(
                            List.of("groupBitOr", "bit_or"),
                            1,
                            1,
                            "The bits that any value has.",
                            call -> BitFolds.of(call, BitFolds.Fold.OR)),
                    new AggregateFunction(
                            List.of("groupBitXor", "bit_xor"),
                            1,
                            1,
                            "The bits that an odd number of values have.",
                            call -> BitFolds.of(call, BitFolds.Fold.XOR)),
                    new AggregateFunction(
                            List.of("varPop", "var_pop", "varPopStable"),
                            1,
                            1,
                            "The variance of a population.",
                            given ->
                                    given.inFloats(
                                            call -> Moments.of(call.number(), false, false))),
                    new AggregateFunction(
                            List.of("varSamp", "var_samp", "variance", "varSampStable"),
                            1,
                            1,
                            "The variance of a sample.",
                            given ->
                                    given.inFloats(call -> Moments.of(call.number(), true, false))),
                    new AggregateFunction(
                            List.of("stddevPop", "stddev_pop", "std", "stddevPopStable"),
                            1,
                            1,
                            "The standard deviation of a population.",
                            given ->
                                    given.inFloats(call -> Moments.of(call.number(), false, true))),
                    new AggregateFunction(
                            List.of("stddevSamp", "stddev_samp", "stddev", "stddevSampStable"),
                            1,
                            1,
                            "The standard deviation of a sample.",
                            given -> given.inFloats(call -> Moments.of(call.number(), true, true))),
                    new AggregateFunction(
                            List.of("groupArray", "array_agg"),
                            1,
                            1,
                            "The values as an array; `groupArray(n)(x)` keeps the first n.",
                            CollectedValues::array),
                    new AggregateFunction(
                            List.of("string_agg", "listagg"),
                            2,
                            2,
                            "The strings joined, with the second argument between them.",
                            CollectedValues::joined),
                    new AggregateFunction(
                            List.of("groupUniqArray"),
                            1,
                            1,
                            "The distinct values as an array; `groupUniqArray(n)(x)` keeps n.",
                            call -> CollectedValues.array(call).distinct(call.arguments())),
                    new AggregateFunction(
                            List.of("quantile", "median"),
                            1,
                            1,
                            "`quantile(level)(x)`: interpolated, and exact up to 8,192 distinct values.",
                            given ->
                                    given.inFloats(
                                            call -> QuantileSketches.of(call, Levels.one(call)))),
                    new AggregateFunction(
                            List.of("quantiles"),
                            1,
                            1,
                            "`quantiles(level, ...)(x)`: an array of quantiles.",
                            given ->
                                    given.inFloats(call ->
                                            QuantileSketches.of(call, Levels.several(call)))),
                    new AggregateFunction(
                            List.of("quantilesExact"),
                            1,
                            1,
                            "`quantilesExact(level, ...)(x)`: an array of exact quantiles.",
                            call -> ExactQuantiles.of(call, Levels.several(call))),
                    new AggregateFunction(
                            List.of("quantileExact", "medianExact"),
                            1,
                            1,
                            "`quantileExact(level)(x)`: the value at that rank.",
                            call -> ExactQuantiles.of(call, Levels.one(call))));

    static final List<AggregateFunction> ALL =
            Stream.of(
                            BASIC,
                            Quantiles.all(),
                            Frequencies.all(),
                            Funnels.all(),
                            Comoments.all(),
                            RankTests.all(),
                            ArrayAggregates.all(),
                            DocumentAggregates.all(),
                            Series.all(),
                            Decays.all(),
                            Bitmaps.all())
                    .flatMap(List::stream)
                    .toList();

    private static final Map<String, AggregateFunction> BY_NAME =
            ALL.stream()
                    .flatMap(function ->
                            function.names().stream()
                                    .map(name ->
                                            Map.entry(name.toLowerCase(Locale.ROOT), function)))
                    .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));

    private AggregateFunctions() {}

    static @Nullable AggregateFunction named(String lowerCase) {
        AggregateLibrary library = Library.owning(AggregateLibrary.class, lowerCase);
        return library == null ? BY_NAME.get(lowerCase) : library.aggregate(lowerCase);
    }

    static Recipe count() {
        return new Recipe(DataType.UINT64, Summary.Need.COUNT, false, Counts::new);
    }

    private static Recipe extreme(DataType type, boolean greatest) {
        type.checkComparable("min or max");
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
