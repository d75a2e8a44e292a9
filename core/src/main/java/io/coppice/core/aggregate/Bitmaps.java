package io.coppice.core.aggregate;

import static io.coppice.core.aggregate.AggregateFunction.aggregate;
import static java.util.Objects.requireNonNull;

import io.coppice.core.type.AggregateSignature;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.core.vector.ConstantVector;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.VectorBuilder;
import io.coppice.core.vector.Vectors;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/// Sets of integers as values: the states of `groupBitmap` and of the aggregates that combine
/// those. A state lists its members, and the functions of bitmaps work on those arrays.
public final class Bitmaps {
    /// Whether an element belongs to the result.
    interface Choice {
        boolean keeps(long arraysWithIt, long arrays);
    }

    private static final Map<String, Choice> CHOICES =
            Map.of(
                    "And",
                    (count, all) -> count == all,
                    "Or",
                    (_, _) -> true,
                    "Xor",
                    (count, _) -> count % 2 == 1);

    private Bitmaps() {}

    static List<AggregateFunction> all() {
        return Stream.concat(
                        Stream.of(
                                aggregate(
                                        "groupBitmap",
                                        1,
                                        1,
                                        "The number of distinct integers. Its state is a bitmap.",
                                        call -> members(call.integer(), true))),
                        Stream.of("And", "Or", "Xor")
                                .map(name ->
                                        aggregate(
                                                "groupBitmap" + name,
                                                1,
                                                1,
                                                "The size of the bitmap that `bitmap"
                                                        + name
                                                        + "` makes of all.",
                                                call -> {
                                                    call.check(isBitmap(call.first()), "bitmaps");
                                                    return combined(call.first(), name, true);
                                                })))
                .toList();
    }

    public static boolean isBitmap(DataType type) {
        return type.isState()
                && AggregateRegistry.find(requireNonNull(type.aggregate()).function())
                        .ofState()
                        .toString()
                        .matches("groupBitmap(And|Or|Xor)?");
    }

    private static DataType argumentOf(DataType bitmap) {
        AggregateSignature signature = requireNonNull(bitmap.aggregate());
        return AggregateRegistry.find(signature.function())
                .argumentsOfState(signature.arguments())
                .getFirst()
                .bare();
    }

    public static DataType memberType(DataType bitmap) {
        return argumentOf(bitmap).isState() ? memberType(argumentOf(bitmap)) : argumentOf(bitmap);
    }

    /// Each bitmap's members, rising.
    public static Vector toArrays(DataType type, Vector bitmaps, int rows, Scratch scratch) {
        DataType argument = argumentOf(type);
        String function =
                AggregateRegistry.find(requireNonNull(type.aggregate()).function())
                        .function()
                        .name();
        Accumulator each =
                (argument.isState()
                                ? combined(
                                        argument, function.substring("groupBitmap".length()), false)
                                : members(argument, false))
                        .accumulators()
                        .get();
        each.grow(rows);
        StateCodec.addTo(each, Vectors.sequence(0, rows, scratch), bitmaps, rows, scratch);
        return each.finish(0, rows, scratch);
    }

    private static Recipe members(DataType type, boolean counts) {
        DataType result = counts ? DataType.UINT64 : DataType.array(type);
        return GroupRows.recipe(
                        result,
                        GroupRows.Input.AS_GIVEN,
                        () ->
                                new Subgroups(
                                        List.of(type),
                                        List.of(),
                                        GroupRows.finisher(
                                                List.of(type),
                                                counts ? 0 : 1,
                                                result,
                                                (rows, out) ->
                                                        append(
                                                                rows,
                                                                IntStream.range(0, rows.size()),
                                                                out))))
                .neverNull();
    }

    private static void append(GroupRows rows, IntStream kept, VectorBuilder out) {
        if (out.type().kind() == Kind.ARRAY) {
            rows.copy(0, kept, out);
        } else {
            out.appendLong(kept.count());
        }
    }

    private static Recipe combined(DataType bitmap, String operation, boolean counts) {
        return common(
                memberType(bitmap),
                (arguments, rows, scratch) ->
                        List.of(toArrays(bitmap, arguments[0], rows, scratch)),
                requireNonNull(CHOICES.get(operation)),
                counts);
    }

    /// Some of the elements of a group's arrays, rising, or else their number.
    static Recipe common(DataType element, GroupRows.Input arrays, Choice choice, boolean counts) {
        DataType result = counts ? DataType.UINT64 : DataType.array(element);
        // Each array also adds one to the key (default, 1), which so counts the arrays.
        List<DataType> keys = List.of(element, DataType.UINT8);
        GroupRows.Result chosen =
                (rows, out) -> {
                    long all =
                            IntStream.range(0, rows.size())
                                    .filter(row -> rows.whole(1, row) == 1)
                                    .mapToLong(rows::weight)
                                    .sum();
                    append(
                            rows,
                            IntStream.range(0, rows.size())
                                    .filter(row ->
                                            rows.whole(1, row) == 0
                                                    && choice.keeps(rows.weight(row), all)),
                            out);
                };
        Supplier<Accumulator> tally =
                () ->
                        new Subgroups(
                                keys,
                                List.of(AggregateFunctions.count()),
                                GroupRows.finisher(
                                        States.joined(keys, List.of(DataType.UINT64)),
                                        1,
                                        result,
                                        chosen));
        return new Recipe(
                result,
                Summary.Need.ROWS_THEMSELVES,
                false,
                () ->
                        new Forwarding(tally.get()) {
                            @Override
                            public void add(
                                    int[] groups, Vector[] arguments, int rows, Scratch scratch) {
                                Vector given = arrays.of(arguments, rows, scratch).getFirst();
                                Vector distinct =
                                        AggregateRegistry.bindWritten(
                                                        "groupUniqArray",
                                                        "Array",
                                                        List.of(DataType.array(element)))
                                                .ofEachRow(given, rows, scratch);
                                Elements all = Elements.of(groups, List.of(distinct), scratch);
                                inner.add(
                                        groups,
                                        new Vector[] {
                                            Vectors.defaults(element, rows, scratch),
                                            new ConstantVector(LongVector.of(1), rows)
                                        },
                                        rows,
                                        scratch);
                                if (all.count() > 0) {
                                    inner.add(
                                            all.groups(),
                                            new Vector[] {
                                                all.values().getFirst(),
                                                new ConstantVector(LongVector.of(0), all.count())
                                            },
                                            all.count(),
                                            scratch);
                                }
                            }
                        });
    }
}
