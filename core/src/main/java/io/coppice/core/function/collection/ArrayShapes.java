package io.coppice.core.function.collection;

import static io.coppice.core.function.declaration.Parameter.ANY;
import static io.coppice.core.function.declaration.Parameter.ARRAY;
import static io.coppice.core.function.declaration.Parameter.INTEGER;
import static io.coppice.core.function.declaration.RuleName.FEW_VALUES;
import static io.coppice.core.function.declaration.RuleName.FOLDED;
import static io.coppice.core.function.declaration.ScalarFunction.function;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.declaration.CallSite;
import io.coppice.core.function.declaration.Parameter;
import io.coppice.core.function.declaration.ScalarFunction;
import io.coppice.core.function.kernel.Exact;
import io.coppice.core.function.kernel.RowKernels;
import io.coppice.core.sort.RowOrder;
import io.coppice.core.sort.SortOrder;
import io.coppice.core.sort.Sorter;
import io.coppice.core.text.Int128;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.core.vector.Bits;
import io.coppice.core.vector.DoubleVector;
import io.coppice.core.vector.ListVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.TupleVector;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.Vectors;
import io.coppice.core.vector.WideVector;
import java.math.BigInteger;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.Stream;

/// Functions that make an array from the elements of others.
public final class ArrayShapes {
    private static final Parameter NULL = Parameter.of("NULL", type -> type.kind() == Kind.NOTHING);

    private ArrayShapes() {}

    public static List<ScalarFunction> all() {
        return List.of(
                function("arraySort")
                        .is("The elements in order, NULL last.")
                        .takes(ARRAY)
                        .binds(FEW_VALUES, call -> sort(call, false)),
                function("arrayReverseSort")
                        .is("The elements in falling order, NULL last.")
                        .takes(ARRAY)
                        .binds(FEW_VALUES, call -> sort(call, true)),
                function("_arraySortBy")
                        .is("The elements in the order of the second array's.")
                        .takes(ARRAY, ARRAY)
                        .binds(FEW_VALUES, call -> sort(call, false)),
                function("_arrayReverseSortBy")
                        .is("The same, falling.")
                        .takes(ARRAY, ARRAY)
                        .binds(FEW_VALUES, call -> sort(call, true)),
                function("_arrayWhere")
                        .is("The elements where the second array's are true.")
                        .takes(ARRAY, ArrayFolds.NUMBERS)
                        .binds(FEW_VALUES, ArrayShapes::where),
                function("arraySlice")
                        .is(
                                "The elements from a position on: so many, or all but so many if negative. A NULL number counts as left out.")
                        .takes(
                                ARRAY.or(NULL).named("array"),
                                INTEGER.or(NULL).named("position"),
                                INTEGER.or(NULL).named("length").optional())
                        .seeingNulls()
                        .binds(FEW_VALUES, ArrayShapes::sliceWithDefaults),
                function("_arraySlice")
                        .is("The same, without that rule.")
                        .takes(ARRAY, INTEGER.named("position"), INTEGER.named("length").optional())
                        .binds(FEW_VALUES, ArrayShapes::slice),
                function("arrayPopBack")
                        .is("Without the last element.")
                        .takes(ARRAY)
                        .binds(
                                FEW_VALUES,
                                call ->
                                        call.call(
                                                "arraySlice",
                                                call.argument(0),
                                                Literal.of(DataType.INT64, 1),
                                                Literal.of(DataType.INT64, -1))),
                function("arrayPopFront")
                        .is("Without the first element.")
                        .takes(ARRAY)
                        .binds(
                                FEW_VALUES,
                                call ->
                                        call.call(
                                                "arraySlice",
                                                call.argument(0),
                                                Literal.of(DataType.INT64, 2))),
                function("arrayPushBack", "array_append")
                        .is("With one more element at the end.")
                        .takes(ARRAY, ANY)
                        .seeingNulls()
                        .binds(
                                FEW_VALUES,
                                call ->
                                        call.call(
                                                "arrayConcat",
                                                call.argument(0),
                                                call.call("array", call.argument(1)))),
                function("arrayPushFront")
                        .is("With one more element at the start.")
                        .takes(ARRAY, ANY)
                        .seeingNulls()
                        .binds(
                                FEW_VALUES,
                                call ->
                                        call.call(
                                                "arrayConcat",
                                                call.call("array", call.argument(1)),
                                                call.argument(0))),
                pushedOntoNull("arrayPushBack"),
                pushedOntoNull("arrayPushFront"),
                function("arrayEnumerate")
                        .is("The positions of the elements.")
                        .takes(ARRAY)
                        .binds(FEW_VALUES, ArrayShapes::positions),
                function("arrayFlatten", "flatten")
                        .is("The elements of arrays inside arrays, in one array.")
                        .takes(ARRAY)
                        .binds(FEW_VALUES, ArrayShapes::flatten),
                function("arrayZip")
                        .is("Tuples of the elements of equally long arrays.")
                        .takes(ARRAY, ARRAY.repeated())
                        .binds(FEW_VALUES, ArrayShapes::zip),
                function("arrayCompact")
                        .is("Without the elements that repeat the one before.")
                        .takes(ARRAY)
                        .binds(FEW_VALUES, ArrayShapes::compact),
                function("arrayCumSum")
                        .is("The running sums.")
                        .takes(ArrayFolds.NUMBERS)
                        .binds(FEW_VALUES, call -> running(call, true)),
                function("arrayCumSumNonNegative")
                        .is("The running sums, each raised to 0 if it is below.")
                        .takes(ArrayFolds.NUMBERS)
                        .binds(call -> running(call, true)),
                function("arrayDifference")
                        .is("Each number less the one before, and 0 for the first.")
                        .takes(ArrayFolds.NUMBERS)
                        .binds(FEW_VALUES, call -> running(call, false)));
    }

