package io.coppice.core.function.collection;

import static io.coppice.core.function.declaration.Parameter.ANY;
import static io.coppice.core.function.declaration.Parameter.ARRAY;
import static io.coppice.core.function.declaration.Parameter.MAP;
import static io.coppice.core.function.declaration.Parameter.TEXT;
import static io.coppice.core.function.declaration.RuleName.RANGE_TEST;
import static io.coppice.core.function.declaration.ScalarFunction.function;

import io.coppice.core.expression.Column;
import io.coppice.core.expression.Evaluator;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.declaration.CallSite;
import io.coppice.core.function.declaration.CommonTypes;
import io.coppice.core.function.declaration.Elementwise;
import io.coppice.core.function.declaration.ScalarFunction;
import io.coppice.core.hash.KeyTable;
import io.coppice.core.sort.RowOrder;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.ListVector;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import java.util.List;
import java.util.stream.IntStream;

/// Functions that compare the elements of arrays with each other, or with a value.
public final class ArraySearches {
    private ArraySearches() {}

    public static List<ScalarFunction> all() {
        return List.of(
                function("countEqual")
                        .is("How many elements equal the value, which may be NULL.")
                        .takes(ARRAY, ANY)
                        .seeingNulls()
                        .binds(call ->
                                call.call(
                                        "toUInt64",
                                        call.call("arrayCount", call.as("_arraySame")))),
                function("arrayRemove")
                        .is("Without the elements that equal the value, which may be NULL.")
                        .takes(ARRAY, ANY)
                        .seeingNulls()
                        .binds(call ->
                                call.call(
                                        "_arrayWhere",
                                        call.argument(0),
                                        call.call("_arrayNot", call.as("_arraySame")))),
                function("indexOfAssumeSorted")
                        .is("As `indexOf`.")
                        .takes(ARRAY, ANY)
                        .seeingNulls()
                        .binds(RANGE_TEST, call -> call.as("indexOf")),
                function("arrayElementOrNull")
                        .is("The element at a position or under a key, or NULL.")
                        .takes(ARRAY.or(MAP), ANY.named("position or key"))
                        .binds(ArraySearches::elementOrNull),
                function("arrayLastIndex")
                        .is("The position of the last true element, or 0.")
                        .takes(ArrayFolds.NUMBERS)
                        .binds(call ->
                                call.call(
                                        "arrayElement",
                                        call.call(
                                                "_arrayWhere",
                                                call.call("arrayEnumerate", call.argument(0)),
                                                call.argument(0)),
                                        Literal.of(DataType.INT8, -1))),
                function("hasSubstr")
                        .is(
                                "Whether the first array holds the second's elements side by side and in order.")
                        .takes(ARRAY, ARRAY)
                        .binds(call -> holdsRun(call, false, false)),
                function("startsWith")
                        .is("Whether the array starts with the other.")
                        .takes(ARRAY, ARRAY)
                        .binds(call -> holdsRun(call, true, false)),
                function("endsWith")
                        .is("Whether the array ends with the other.")
                        .takes(ARRAY, ARRAY)
                        .binds(call -> holdsRun(call, false, true)),
                function("arrayEnumerateUniq")
                        .is(
                                "For each element, the how-manieth of its value it is. Several arrays count as one of tuples.")
                        .takes(ARRAY, ARRAY.repeated())
                        .binds(call -> enumerate(call, false)),
                function("arrayEnumerateDense")
                        .is(
                                "For each element, the number of its value in the order of first appearance.")
                        .takes(ARRAY, ARRAY.repeated())
                        .binds(call -> enumerate(call, true)),
                function("arrayUniq")
                        .is("The number of distinct tuples of the arrays' elements.")
                        .takes(ARRAY, ARRAY, ARRAY.repeated())
                        .binds(call -> call.call("arrayUniq", call.as("arrayZip"))),
                function("arrayIntersect")
                        .is("The same, of one array or of many.")
                        .takes(ARRAY, ARRAY.repeated())
                        .binds(call ->
                                call.count() == 1
                                        ? call.as("arrayDistinct")
                                        : call.arguments().stream()
                                                .reduce((a, b) -> call.call("arrayIntersect", a, b))
                                                .orElseThrow()),
                function("arrayUnion")
                        .is("The distinct elements that any array holds.")
                        .takes(ARRAY, ARRAY.repeated())
                        .binds(call -> firsts(call, call.as("arrayConcat"))),
                function("arrayExcept")
                        .is("The elements that the second array does not hold.")
                        .takes(ARRAY, ARRAY)
                        .binds(call ->
                                call.call(
                                        "_arrayWhere",
                                        call.argument(0),
                                        call.call("_arrayNot", call.as("_arrayAmong")))),
                function("arraySymmetricDifference")
                        .is("The distinct elements that some of the arrays hold, but not all.")
                        .takes(ARRAY, ARRAY.repeated())
                        .binds(call ->
                                call.call(
                                        "arrayExcept",
                                        call.as("arrayUnion"),
                                        call.arguments().stream()
                                                .reduce((a, b) ->
                                                        call.call(
                                                                "_arrayWhere",
                                                                a,
                                                                call.call("_arrayAmong", a, b)))
                                                .orElseThrow())),
                function("arrayJaccardIndex")
                        .is("The size of the arrays' intersection over that of their union.")
                        .takes(ARRAY, ARRAY)
                        .binds(call -> {
                            Expression shared = call.call("length", call.as("arrayIntersect"));
                            return call.call(
                                    "divide", shared, call.call("length", call.as("arrayUnion")));
                        }),
                function("transform")
                        .is(
                                "The element of the second array at the value's place in the first; else the default, or the value itself.")
                        .takes(
                                ANY,
                                ARRAY.named("from").constant(),
                                ARRAY.named("to").constant(),
                                ANY.named("default").optional())
                        .seeingNulls()
                        .binds(ArraySearches::transform),
                function("_placeIn")
                        .is("The value's first position in a constant array, or 0.")
                        .takes(ANY, ARRAY.constant())
                        .seeingNulls()
                        .binds(ArraySearches::placeIn),
                function("_arraySame")
                        .is("Whether each element is the value.")
                        .takes(ARRAY, ANY)
                        .seeingNulls()
                        .binds(call -> each(call, "isNotDistinctFrom")),
                function("_arrayLike")
                        .is("Whether each element is like the pattern.")
                        .takes(ARRAY, TEXT)
                        .binds(call -> each(call, "like")),
                function("_arrayChanges")
                        .is("Whether each element differs from the one before.")
                        .takes(ARRAY)
                        .binds(call -> {
                            DataType element = call.type(0).element();
                            return call.byRow()
                                    .arrays(
                                            DataType.TRUTH,
                                            in ->
                                                    (row, out) -> {
                                                        Vector elements = in.list(0).elements();
                                                        for (int i = in.offset(0, row);
                                                                i < in.offset(0, row + 1);
                                                                i++) {
                                                            out.appendLong(
                                                                    i == in.offset(0, row)
                                                                                    || RowOrder
                                                                                                    .compare(
                                                                                                            element,
                                                                                                            elements,
                                                                                                            i
                                                                                                                    - 1,
                                                                                                            elements,
                                                                                                            i)
                                                                                            != 0
                                                                            ? 1
                                                                            : 0);
                                                        }
                                                    });
                        }),
                function("_arrayNot")
                        .is("The negation of each element.")
                        .takes(ArrayFolds.NUMBERS)
                        .binds(call ->
                                Elementwise.bind(call, element -> call.call("not", element))));
    }

