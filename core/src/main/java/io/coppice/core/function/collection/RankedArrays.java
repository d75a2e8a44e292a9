package io.coppice.core.function.collection;

import static io.coppice.core.function.declaration.Parameter.ARRAY;
import static io.coppice.core.function.declaration.Parameter.INTEGER;
import static io.coppice.core.function.declaration.Parameter.TEXT;
import static io.coppice.core.function.declaration.ScalarFunction.function;

import io.coppice.core.aggregate.AggregateRegistry;
import io.coppice.core.aggregate.BoundAggregate;
import io.coppice.core.expression.Expression;
import io.coppice.core.function.declaration.CallSite;
import io.coppice.core.function.declaration.Parameter;
import io.coppice.core.function.declaration.ScalarFunction;
import io.coppice.core.function.kernel.Inputs;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.core.vector.ListVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.Vectors;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/// Numbering the elements of nested arrays, and aggregating over ranges of arrays.
public final class RankedArrays {
    private static final Parameter ARRAY_OR_DEPTH = ARRAY.or(INTEGER.named("depth"));
    private static final DataType RANGES =
            DataType.array(DataType.tuple(List.of(DataType.INT64, DataType.INT64)));
    private static final int MOST_ELEMENTS = 10_000_000;

    /// An argument, and how many of its levels are looked into.
    private record Ranked(int argument, int depth, DataType element) {}

    private RankedArrays() {}

    public static List<ScalarFunction> all() {
        return List.of(
                function("arrayEnumerateUniqRanked")
                        .is(
                                "`arrayEnumerateUniq` in nested arrays, each to the depth after it. A first number is the level at which counts start again.")
                        .takes(ARRAY_OR_DEPTH, ARRAY_OR_DEPTH.repeated())
                        .binds(call -> enumerate(call, false)),
                function("arrayEnumerateDenseRanked")
                        .is("The same for `arrayEnumerateDense`.")
                        .takes(ARRAY_OR_DEPTH, ARRAY_OR_DEPTH.repeated())
                        .binds(call -> enumerate(call, true)),
                function("arrayReduceInRanges")
                        .is(
                                "An aggregate function over each range of the elements, given as a position and a length.")
                        .takes(
                                TEXT.named("aggregate").constant(),
                                ARRAY.named("ranges"),
                                ARRAY,
                                ARRAY.repeated())
                        .binds(RankedArrays::inRanges));
    }

    private static int depthAt(CallSite call, int argument) {
        if (call.constant(argument) == null || call.constantLong(argument, 0) < 1) {
            throw call.badArgument("a depth is a constant from 1 on");
        }
        return Math.clamp(call.constantLong(argument, 0), 1, Integer.MAX_VALUE);
    }

    private static Expression enumerate(CallSite call, boolean dense) {
        int restart = call.type(0).isInteger() ? depthAt(call, 0) : 1;
        List<Ranked> arrays = new ArrayList<>();
        for (int i = call.type(0).isInteger() ? 1 : 0; i < call.count(); i++) {
            int argument = i;
            int wanted =
                    i + 1 < call.count() && call.type(i + 1).isInteger() ? depthAt(call, ++i) : -1;
            DataType element = call.type(argument);
            int depth = 0;
            for (; depth != wanted && element.kind() == Kind.ARRAY; depth++) {
                element = element.element();
            }
            if (depth == 0 || depth < wanted) {
                throw call.badArgument("a depth follows an array that is nested so deep");
            }
            arrays.add(new Ranked(argument, depth, element));
        }
        int deepest = arrays.stream().mapToInt(Ranked::depth).max().orElse(0);
        if (restart > deepest) {
            throw call.badArgument("the first number is deeper than the arrays");
        }
        DataType type = DataType.UINT32;
        for (int level = 0; level < deepest; level++) {
            type = DataType.array(type);
        }
        return call.byRow()
                .failing()
                .vector(type, in -> numbered(in, arrays, deepest, restart, dense));
    }

