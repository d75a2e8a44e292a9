package io.coppice.core.function.collection;

import static io.coppice.core.function.declaration.Parameter.ANY;
import static io.coppice.core.function.declaration.Parameter.ARRAY;
import static io.coppice.core.function.declaration.Parameter.INTEGER;
import static io.coppice.core.function.declaration.Parameter.MAP;
import static io.coppice.core.function.declaration.Parameter.TEXT;
import static io.coppice.core.function.declaration.RuleName.RANGE_TEST;
import static io.coppice.core.function.declaration.ScalarFunction.function;

import io.coppice.core.expression.Expression;
import io.coppice.core.function.declaration.CallSite;
import io.coppice.core.function.declaration.CommonTypes;
import io.coppice.core.function.declaration.Parameter;
import io.coppice.core.function.declaration.ScalarFunction;
import io.coppice.core.function.kernel.BigNumbers;
import io.coppice.core.sort.RowOrder;
import io.coppice.core.sort.SortOrder;
import io.coppice.core.sort.Sorter;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.core.vector.DoubleVector;
import io.coppice.core.vector.ListVector;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.TupleVector;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.VectorBuilder;
import java.math.BigInteger;
import java.util.List;

/// Functions that search maps by value or by pattern, and make maps from others.
public final class MapEdits {
    private static final Parameter PAIRS =
            Parameter.of(
                    "map or tuple of two arrays",
                    type ->
                            type.kind() == Kind.MAP
                                    || (type.kind() == Kind.TUPLE
                                            && type.elements().size() == 2
                                            && type.elements().stream()
                                                    .allMatch(
                                                            field -> field.kind() == Kind.ARRAY)));

    private MapEdits() {}

    public static List<ScalarFunction> all() {
        return List.of(
                function("has")
                        .is("Whether the map has the key.")
                        .takes(MAP, ANY)
                        .seeingNulls()
                        .binds(RANGE_TEST, call -> call.as("mapContains")),
                function("mapFromArrays")
                        .is("The same, where a map stands for its entries.")
                        .takes(ARRAY.or(MAP), ARRAY.or(MAP))
                        .binds(call ->
                                call.call(
                                        "mapFromArrays",
                                        entries(call, call.argument(0)),
                                        entries(call, call.argument(1)))),
                function("mapContainsValue")
                        .is("Whether the map has the value.")
                        .takes(MAP, ANY)
                        .seeingNulls()
                        .binds(
                                RANGE_TEST,
                                call ->
                                        call.call(
                                                "has",
                                                call.call("mapValues", call.argument(0)),
                                                call.argument(1))),
                function("mapContainsKeyLike")
                        .is("Whether a key is `LIKE` the pattern.")
                        .takes(MAP, TEXT)
                        .binds(call -> call.call("arrayExists", like(call, "mapKeys"))),
                function("mapContainsValueLike")
                        .is("Whether a value is `LIKE` the pattern.")
                        .takes(MAP, TEXT)
                        .binds(call -> call.call("arrayExists", like(call, "mapValues"))),
                function("mapExtractKeyLike")
                        .is("The entries whose key is `LIKE` the pattern.")
                        .takes(MAP, TEXT)
                        .binds(call ->
                                call.call("_mapWhere", call.argument(0), like(call, "mapKeys"))),
                function("mapExtractValueLike")
                        .is("The entries whose value is `LIKE` the pattern.")
                        .takes(MAP, TEXT)
                        .binds(call ->
                                call.call("_mapWhere", call.argument(0), like(call, "mapValues"))),
                function("mapConcat")
                        .is("The entries of all the maps.")
                        .takes(MAP, MAP.repeated())
                        .binds(call ->
                                call.call(
                                        "_mapOf",
                                        call.call(
                                                "arrayConcat",
                                                call.arguments().stream()
                                                        .map(map -> entries(call, map))
                                                        .toArray(Expression[]::new)))),
                function("mapUpdate")
                        .is(
                                "The first map's entries whose keys the second lacks, and then the second's.")
                        .takes(MAP, MAP)
                        .binds(call ->
                                call.call(
                                        "mapConcat",
                                        call.call(
                                                "_mapWhere",
                                                call.argument(0),
                                                call.call(
                                                        "_arrayNot",
                                                        call.call(
                                                                "_arrayAmong",
                                                                call.call(
                                                                        "mapKeys",
                                                                        call.argument(0)),
                                                                call.call(
                                                                        "mapKeys",
                                                                        call.argument(1))))),
                                        call.argument(1))),
                function("mapSort")
                        .is("The entries in the order of their keys.")
                        .takes(MAP)
                        .binds(call ->
                                call.call(
                                        "_mapOf", call.call("arraySort", call.as("_mapEntries")))),
                function("mapReverseSort")
                        .is("The same, falling.")
                        .takes(MAP)
                        .binds(call ->
                                call.call(
                                        "_mapOf",
                                        call.call("arrayReverseSort", call.as("_mapEntries")))),
                function("mapAdd")
                        .is("The sum of the values under each key, in the keys' order.")
                        .takes(PAIRS, PAIRS, PAIRS.repeated())
                        .binds(call -> sum(call, false)),
                function("mapSubtract")
                        .is("The first's values less the others', in the keys' order.")
                        .takes(PAIRS, PAIRS, PAIRS.repeated())
                        .binds(call -> sum(call, true)),
                function("mapPopulateSeries")
                        .is(
                                "A map with every integer key from its least to its greatest, or to a given one. New keys get the default.")
                        .takes(MAP, INTEGER.named("last key").optional())
                        .binds(MapEdits::populate),
                function("mapPopulateSeries")
                        .is("The same, for an array of keys and one of values.")
                        .takes(ARRAY, ARRAY, INTEGER.named("last key").optional())
                        .binds(call -> {
                            Expression map =
                                    call.call("mapFromArrays", call.argument(0), call.argument(1));
                            return sides(
                                    call,
                                    call.count() == 2
                                            ? call.call(call.name(), map)
                                            : call.call(call.name(), map, call.argument(2)));
                        }),
                function("_mapEntries")
                        .is("The entries, as an array of tuples.")
                        .takes(MAP)
                        .binds(call ->
                                call.returns(
                                                DataType.array(
                                                        DataType.tuple(
                                                                call.type(0).element().elements())))
                                        .unbounded()),
                function("_mapOf")
                        .is("The map of an array of pairs.")
                        .takes(
                                Parameter.of(
                                        "pairs",
                                        type ->
                                                type.kind() == Kind.ARRAY
                                                        && type.element().kind() == Kind.TUPLE
                                                        && !type.element().nullable()
                                                        && type.element().elements().size() == 2))
                        .binds(call -> {
                            List<DataType> pair = call.type(0).element().elements();
                            return call.returns(DataType.map(pair.getFirst(), pair.getLast()))
                                    .unbounded();
                        }),
                function("_mapWhere")
                        .is("The entries where the array's elements are true.")
                        .takes(MAP, ArrayFolds.NUMBERS)
                        .binds(call ->
                                call.call(
                                        "_mapOf",
                                        call.call(
                                                "_arrayWhere",
                                                entries(call, call.argument(0)),
                                                call.argument(1)))));
    }