    private static List<ListVector> lists(Vector[] arguments, Scratch scratch) {
        return Stream.of(arguments).map(argument -> argument.asList(scratch)).toList();
    }

    private static Expression sort(CallSite call, boolean descending) {
        List<SortOrder> order =
                List.of(new SortOrder(call.type(call.count() - 1).element(), descending, false));
        return call.returns(call.type(0))
                .costs(100)
                .mayThrow(call.count() > 1)
                .computes((arguments, rows, scratch) -> {
                    List<ListVector> lists = lists(arguments, scratch);
                    int[] offsets = Lists.sharedOffsets(lists, rows);
                    int[] sorted =
                            Sorter.sortWithin(
                                    offsets,
                                    rows,
                                    order,
                                    List.of(lists.getLast().elements()),
                                    scratch);
                    return new ListVector(
                            lists.getFirst().elements().gather(sorted, offsets[rows], scratch),
                            offsets,
                            rows,
                            null);
                })
                .unbounded();
    }

    private static Expression where(CallSite call) {
        return call.returns(call.type(0))
                .costs(20)
                .mayThrow(true)
                .computes((arguments, rows, scratch) -> {
                    List<ListVector> lists = lists(arguments, scratch);
                    int[] _ = Lists.sharedOffsets(lists, rows);
                    return Lists.keep(
                            lists.getFirst(),
                            Vectors.trueRows(Lists.elements(lists.getLast(), scratch), scratch),
                            scratch);
                })
                .unbounded();
    }

    private static Expression slice(CallSite call) {
        for (int i = 1; i < call.count(); i++) {
            call.coerced(i, DataType.INT64);
        }
        return call.returns(call.type(0))
                .costs(20)
                .computes((arguments, rows, scratch) -> {
                    ListVector lists = arguments[0].asList(scratch);
                    long[] positions = arguments[1].longs(scratch);
                    long[] lengths = arguments[arguments.length - 1].longs(scratch);
                    long[] kept = scratch.clearBits(lists.offsets()[rows]);
                    for (int row = 0; row < rows; row++) {
                        int size = lists.length(row);
                        long position =
                                Math.clamp(positions[row], Integer.MIN_VALUE, Integer.MAX_VALUE);
                        long from = position > 0 ? position - 1 : size + position;
                        long to =
                                arguments.length == 2
                                        ? size
                                        : lengths[row] < 0
                                                ? size + lengths[row]
                                                : from + Math.min(lengths[row], Integer.MAX_VALUE);
                        if (Math.clamp(from, 0, size) < Math.clamp(to, 0, size)) {
                            Bits.setRange(
                                    kept,
                                    lists.offsets()[row] + Math.clamp(from, 0, size),
                                    lists.offsets()[row] + Math.clamp(to, 0, size));
                        }
                    }
                    return Lists.keep(lists, kept, scratch);
                })
                .unbounded();
    }

