package io.coppice.core.aggregate;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.core.vector.ListVector;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// The suffixes that run an aggregate for each of several keys: `ForEach`, `Map`, `Resample`,
/// `ArgMin` and `ArgMax`.
final class KeyedSuffixes {
    private static final int MOST_INTERVALS = 1 << 20;

    private KeyedSuffixes() {}

    /// @param parts of one row's arguments, the arrays of its keys and of its values. If `byPlace`,
    ///   there are only values, and the key is their place.
    private static Recipe overArrays(
            DataType key,
            List<Recipe> inners,
            GroupRows.Input parts,
            boolean byPlace,
            DataType type,
            GroupRows.Result result) {
        return new Recipe(
                type,
                Summary.Need.ROWS_THEMSELVES,
                false,
                () ->
                        new Forwarding(keyed(key, inners, type, result)) {
                            @Override
                            public void add(
                                    int[] groups, Vector[] arguments, int rows, Scratch scratch) {
                                Elements all =
                                        Elements.of(
                                                groups,
                                                parts.of(arguments, rows, scratch),
                                                scratch);
                                List<Vector> values =
                                        byPlace
                                                ? States.joined(List.of(all.places()), all.values())
                                                : all.values();
                                if (all.count() > 0) {
                                    inner.add(
                                            all.groups(),
                                            values.toArray(Vector[]::new),
                                            all.count(),
                                            scratch);
                                }
                            }
                        });
    }

    private static Accumulator keyed(
            DataType key, List<Recipe> inners, DataType type, GroupRows.Result result) {
        return new Subgroups(
                List.of(key),
                inners,
                GroupRows.finisher(
                        States.joined(List.of(key), inners.stream().map(Recipe::type).toList()),
                        1,
                        type,
                        result));
    }

    static Recipe forEach(Recipe inner) {
        return overArrays(
                DataType.INT64,
                List.of(inner),
                GroupRows.Input.AS_GIVEN,
                true,
                DataType.array(inner.type()),
                (rows, out) -> rows.copy(1, IntStream.range(0, rows.size()), out));
    }

    /// Takes a map, or else arrays of keys and of values, which may stand in a tuple.
    ///
    /// @param dropsZeros whether, with arrays, a key is left out if all its results are zero
    /// @param wanted for the keys' type, the only keys that arrays give, or `null` for all
    static Recipe map(
            String name,
            List<DataType> arguments,
            Function<DataType, Recipe> inner,
            boolean dropsZeros,
            Function<DataType, @Nullable Vector> wanted) {
        DataType first = arguments.isEmpty() ? DataType.NOTHING : arguments.getFirst();
        if (arguments.size() == 1 && first.kind() == Kind.MAP) {
            DataType key = first.element().elements().getFirst();
            Recipe each = inner.apply(first.element().elements().getLast());
            return overArrays(
                    key,
                    List.of(each),
                    (given, rows, scratch) -> {
                        ListVector maps = given[0].asList(scratch);
                        return maps.elements().asTuple(scratch).fields().stream()
                                .<Vector>map(
                                        side -> new ListVector(side, maps.offsets(), rows, null))
                                .toList();
                    },
                    false,
                    DataType.map(key, each.type()),
                    (rows, out) -> {
                        for (int row = 0; row < rows.size(); row++) {
                            rows.copy(0, row, out.child(0).child(0));
                            rows.copy(1, row, out.child(0).child(1));
                            out.child(0).endRow();
                        }
                        out.endRow();
                    });
        }
        boolean packed = arguments.size() == 1 && first.kind() == Kind.TUPLE;
        List<DataType> arrays = packed ? first.elements() : arguments;
        if (arrays.size() < 2 || !arrays.stream().allMatch(type -> type.kind() == Kind.ARRAY)) {
            throw new CoppiceException(
                    ErrorCode.ILLEGAL_TYPE_OF_ARGUMENT,
                    "The aggregate "
                            + name
                            + " takes a map, or an array of keys and arrays of values");
        }
        DataType key = arrays.getFirst().element();
        Vector only = wanted.apply(key);
        List<Recipe> each =
                arrays.stream().skip(1).map(array -> inner.apply(array.element().bare())).toList();
        return overArrays(
                key,
                each,
                (given, _, scratch) -> packed ? given[0].asTuple(scratch).fields() : List.of(given),
                false,
                DataType.tuple(
                        Stream.concat(Stream.of(key), each.stream().map(Recipe::type))
                                .map(DataType::array)
                                .toList()),
                (rows, out) -> {
                    IntPredicate kept =
                            row ->
                                    !dropsZeros
                                            || IntStream.range(1, rows.width())
                                                    .anyMatch(column ->
                                                            !each.get(column - 1).type().isNumber()
                                                                    || rows.real(column, row) != 0);
                    for (int column = 0; column < rows.width(); column++) {
                        rows.copy(
                                column,
                                IntStream.range(0, rows.size())
                                        .filter(kept)
                                        .filter(row -> only == null || rows.isAmong(0, row, only)),
                                out.child(column));
                    }
                    out.endRow();
                });
    }