    private static Expression entries(CallSite call, Expression map) {
        return map.type().kind() == Kind.MAP ? call.call("_mapEntries", map) : map;
    }

    private static Expression sides(CallSite call, Expression map) {
        return call.call("tuple", call.call("mapKeys", map), call.call("mapValues", map));
    }

    private static Expression like(CallSite call, String side) {
        return call.call("_arrayLike", call.call(side, call.argument(0)), call.argument(1));
    }

    private static Vector side(ListVector maps, int side) {
        return ((TupleVector) maps.elements()).fields().get(side);
    }

    private static Expression sum(CallSite call, boolean subtracts) {
        if (call.type(0).kind() == Kind.TUPLE) {
            return sides(
                    call,
                    call.call(
                            call.name(),
                            call.arguments().stream()
                                    .map(pair ->
                                            call.call(
                                                    "mapFromArrays",
                                                    TupleArithmetic.field(call, pair, 0),
                                                    TupleArithmetic.field(call, pair, 1)))
                                    .toArray(Expression[]::new)));
        }
        if (call.arguments().stream().anyMatch(map -> map.type().kind() != Kind.MAP)) {
            throw call.illegalTypes();
        }
        List<DataType> common = CommonTypes.ofValues(call.arguments()).element().elements();
        DataType key = common.getFirst();
        DataType given = common.getLast();
        if (given.nullable() || !(given.isAnyInteger() || given.isFloat())) {
            throw call.illegalTypes();
        }
        DataType type =
                DataType.map(
                        key,
                        given.isBigNumber()
                                ? given
                                : given.isFloat()
                                        ? DataType.FLOAT64
                                        : DataType.integer(64, given.isSignedInteger()));
        return call.coerced(type)
                .byRow()
                .failing(given.isBigNumber())
                .vector(
                        type,
                        in -> {
                            // All entries of a row are laid side by side and sorted, and each run
                            // of a key is added up.
                            VectorBuilder joined = new VectorBuilder(type, in.rows(), in.scratch());
                            for (int row = 0; row < in.rows(); row++) {
                                for (int i = 0; i < in.count(); i++) {
                                    joined.child(0)
                                            .appendFlat(
                                                    in.list(i).elements(),
                                                    in.offset(i, row),
                                                    in.list(i).length(row));
                                }
                                joined.endRow();
                            }
                            ListVector all = (ListVector) joined.build();
                            Vector keys = side(all, 0);
                            int[] order =
                                    Sorter.sortWithin(
                                            all.offsets(),
                                            in.rows(),
                                            List.of(SortOrder.ascending(key)),
                                            List.of(keys),
                                            in.scratch());
                            VectorBuilder out = new VectorBuilder(type, in.rows(), in.scratch());
                            for (int row = 0; row < in.rows(); row++) {
                                int subtracted =
                                        subtracts
                                                ? all.offsets()[row] + in.list(0).length(row)
                                                : Integer.MAX_VALUE;
                                for (int i = all.offsets()[row], end = all.offsets()[row + 1];
                                        i < end; ) {
                                    int first = order[i];
                                    long whole = 0;
                                    double real = 0;
                                    BigInteger big = BigInteger.ZERO;
                                    for (;
                                            i < end
                                                    && RowOrder.compare(
                                                                    key, keys, first, keys,
                                                                    order[i])
                                                            == 0;
                                            i++) {
                                        int sign = order[i] >= subtracted ? -1 : 1;
                                        if (side(all, 1) instanceof DoubleVector floats) {
                                            real += sign * floats.values()[order[i]];
                                        } else if (given.isBigNumber()) {
                                            BigInteger next =
                                                    BigNumbers.unscaled(
                                                            given, side(all, 1), order[i]);
                                            big = sign < 0 ? big.subtract(next) : big.add(next);
                                        } else {
                                            whole +=
                                                    sign
                                                            * ((LongVector) side(all, 1))
                                                                    .values()[order[i]];
                                        }
                                    }
                                    VectorBuilder entry = out.child(0);
                                    entry.child(0).appendRow(keys, first);
                                    if (given.isFloat()) {
                                        entry.child(1).appendDouble(real);
                                    } else if (given.isBigNumber()) {
                                        BigInteger total = big;
                                        entry.child(1)
                                                .appendRow(
                                                        BigNumbers.checked(
                                                                given, 1, Scratch.HEAP, _ -> total),
                                                        0);
                                    } else {
                                        entry.child(1).appendLong(whole);
                                    }
                                    entry.endRow();
                                }
                                out.endRow();
                            }
                            return out.build();
                        });
    }