    /// Calls a function of each element and of the second argument.
    private static Expression each(CallSite call, String name) {
        if (call.argument(0).type().nullable()) {
            throw call.illegalTypes();
        }
        List<Column> columns =
                List.of(
                        new Column(0, "element", call.type(0).element()),
                        new Column(1, "value", call.argument(1).type()));
        Expression body =
                call.call(
                        name,
                        columns.getFirst(),
                        call.argument(1) instanceof Literal constant
                                ? constant
                                : columns.getLast());
        call.evaluates(body);
        call.sessionZoneFor(call.type(0));
        call.sessionZoneFor(call.type(1));
        return call.byRow()
                .failing(body.mayThrow())
                .vector(
                        DataType.array(body.type()),
                        in -> {
                            Scratch scratch = in.scratch();
                            int[] offsets = in.list(0).offsets();
                            int count = offsets[in.rows()];
                            Batch results =
                                    new Evaluator(List.of(body), columns)
                                            .evaluate(
                                                    i ->
                                                            i == 0
                                                                    ? Lists.elements(
                                                                            in.list(0), scratch)
                                                                    : in.flat(1)
                                                                            .gather(
                                                                                    Lists.owners(
                                                                                            offsets,
                                                                                            in
                                                                                                    .rows(),
                                                                                            scratch),
                                                                                    count,
                                                                                    scratch),
                                                    count,
                                                    scratch);
                            return new ListVector(
                                    results.column(0).flat(scratch), offsets, in.rows(), null);
                        });
    }

    private static Expression elementOrNull(CallSite call) {
        if (call.type(0).kind() == Kind.MAP) {
            return call.call(
                    "arrayElementOrNull",
                    call.call("mapValues", call.argument(0)),
                    call.call("indexOf", call.call("mapKeys", call.argument(0)), call.argument(1)));
        }
        DataType element = call.type(0).element();
        return call.call(
                "arrayElement",
                call.cast(
                        call.argument(0),
                        DataType.array(
                                element.withNullable(
                                        element.kind() != Kind.ARRAY
                                                && element.kind() != Kind.MAP))),
                call.argument(1));
    }

