package io.coppice.core.function.collection;

import static io.coppice.core.function.declaration.Parameter.ARRAY;
import static io.coppice.core.function.declaration.Parameter.TEXT;
import static io.coppice.core.function.declaration.RuleName.FEW_VALUES;
import static io.coppice.core.function.declaration.ScalarFunction.function;

import io.coppice.core.aggregate.AggregateRegistry;
import io.coppice.core.aggregate.BoundAggregate;
import io.coppice.core.bounds.Bounds;
import io.coppice.core.bounds.Range;
import io.coppice.core.bounds.Truths;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Kernel;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.declaration.CallSite;
import io.coppice.core.function.declaration.CommonTypes;
import io.coppice.core.function.declaration.Parameter;
import io.coppice.core.function.declaration.ScalarFunction;
import io.coppice.core.function.kernel.RowKernels;
import io.coppice.core.function.kernel.Rules;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.core.type.Lane;
import io.coppice.core.vector.BitVector;
import io.coppice.core.vector.ConstantVector;
import io.coppice.core.vector.ListVector;
import io.coppice.core.vector.Vectors;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;

/// Functions that sum up an array in one value.
public final class ArrayFolds {
    static final Parameter NUMBERS =
            Parameter.of(
                    "array of numbers",
                    type ->
                            type.kind() == Kind.ARRAY
                                    && (type.element().isNumber()
                                            || type.element().kind() == Kind.NOTHING));

    /// Makes a row's result from the truth of its elements `from` up to `to`.
    private interface Tally {
        long of(long[] truths, int from, int to);
    }

    private ArrayFolds() {}

    public static List<ScalarFunction> all() {
        return List.of(
                function("arrayReduce")
                        .is("An aggregate function, such as `'uniqExact'`, over the elements.")
                        .takes(TEXT.named("aggregate").constant(), ARRAY.repeated())
                        .binds(
                                FEW_VALUES,
                                call ->
                                        call.count() == 2 && !call.constantText(0).contains("(")
                                                ? reduce(call, call.constantText(0), 1)
                                                : reduceAll(call)),
                function("initializeAggregation")
                        .is("An aggregate function, such as `'uniqState'`, over one row.")
                        .takes(TEXT.named("aggregate").constant(), Parameter.ANY.repeated())
                        .seeingNulls()
                        .binds(
                                FEW_VALUES,
                                call ->
                                        call.call(
                                                "arrayReduce",
                                                IntStream.range(0, call.count())
                                                        .mapToObj(i ->
                                                                i == 0
                                                                        ? call.argument(0)
                                                                        : call.call(
                                                                                "array",
                                                                                call.argument(i)))
                                                        .toArray(Expression[]::new))),
                reducing("arraySum", "The sum of the elements.", NUMBERS, "sum"),
                reducing("arrayAvg", "The mean of the elements.", NUMBERS, "avg"),
                reducing("arrayMin", "The least element.", ARRAY, "min"),
                reducing("arrayMax", "The greatest element.", ARRAY, "max"),
                reducing(
                        "arrayUniq",
                        "The number of distinct elements other than NULL.",
                        ARRAY,
                        "uniqExact"),
                reducing(
                        "arrayDistinct",
                        "The first of each distinct element other than NULL.",
                        ARRAY,
                        "groupUniqArray"),
                tallying(
                        "arrayCount",
                        "The number of true elements.",
                        DataType.UINT32,
                        ArrayFolds::count),
                tallying(
                        "arrayExists",
                        "Whether any element is true.",
                        DataType.TRUTH,
                        (truths, from, to) -> Math.min(1, count(truths, from, to))),
                tallying(
                        "arrayAll",
                        "Whether every element is true.",
                        DataType.TRUTH,
                        (truths, from, to) -> count(truths, from, to) == to - from ? 1 : 0),
                tallying(
                        "arrayFirstIndex",
                        "The position of the first true element, or 0.",
                        DataType.UINT32,
                        ArrayFolds::first),
                function("hasAny")
                        .is("Whether the arrays share an element.")
                        .takes(ARRAY, ARRAY)
                        .binds(FEW_VALUES, ArrayFolds::share),
                function("hasAll")
                        .is("Whether the first array holds every element of the second.")
                        .takes(ARRAY, ARRAY)
                        .binds(
                                FEW_VALUES,
                                call ->
                                        call.constant(1) != null
                                                ? holdsAll(call)
                                                : call.call(
                                                        "arrayAll",
                                                        call.call(
                                                                "_arrayAmong",
                                                                call.argument(1),
                                                                call.argument(0)))),
                function("arrayIntersect")
                        .is("The distinct elements that both arrays hold, other than NULL.")
                        .takes(ARRAY, ARRAY)
                        .binds(
                                FEW_VALUES,
                                call ->
                                        call.call(
                                                "arrayDistinct",
                                                call.call(
                                                        "_arrayWhere",
                                                        call.argument(0),
                                                        call.call(
                                                                "_arrayAmong",
                                                                call.argument(0),
                                                                call.argument(1))))),
                function("_arrayAmong")
                        .is("For each element of the first array, whether the second holds it.")
                        .takes(ARRAY, ARRAY)
                        .binds(FEW_VALUES, ArrayFolds::among));
    }