    private static Expression populate(CallSite call) {
        DataType key = call.type(0).element().elements().getFirst();
        if (!key.isInteger()) {
            throw call.illegalTypes();
        }
        if (call.count() > 1) {
            call.arguments().set(1, call.cast(call.argument(1), key));
        }
        return call.byRow()
                .failing()
                .built(
                        call.type(0),
                        in -> {
                            Vector keys = side(in.list(0), 0);
                            long[] values = keys.longs(in.scratch());
                            int[] order =
                                    Sorter.sortWithin(
                                            in.list(0).offsets(),
                                            in.rows(),
                                            List.of(SortOrder.ascending(key)),
                                            List.of(keys),
                                            in.scratch());
                            return (row, out) -> {
                                int at = in.offset(0, row);
                                int end = in.offset(0, row + 1);
                                long first = at < end ? values[order[at]] : 0;
                                long last =
                                        in.count() > 1
                                                ? in.integer(1, row)
                                                : at < end ? values[order[end - 1]] : 0;
                                VectorBuilder entry = out.child(0);
                                int steps =
                                        at < end && RowOrder.compare(key, first, last) <= 0
                                                ? ArrayMaking.checked(last - first, entry)
                                                : -1;
                                for (int step = 0; step <= steps; step++) {
                                    entry.child(0).appendLong(first + step);
                                    if (at < end && values[order[at]] == first + step) {
                                        entry.child(1).appendRow(side(in.list(0), 1), order[at]);
                                    } else {
                                        entry.child(1).appendDefault();
                                    }
                                    entry.endRow();
                                    while (at < end && values[order[at]] == first + step) {
                                        at++;
                                    }
                                }
                                out.endRow();
                            };
                        });
    }
}