    /// @param range the start, the end and the step
    static Recipe resample(Recipe inner, List<Long> range) {
        long start = range.get(0);
        long end = range.get(1);
        long step = range.get(2);
        long intervals =
                step <= 0 || end - start < 0 != end < start
                        ? -1
                        : end <= start ? 0 : Math.ceilDiv(end - start, step);
        if (intervals < 0 || intervals > MOST_INTERVALS) {
            throw new CoppiceException(
                    ErrorCode.BAD_ARGUMENTS,
                    "Resample needs a positive step, and makes at most "
                            + MOST_INTERVALS
                            + " intervals");
        }
        DataType type = DataType.array(inner.type());
        Vector nothing = ofNoRows(inner);
        return GroupRows.recipe(
                type,
                (arguments, rows, scratch) -> {
                    long[] keys = arguments[arguments.length - 1].longs(scratch);
                    long[] places = scratch.longs(rows);
                    long[] within = scratch.clearBits(rows);
                    for (int i = 0; i < rows; i++) {
                        places[i] = (keys[i] - start) / step;
                        within[i >>> 6] |= (keys[i] >= start && keys[i] < end ? 1L : 0L) << i;
                    }
                    return States.joined(
                            List.of(new LongVector(places, rows).withValidity(within, scratch)),
                            List.of(arguments).subList(0, arguments.length - 1));
                },
                () ->
                        keyed(
                                DataType.INT64,
                                List.of(inner),
                                type,
                                (rows, out) -> {
                                    for (int place = 0, row = 0; place < intervals; place++) {
                                        if (row < rows.size() && rows.whole(0, row) == place) {
                                            rows.copy(1, row++, out.child(0));
                                        } else {
                                            out.child(0).appendRow(nothing, 0);
                                        }
                                    }
                                    out.endRow();
                                }));
    }

    static Recipe atExtreme(Recipe inner, DataType key, boolean greatest) {
        Vector nothing = ofNoRows(inner);
        return GroupRows.recipe(
                inner.type(),
                (arguments, _, _) ->
                        States.joined(
                                List.of(arguments[arguments.length - 1]),
                                List.of(arguments).subList(0, arguments.length - 1)),
                () ->
                        keyed(
                                key,
                                List.of(inner),
                                inner.type(),
                                (rows, out) -> {
                                    if (rows.size() == 0) {
                                        out.appendRow(nothing, 0);
                                    } else {
                                        rows.copy(1, greatest ? rows.size() - 1 : 0, out);
                                    }
                                }));
    }

    private static Vector ofNoRows(Recipe recipe) {
        Accumulator empty = recipe.accumulators().get();
        empty.grow(1);
        return empty.finish(0, 1, Scratch.HEAP).flat(Scratch.HEAP);
    }
}
