package io.coppice.core.function.collection;

import static io.coppice.core.function.declaration.Parameter.ANY;
import static io.coppice.core.function.declaration.Parameter.ARRAY;
import static io.coppice.core.function.declaration.Parameter.MAP;
import static io.coppice.core.function.declaration.RuleName.FEW_VALUES;
import static io.coppice.core.function.declaration.RuleName.INTERVAL_ARITHMETIC;
import static io.coppice.core.function.declaration.RuleName.RANGE_TEST;
import static io.coppice.core.function.declaration.ScalarFunction.function;

import io.coppice.core.bounds.Bounds;
import io.coppice.core.bounds.Probe;
import io.coppice.core.bounds.Range;
import io.coppice.core.expression.Expression;
import io.coppice.core.function.declaration.CallSite;
import io.coppice.core.function.declaration.ScalarFunction;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.ListVector;
import io.coppice.core.vector.TupleVector;
import java.util.List;
import java.util.stream.IntStream;

/// Maps. A key may repeat, and then its first value counts.
public final class MapFunctions {
    private MapFunctions() {}

    public static List<ScalarFunction> all() {
        return List.of(
                function("map")
                        .is("A map of the arguments, which are keys and values in turn.")
                        .takes(ANY.repeated())
                        .seeingNulls()
                        .binds(FEW_VALUES, MapFunctions::map),
                function("mapFromArrays")
                        .is("A map of the keys and the values, which must be as many.")
                        .takes(ARRAY, ARRAY)
                        .binds(
                                FEW_VALUES,
                                call -> fromArrays(call, call.argument(0), call.argument(1))),
                MapValue.FUNCTION,
                function("mapKeys")
                        .is("The keys, as an array.")
                        .takes(MAP)
                        .binds(INTERVAL_ARITHMETIC, call -> side(call, 0)),
                function("mapValues")
                        .is("The values, as an array.")
                        .takes(MAP)
                        .binds(INTERVAL_ARITHMETIC, call -> side(call, 1)),
                function("mapContains", "mapContainsKey")
                        .is("Whether the map has the key.")
                        .takes(MAP, ANY)
                        .seeingNulls()
                        .binds(
                                RANGE_TEST,
                                call ->
                                        call.call(
                                                "has",
                                                call.call("mapKeys", call.argument(0)),
                                                call.argument(1))));
    }

    /// `m[key]`. An absent key has position 0, which gives the default.
    static Expression element(CallSite call) {
        return call.call(
                "arrayElement",
                call.call("mapValues", call.argument(0)),
                call.call("indexOf", call.call("mapKeys", call.argument(0)), call.argument(1)));
    }

    private static Expression map(CallSite call) {
        if (call.count() % 2 != 0) {
            throw call.badArgument("each key needs a value");
        }
        return fromArrays(call, everyOther(call, 0), everyOther(call, 1));
    }

    private static Expression everyOther(CallSite call, int first) {
        return call.call(
                "array",
                IntStream.range(0, call.count() / 2)
                        .mapToObj(pair -> call.argument(2 * pair + first))
                        .toArray(Expression[]::new));
    }

    private static Expression fromArrays(CallSite call, Expression keys, Expression values) {
        DataType type = DataType.map(keys.type().element(), values.type().element());
        Expression pairs = call.call("arrayZip", keys, values);
        return call.cast(pairs, type.withNullable(pairs.type().nullable()));
    }

    private static Expression side(CallSite call, int side) {
        return call.returns(DataType.array(call.type(0).element().elements().get(side)))
                .computes((arguments, rows, scratch) -> {
                    ListVector maps = arguments[0].asList(scratch);
                    return new ListVector(
                            ((TupleVector) maps.elements()).fields().get(side),
                            maps.offsets(),
                            rows,
                            null);
                })
                .bounds(arguments -> {
                    Bounds entries = ElementBounds.of(arguments[0]);
                    Bounds picked =
                            entries != null && entries.range() instanceof Range.Tuples pairs
                                    ? pairs.fields().get(side)
                                    : null;
                    Probe paths = side == 0 ? arguments[0].probe() : null;
                    return new Bounds(
                            false,
                            ((Range.Lists) arguments[0].range()).withElements(picked),
                            null,
                            paths == null ? null : new MapValue.HeldKeys(paths));
                });
    }
}