    private static Expression positions(CallSite call) {
        return call.returns(DataType.array(DataType.UINT32))
                .costs(10)
                .computes((arguments, rows, scratch) -> {
                    int[] offsets = arguments[0].asList(scratch).offsets();
                    int[] owners = Lists.owners(offsets, rows, scratch);
                    return new ListVector(
                            RowKernels.longs(
                                    offsets[rows], scratch, i -> i - offsets[owners[i]] + 1),
                            offsets,
                            rows,
                            null);
                })
                .unbounded();
    }

    private static Expression flatten(CallSite call) {
        DataType flat = call.type(0);
        while (flat.element().kind() == Kind.ARRAY) {
            flat = flat.element();
        }
        return call.returns(flat)
                .costs(5)
                .computes((arguments, rows, scratch) -> {
                    ListVector lists = arguments[0].asList(scratch);
                    while (lists.elements() instanceof ListVector inner) {
                        int[] offsets = scratch.ints(rows + 1);
                        for (int row = 0; row <= rows; row++) {
                            offsets[row] = inner.offsets()[lists.offsets()[row]];
                        }
                        lists = new ListVector(inner.elements(), offsets, rows, null);
                    }
                    return lists;
                })
                .unbounded();
    }

    private static Expression zip(CallSite call) {
        DataType tuple =
                DataType.tuple(
                        call.arguments().stream().map(array -> array.type().element()).toList());
        return call.returns(DataType.array(tuple))
                .costs(5)
                .mayThrow(true)
                .computes((arguments, rows, scratch) -> {
                    List<ListVector> lists = lists(arguments, scratch);
                    int[] offsets = Lists.sharedOffsets(lists, rows);
                    return new ListVector(
                            new TupleVector(
                                    lists.stream()
                                            .map(list -> Lists.elements(list, scratch))
                                            .toList(),
                                    offsets[rows],
                                    null),
                            offsets,
                            rows,
                            null);
                })
                .unbounded();
    }

    private static Expression compact(CallSite call) {
        DataType element = call.type(0).element();
        return call.returns(call.type(0))
                .costs(30)
                .computes((arguments, rows, scratch) -> {
                    ListVector lists = arguments[0].asList(scratch);
                    int[] offsets = lists.offsets();
                    Vector elements = Lists.elements(lists, scratch);
                    long[] kept = scratch.clearBits(offsets[rows] + 1);
                    if (element.holds(DataType::isFloat)) {
                        // The two zeros differ here, and tie in a sort.
                        for (int i = 1; i < offsets[rows]; i++) {
                            kept[i >>> 6] |=
                                    RowOrder.compare(element, elements, i - 1, elements, i) == 0
                                            ? 0
                                            : 1L << i;
                        }
                    } else {
                        SortOrder.ascending(element).markChanges(elements, kept);
                    }
                    for (int row = 0; row < rows; row++) {
                        Bits.set(kept, offsets[row]);
                    }
                    Bits.clear(kept, offsets[rows]);
                    return Lists.keep(lists, kept, scratch);
                })
                .unbounded();
    }

    private static Expression running(CallSite call, boolean sums) {
        DataType element = call.type(0).element();
        if (element.isDecimal() && !element.nullable()) {
            return runningDecimals(call, sums);
        }
        if (element.nullable()) {
            throw call.illegalTypes();
        }
        DataType result =
                element.isFloat()
                        ? DataType.FLOAT64
                        : DataType.integer(64, !sums || element.isSignedInteger());
        boolean checked = sums && element.kind() == Kind.INT64 && !call.isFirstEdition();
        boolean floored = call.name().endsWith("NonNegative") && !result.ordersUnsigned();
        return call.returns(DataType.array(result))
                .mayThrow(checked)
                .costs(10)
                .computes((arguments, rows, scratch) -> {
                    ListVector lists = arguments[0].asList(scratch);
                    int[] offsets = lists.offsets();
                    int[] owners = Lists.owners(offsets, rows, scratch);
                    IntPredicate starts = i -> i == offsets[owners[i]];
                    Vector elements = Lists.elements(lists, scratch);
                    return new ListVector(
                            sums
                                    ? sums(elements, starts, checked, floored, scratch)
                                    : differences(elements, starts, scratch),
                            offsets,
                            rows,
                            null);
                })
                .unbounded();
    }