    private static ScalarFunction reducing(
            String name, String summary, Parameter array, String aggregate) {
        return function(name)
                .is(summary)
                .takes(array)
                .binds(FEW_VALUES, call -> reduce(call, aggregate, 0));
    }

    private static Expression reduce(CallSite call, String name, int array) {
        DataType element = call.type(array).element();
        String lowerCase = name.toLowerCase(Locale.ROOT);
        boolean checked =
                lowerCase.matches("sum(distinct|array)*") && innermost(element).isSignedInteger();
        boolean ranked =
                lowerCase.matches("(quantile|median)(distinct|array)*")
                        && innermost(element).lane() == Lane.WIDE;
        boolean changed =
                checked
                        || ranked
                        || (lowerCase.matches("avg(distinct|array)*")
                                && innermost(element).isDecimal());
        boolean first = changed && call.isFirstEdition();
        BoundAggregate function =
                AggregateRegistry.bind(
                        (!first
                                        ? name
                                        : ranked
                                                ? lowerCase.replaceFirst(
                                                        "quantile|median", "$0Exact")
                                                : "_" + name)
                                + "Array",
                        List.of(),
                        List.of(call.type(array)),
                        false);
        if (function.type().kind() == Kind.NOTHING) {
            return Literal.nullOf(DataType.NOTHING);
        }
        return call.returns(function.type())
                .costs(30)
                .mayThrow(
                        innermost(element).isDecimal()
                                || element.isState()
                                || (checked && !first && innermost(element).bits() == Long.SIZE))
                .computes(
                        lowerCase.matches("uniqexact|groupuniqarray")
                                ? distinct(element, array, lowerCase.equals("uniqexact"))
                                : (arguments, rows, scratch) ->
                                        function.ofEachRow(arguments[array], rows, scratch))
                .unbounded();
    }

    /// For an aggregate with parameters, or of several arguments.
    private static Expression reduceAll(CallSite call) {
        BoundAggregate function =
                AggregateRegistry.bindWritten(
                        call.constantText(0),
                        "Array",
                        IntStream.range(1, call.count()).mapToObj(call::type).toList());
        return function.type().kind() == Kind.NOTHING
                ? Literal.nullOf(DataType.NOTHING)
                : call.returns(function.type())
                        .costs(30)
                        .mayThrow(true)
                        .computes((arguments, rows, scratch) ->
                                function.ofEachRow(
                                        Arrays.copyOfRange(arguments, 1, arguments.length),
                                        rows,
                                        scratch))
                        .unbounded();
    }

    private static DataType innermost(DataType type) {
        return type.kind() == Kind.ARRAY ? innermost(type.element()) : type;
    }

    private static ScalarFunction tallying(
            String name, String summary, DataType type, Tally tally) {
        return function(name)
                .is(summary)
                .takes(NUMBERS)
                .binds(
                        FEW_VALUES,
                        call ->
                                call.returns(type)
                                        .costs(10)
                                        .computes((arguments, rows, scratch) -> {
                                            ListVector lists = arguments[0].asList(scratch);
                                            long[] truths =
                                                    Vectors.trueRows(lists.elements(), scratch);
                                            int[] offsets = lists.offsets();
                                            return RowKernels.longs(
                                                    rows,
                                                    scratch,
                                                    row ->
                                                            tally.of(
                                                                    truths,
                                                                    offsets[row],
                                                                    offsets[row + 1]));
                                        })
                                        .bounds(arguments -> withoutTruths(tally, arguments[0])));
    }