    private static Vector numbered(
            Inputs in, List<Ranked> arrays, int deepest, int restart, boolean dense) {
        Scratch scratch = in.scratch();
        List<Vector> keys =
                new ArrayList<>(arrays.stream().map(array -> in.flat(array.argument)).toList());
        int[][] offsets = new int[deepest][];
        int[] sizes = new int[deepest + 1];
        int[] runs = {};
        sizes[0] = in.rows();
        for (int level = 0; level < deepest; level++) {
            List<ListVector> lists = new ArrayList<>();
            for (int i = 0; i < keys.size(); i++) {
                if (arrays.get(i).depth > level) {
                    lists.add(keys.get(i).asList(scratch));
                }
            }
            offsets[level] = Lists.sharedOffsets(lists, sizes[level]);
            sizes[level + 1] = offsets[level][sizes[level]];
            int[] owners = Lists.owners(offsets[level], sizes[level], scratch);
            for (int i = 0; i < keys.size(); i++) {
                keys.set(
                        i,
                        arrays.get(i).depth > level
                                ? Lists.elements(keys.get(i).asList(scratch), scratch)
                                : keys.get(i).gather(owners, sizes[level + 1], scratch));
            }
            int[] inner = offsets[level];
            runs =
                    level < restart
                            ? Arrays.copyOf(inner, sizes[level] + 1)
                            : Arrays.stream(runs).map(start -> inner[start]).toArray();
        }
        Vector result =
                ArraySearches.enumerated(
                        arrays.stream().map(Ranked::element).toList(),
                        keys,
                        runs,
                        runs.length - 1,
                        dense,
                        scratch);
        for (int level = deepest - 1; level >= 0; level--) {
            result = new ListVector(result, offsets[level], sizes[level], null);
        }
        return result;
    }

    private static Expression inRanges(CallSite call) {
        List<DataType> types = IntStream.range(2, call.count()).mapToObj(call::type).toList();
        BoundAggregate function =
                AggregateRegistry.bindWritten(call.constantText(0), "Array", types);
        return call.coerced(1, RANGES)
                .byRow()
                .failing()
                .vector(
                        DataType.array(function.type()),
                        in -> {
                            Scratch scratch = in.scratch();
                            List<ListVector> lists =
                                    IntStream.range(2, in.count()).mapToObj(in::list).toList();
                            int[] offsets = Lists.sharedOffsets(lists, in.rows());
                            List<Vector> sides = in.list(1).elements().asTuple(scratch).fields();
                            long[] positions = sides.get(0).longs(scratch);
                            long[] lengths = sides.get(1).longs(scratch);
                            int count = in.offset(1, in.rows());
                            int[] ends = new int[count + 1];
                            IntStream.Builder picked = IntStream.builder();
                            for (int row = 0; row < in.rows(); row++) {
                                int size = offsets[row + 1] - offsets[row];
                                for (int range = in.offset(1, row);
                                        range < in.offset(1, row + 1);
                                        range++) {
                                    long start =
                                            positions[range] > 0
                                                    ? positions[range] - 1
                                                    : size + positions[range];
                                    int from = start < 0 ? size : (int) Math.min(start, size);
                                    int length = Math.clamp(lengths[range], 0, size - from);
                                    if (length > MOST_ELEMENTS - ends[range]) {
                                        throw call.badArgument(
                                                "the ranges of a batch hold at most "
                                                        + MOST_ELEMENTS
                                                        + " elements");
                                    }
                                    ends[range + 1] = ends[range] + length;
                                    IntStream.range(
                                                    offsets[row] + from,
                                                    offsets[row] + from + length)
                                            .forEach(picked);
                                }
                            }
                            int[] places = picked.build().toArray();
                            Vector[] ranges =
                                    lists.stream()
                                            .map(list ->
                                                    new ListVector(
                                                            list.elements()
                                                                    .gather(
                                                                            places,
                                                                            places.length,
                                                                            scratch)
                                                                    .flat(scratch),
                                                            ends,
                                                            count,
                                                            null))
                                            .toArray(Vector[]::new);
                            Vector results =
                                    count == 0
                                            ? Vectors.defaults(function.type(), 0, scratch)
                                            : function.ofEachRow(ranges, count, scratch);
                            return new ListVector(
                                    results.flat(scratch), in.list(1).offsets(), in.rows(), null);
                        });
    }
}