    private static Expression holdsRun(CallSite call, boolean atStart, boolean atEnd) {
        DataType type = CommonTypes.ofValues(call.arguments()).bare();
        DataType element = type.element();
        return call.coerced(type)
                .byRow()
                .truths(in ->
                        row -> {
                            int length = in.list(1).length(row);
                            int last = in.list(0).length(row) - length;
                            for (int from = atEnd ? Math.max(0, last) : 0;
                                    from <= (atStart ? Math.min(0, last) : last);
                                    from++) {
                                int same = 0;
                                while (same < length
                                        && RowOrder.compare(
                                                        element,
                                                        in.list(0).elements(),
                                                        in.offset(0, row) + from + same,
                                                        in.list(1).elements(),
                                                        in.offset(1, row) + same)
                                                == 0) {
                                    same++;
                                }
                                if (same == length) {
                                    return true;
                                }
                            }
                            return false;
                        });
    }

    /// The first of each distinct element, NULL included.
    static Expression firsts(CallSite call, Expression array) {
        return call.call("_arrayWhere", array, areFirst(call, array));
    }

    static Expression areFirst(CallSite call, Expression array) {
        return call.call(
                "_arraySame",
                call.call("arrayEnumerateUniq", array),
                Literal.of(DataType.UINT32, 1));
    }

    private static Expression enumerate(CallSite call, boolean dense) {
        List<DataType> types =
                call.arguments().stream().map(array -> array.type().element()).toList();
        return call.byRow()
                .failing(call.count() > 1)
                .vector(
                        DataType.array(DataType.UINT32),
                        in -> {
                            Scratch scratch = in.scratch();
                            List<ListVector> lists =
                                    IntStream.range(0, in.count()).mapToObj(in::list).toList();
                            int[] offsets = Lists.sharedOffsets(lists, in.rows());
                            List<Vector> keys =
                                    lists.stream()
                                            .map(list -> Lists.elements(list, scratch))
                                            .toList();
                            return new ListVector(
                                    enumerated(types, keys, offsets, in.rows(), dense, scratch),
                                    offsets,
                                    in.rows(),
                                    null);
                        });
    }

    /// Numbers the keys, starting again at each offset.
    static LongVector enumerated(
            List<DataType> types,
            List<Vector> keys,
            int[] offsets,
            int runs,
            boolean dense,
            Scratch scratch) {
        int count = offsets[runs];
        KeyTable table = new KeyTable(types);
        int[] numbers = scratch.ints(count);
        table.add(keys, count, numbers, scratch);
        int[] seen = new int[table.size()];
        long[] out = scratch.longs(count);
        for (int run = 0; run < runs; run++) {
            for (int i = offsets[run], distinct = 0; i < offsets[run + 1]; i++) {
                if (!dense) {
                    seen[numbers[i]]++;
                } else if (seen[numbers[i]] == 0) {
                    seen[numbers[i]] = ++distinct;
                }
                out[i] = seen[numbers[i]];
            }
            for (int i = offsets[run]; i < offsets[run + 1]; i++) {
                seen[numbers[i]] = 0;
            }
        }
        return new LongVector(out, count);
    }

    private static ListVector constantArray(CallSite call, int argument) {
        Literal array = call.constant(argument);
        if (array == null) {
            throw call.illegalTypes();
        }
        return (ListVector) array.value();
    }

    private static Expression transform(CallSite call) {
        if (constantArray(call, 1).length(0) != constantArray(call, 2).length(0)) {
            throw call.badArgument("the two arrays must be equally long");
        }
        Expression place = call.call("_placeIn", call.argument(0), call.argument(1));
        return call.call(
                "if",
                call.call("equals", place, Literal.of(DataType.UINT32, 0)),
                call.argument(call.count() == 4 ? 3 : 0),
                call.call("arrayElement", call.argument(2), place));
    }

    private static Expression placeIn(CallSite call) {
        DataType listed = call.type(1).element();
        DataType type =
                call.type(0).isEnum() && listed.kind() == Kind.STRING
                        ? listed.withNullable(
                                listed.nullable() || call.argument(0).type().nullable())
                        : CommonTypes.of(List.of(call.argument(0).type(), listed))
                                .withLowCardinality(false);
        Vector keys =
                Lists.elements(
                        constantArray(call.coerced(0, type).coerced(1, DataType.array(type)), 1),
                        Scratch.HEAP);
        KeyTable table = new KeyTable(List.of(type));
        int[] numbers = new int[keys.size()];
        table.add(List.of(keys), keys.size(), numbers, Scratch.HEAP);
        int[] places = new int[table.size()];
        for (int i = keys.size() - 1; i >= 0; i--) {
            places[numbers[i]] = i + 1;
        }
        return call.byRow()
                .integers(
                        DataType.UINT32,
                        in -> {
                            int[] found = in.scratch().ints(in.rows());
                            table.new Finder()
                                    .find(List.of(in.flat(0)), in.rows(), found, in.scratch());
                            return row -> found[row] < 0 ? 0 : places[found[row]];
                        });
    }
}