    /// Where no element is true, a tally depends only on whether the array is empty.
    private static Bounds withoutTruths(Tally tally, Bounds arrays) {
        Bounds elements = ElementBounds.of(arrays);
        if (elements == null || Truths.mayBeTrue(elements)) {
            return Rules.ANY_VALUE;
        }
        boolean mayBeEmpty = ((Range.Lists) arrays.range()).minLength() == 0;
        return Bounds.of(new Range.Longs(0, mayBeEmpty ? tally.of(new long[1], 0, 0) : 0), false);
    }

    private static long count(long[] truths, int from, int to) {
        long count = 0;
        for (int i = from; i < to; i = (i | 63) + 1) {
            count += Long.bitCount(truths[i >>> 6] >>> i & -1L >>> (64 - Math.min(64, to - i)));
        }
        return count;
    }

    private static long first(long[] truths, int from, int to) {
        for (int i = from; i < to; i = (i | 63) + 1) {
            long word = truths[i >>> 6] >>> i;
            if (word != 0) {
                int found = i + Long.numberOfTrailingZeros(word);
                return found < to ? found - from + 1L : 0;
            }
        }
        return 0;
    }

    private static Expression among(CallSite call) {
        DataType type = CommonTypes.ofValues(call.arguments()).bare();
        return call.coerced(type)
                .returns(DataType.array(DataType.TRUTH))
                .costs(60)
                .computes((arguments, rows, scratch) -> {
                    ListVector sought = arguments[0].asList(scratch);
                    long[] held = ArraySets.among(type.element(), sought, arguments[1], scratch);
                    return new ListVector(
                            new BitVector(held, sought.offsets()[rows]).flat(scratch),
                            sought.offsets(),
                            rows,
                            null);
                })
                .bounds(arguments -> {
                    Bounds sought = ElementBounds.of(arguments[0]);
                    boolean absent =
                            sought != null
                                    && !ElementBounds.mayHold(type.element(), arguments[1], sought);
                    return Bounds.of(
                            ((Range.Lists) arguments[0].range())
                                    .withElements(Truths.of(!absent, true)),
                            false);
                });
    }

    /// A constant array is never written out for each row.
    private static Expression share(CallSite call) {
        DataType type = CommonTypes.ofValues(call.arguments()).bare();
        return call.coerced(type)
                .returns(DataType.TRUTH)
                .costs(40)
                .computes((arguments, rows, scratch) -> {
                    int held = arguments[1] instanceof ConstantVector ? 1 : 0;
                    ListVector sought = arguments[1 - held].asList(scratch);
                    return Lists.anySet(
                            ArraySets.among(type.element(), sought, arguments[held], scratch),
                            sought.offsets(),
                            rows,
                            scratch);
                })
                .bounds(arguments -> {
                    Bounds sought = ElementBounds.of(arguments[1]);
                    return Truths.of(
                            sought == null
                                    || ElementBounds.mayHold(type.element(), arguments[0], sought),
                            true);
                });
    }

    private static Expression holdsAll(CallSite call) {
        DataType type = CommonTypes.ofValues(call.arguments()).bare();
        return call.coerced(type)
                .returns(DataType.TRUTH)
                .costs(40)
                .computes((arguments, _, scratch) ->
                        ArraySets.holdAll(
                                type.element(),
                                arguments[0].asList(scratch),
                                arguments[1].slice(0, 1, scratch).asList(scratch),
                                scratch))
                .bounds(arguments -> {
                    Bounds sought = ElementBounds.of(arguments[1]);
                    return Truths.of(
                            sought == null
                                    || ((Range.Lists) arguments[1].range()).minLength() == 0
                                    || ElementBounds.mayHold(type.element(), arguments[0], sought),
                            true);
                });
    }

    /// @param counts whether the result is the number of the distinct elements, rather than their
    ///   array
    private static Kernel distinct(DataType element, int array, boolean counts) {
        return (arguments, rows, scratch) -> {
            ListVector lists = arguments[array].asList(scratch);
            long[] firsts = ArraySets.firsts(element, lists, scratch);
            if (counts) {
                int[] before = Lists.setBefore(firsts, lists.offsets(), rows, scratch);
                return RowKernels.longs(rows, scratch, row -> before[row + 1] - before[row]);
            }
            ListVector kept = Lists.keep(lists, firsts, scratch);
            return new ListVector(
                    kept.elements().withValidity(null, scratch), kept.offsets(), rows, null);
        };
    }
}