    private static Expression runningDecimals(CallSite call, boolean sums) {
        DataType type = DataType.decimal(DataType.MAX_PRECISION, call.type(0).element().scale());
        boolean floored = call.name().endsWith("NonNegative");
        return call.coerced(DataType.array(type))
                .byRow()
                .failing()
                .arrays(
                        type,
                        in ->
                                (row, out) -> {
                                    WideVector elements = (WideVector) in.list(0).elements();
                                    BigInteger before = BigInteger.ZERO;
                                    for (int i = in.offset(0, row);
                                            i < in.offset(0, row + 1);
                                            i++) {
                                        BigInteger value =
                                                Int128.toBig(elements.high()[i], elements.low()[i]);
                                        BigInteger result =
                                                sums
                                                        ? before.add(value)
                                                        : i == in.offset(0, row)
                                                                ? BigInteger.ZERO
                                                                : value.subtract(before);
                                        result = floored ? result.max(BigInteger.ZERO) : result;
                                        if (result.bitLength() > 127
                                                || !Int128.hasAtMostDigits(
                                                        Int128.high(result),
                                                        result.longValue(),
                                                        DataType.MAX_PRECISION)) {
                                            throw new CoppiceException(
                                                    ErrorCode.DECIMAL_OVERFLOW,
                                                    "Function "
                                                            + call.name()
                                                            + " overflows "
                                                            + type
                                                            + ". Cast the elements to Float64");
                                        }
                                        out.appendWide(Int128.high(result), result.longValue());
                                        before = sums ? result : value;
                                    }
                                });
    }

    private static Vector sums(
            Vector elements,
            IntPredicate starts,
            boolean checked,
            boolean floored,
            Scratch scratch) {
        Vector sums = elements.copy();
        if (sums instanceof DoubleVector floats) {
            for (int i = 0; i < sums.size(); i++) {
                floats.values()[i] += starts.test(i) ? 0 : floats.values()[i - 1];
                if (floored && floats.values()[i] < 0) {
                    floats.values()[i] = 0;
                }
            }
            return sums;
        }
        long[] integers = sums.longs(scratch);
        for (int i = 0; i < sums.size(); i++) {
            long before = starts.test(i) ? 0 : integers[i - 1];
            if (checked && Exact.saturatedSum(before, integers[i]) != before + integers[i]) {
                throw new CoppiceException(
                        ErrorCode.VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE,
                        "A running sum overflows Int64. Cast the elements to Float64");
            }
            integers[i] = floored ? Math.max(0, integers[i] + before) : integers[i] + before;
        }
        return sums;
    }

    private static Vector differences(Vector elements, IntPredicate starts, Scratch scratch) {
        if (elements instanceof DoubleVector floats) {
            return RowKernels.doubles(
                    floats.size(),
                    scratch,
                    i -> starts.test(i) ? 0 : floats.values()[i] - floats.values()[i - 1]);
        }
        long[] integers = elements.longs(scratch);
        return RowKernels.longs(
                elements.size(), scratch, i -> starts.test(i) ? 0 : integers[i] - integers[i - 1]);
    }

    private static ScalarFunction pushedOntoNull(String name) {
        return function(name)
                .is("NULL.")
                .takes(Parameter.of("NULL", type -> type.kind() == Kind.NOTHING), ANY)
                .seeingNulls()
                .binds(FOLDED, call -> call.argument(0));
    }

    private static Expression sliceWithDefaults(CallSite call) {
        for (int i = 1; i < call.count(); i++) {
            Literal absent = Literal.of(DataType.UINT32, i == 1 ? 1 : Integer.MAX_VALUE);
            if (call.argument(i).type().nullable()) {
                call.arguments().set(i, call.call("ifNull", call.argument(i), absent));
            }
        }
        return call.as("_arraySlice");
    }
}
