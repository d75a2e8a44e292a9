package io.coppice.postgres.function.array;

import static io.coppice.core.function.declaration.RuleName.FEW_VALUES;
import static io.coppice.core.function.declaration.RuleName.RANGE_TEST;
import static io.coppice.postgres.routine.Routine.routine;
import static io.coppice.postgres.routine.Rowwise.rowwise;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.declaration.CallSite;
import io.coppice.core.function.declaration.Elementwise;
import io.coppice.core.sort.RowOrder;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.core.type.Likeness;
import io.coppice.core.vector.ListVector;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.VectorBuilder;
import io.coppice.postgres.function.comparison.Comparisons;
import io.coppice.postgres.routine.Routine;
import io.coppice.postgres.routine.Row;
import io.coppice.postgres.routine.Rowwise;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/// The routines that compare an array's elements, which they do by the elements' keys.
public final class ArraySearches {
    /// Up to so many constants are each looked for by a call that can skip data.
    private static final int MOST_SINGLE_SEARCHES = 8;

    private ArraySearches() {}

    public static List<Routine> all() {
        return List.of(
                routine("@>(anyarray, anyarray) bool")
                        .is("Whether the first has every element of the second.")
                        .binds(RANGE_TEST, call -> holds(call, 0, true)),
                routine("<@(anyarray, anyarray) bool")
                        .is("Whether the second has every element of the first.")
                        .binds(RANGE_TEST, call -> holds(call, 1, true)),
                routine("&&(anyarray, anyarray) bool")
                        .is("Whether they share an element.")
                        .binds(
                                RANGE_TEST,
                                call -> holds(call, call.constant(0) == null ? 0 : 1, false)),
                routine("array_positions(anyarray, anyelement) int4[]")
                        .is("The subscripts of the elements that equal a value, which may be NULL.")
                        .seeingNulls()
                        .binds(
                                FEW_VALUES,
                                call -> {
                                    checkOneDimension(call, 0);
                                    return positions(call);
                                }),
                routine("array_position(anyarray, anyelement, int4 = 1) int4")
                        .is("The first such subscript, from a start on.")
                        .seeingNulls()
                        .binds(
                                FEW_VALUES,
                                call -> {
                                    checkOneDimension(call, 0);
                                    return Routine.call(
                                            call.environment(),
                                            "_first_from(int4[],int4)",
                                            positions(call),
                                            call.argument(2));
                                }),
                routine("array_remove(anyarray, anyelement) anyarray")
                        .is("Without the elements that equal a value.")
                        .seeingNulls()
                        .binds(
                                FEW_VALUES,
                                call -> {
                                    checkOneDimension(call, 0);
                                    return Routine.call(
                                            call.environment(),
                                            "_replaced(any)",
                                            call.argument(0),
                                            positions(call));
                                }),
                routine("array_replace(anyarray, anyelement, anyelement) anyarray")
                        .is("With the third argument for each element that equals the second.")
                        .seeingNulls()
                        .binds(
                                FEW_VALUES,
                                call ->
                                        Routine.call(
                                                call.environment(),
                                                "_replaced(any)",
                                                call.argument(0),
                                                positions(call),
                                                call.argument(2))),
                routine("array_sort(anyarray, descending bool = false) anyarray")
                        .is("The first dimension in order.")
                        .collated()
                        .binds(FEW_VALUES, call -> sorted(call, 1)),
                routine("array_sort(anyarray, descending bool, nulls_first bool) anyarray")
                        .is("The first dimension in order.")
                        .collated()
                        .binds(FEW_VALUES, call -> sorted(call, 2)),
                routine("width_bucket(anyelement, anyarray) int4")
                        .is("How many of some rising thresholds are at most a value.")
                        .collated()
                        .binds(
                                FEW_VALUES,
                                call -> {
                                    checkOneDimension(call, 1);
                                    return Routine.call(
                                            call.environment(),
                                            "_bucket(any,any)",
                                            key(call, call.argument(0), Likeness.ORDER),
                                            key(call, call.argument(1), Likeness.ORDER));
                                }),
                Rowwise.declared(
                        routine("_positions(any, any) int4[]")
                                .is("Where the keys equal one.")
                                .seeingNulls(),
                        true,
                        () -> ArraySearches::positions),
                Rowwise.declared(
                        routine("_first_from(int4[], int4) int4")
                                .is("The first element that is at least a number.")
                                .seeingNulls(),
                        true,
                        () -> ArraySearches::firstFrom),
                routine("_replaced(variadic any) any")
                        .is("With a value at some positions, or without the elements there.")
                        .seeingNulls()
                        .binds(FEW_VALUES, ArraySearches::replaced),
                routine("_in_order(any, any, bool, bool) any")
                        .is("The elements in the order of their keys.")
                        .binds(
                                FEW_VALUES,
                                call ->
                                        Rowwise.bind(
                                                call, call.type(0), () -> ArraySearches::inOrder)),
                routine("_float_keys(any) any")
                        .is("The key of each float.")
                        .binds(
                                FEW_VALUES,
                                call ->
                                        Elementwise.bind(
                                                call,
                                                element ->
                                                        Comparisons.floatKey(
                                                                call.environment(), element))),
                rowwise(
                        "_bucket(any, any) int4",
                        "How many rising keys are at most one.",
                        ArraySearches::bucket));
    }

    static void checkOneDimension(CallSite call, int argument) {
        if (Cells.depth(call.type(argument)) > 1) {
            throw new CoppiceException(
                    ErrorCode.NOT_IMPLEMENTED, "This function takes an array of one dimension");
        }
    }

    private static Expression key(CallSite call, Expression value, Likeness question) {
        DataType type = value.type();
        if (type.isFloat()) {
            return Comparisons.floatKey(call.environment(), value);
        }
        return type.kind() == Kind.ARRAY && type.element().isFloat()
                ? Routine.call(call.environment(), "_float_keys(any)", value)
                : call.call(question.function(), value);
    }

    private static Expression keys(CallSite call, int argument) {
        return key(call, Cells.flattened(call, call.argument(argument)), Likeness.EQUALITY);
    }

    /// NULL equals no element here.
    ///
    /// @param holder the argument that is searched
    private static Expression holds(CallSite call, int holder, boolean every) {
        Expression held = keys(call, holder);
        Expression sought = keys(call, 1 - holder);
        DataType element = sought.type().element();
        if (sought instanceof Literal constant
                && !constant.isNull()
                && !(held instanceof Literal)
                && !element.isComposite()) {
            Cells cells = Cells.of(constant.value(), 0);
            if (cells.size() > 0
                    && cells.size() <= MOST_SINGLE_SEARCHES
                    && cells.values().nullCount() == 0) {
                return IntStream.range(cells.from(), cells.to())
                        .mapToObj(i ->
                                call.call(
                                        "has",
                                        held,
                                        Literal.ofRow(element.bare(), cells.values(), i)))
                        .reduce((a, b) -> call.call(every ? "and" : "or", a, b))
                        .orElseThrow();
            }
        }
        if (!element.nullable()) {
            return call.call(every ? "hasAll" : "hasAny", held, sought);
        }
        Expression nulls =
                Routine.call(
                        call.environment(), "_positions(any,any)", sought, Literal.nullOf(element));
        if (!every) {
            return call.call(
                    "hasAny",
                    held,
                    Routine.call(call.environment(), "_replaced(any)", sought, nulls));
        }
        // Unlike AND, a product is NULL for a NULL array whatever the other holds.
        return call.call(
                "greater",
                call.call("multiply", call.call("hasAll", held, sought), call.call("empty", nulls)),
                Literal.of(DataType.UINT8, 0));
    }

    private static Expression positions(CallSite call) {
        return Routine.call(
                call.environment(),
                "_positions(any,any)",
                keys(call, 0),
                key(call, call.argument(1), Likeness.EQUALITY));
    }

    private static void positions(Row row, VectorBuilder out) {
        if (row.isNull(0)) {
            out.appendNull();
            return;
        }
        Vector keys = row.elements(0);
        for (int i = row.start(0); i < row.end(0); i++) {
            if ((keys.isNull(i) || row.isNull(1))
                    ? keys.isNull(i) && row.isNull(1)
                    : RowOrder.compare(row.type(1), keys, i, row.vector(1), row.index(1)) == 0) {
                out.child(0).appendLong(i - row.start(0) + 1);
            }
        }
        out.endRow();
    }

    private static void firstFrom(Row row, VectorBuilder out) {
        if (row.isNull(1) && !row.isNull(0)) {
            throw new CoppiceException(
                    ErrorCode.NULL_IS_NOT_ALLOWED, "The initial position must not be NULL");
        }
        long[] positions = ((LongVector) row.elements(0)).values();
        for (int i = row.start(0); i < row.end(0) && !row.isNull(0); i++) {
            if (positions[i] >= row.integer(1)) {
                out.appendLong(positions[i]);
                return;
            }
        }
        out.appendNull();
    }

    private static Expression replaced(CallSite call) {
        DataType type =
                Cells.shaped(call.type(0), Cells.depth(call.type(0)))
                        .withNullable(call.argument(0).type().nullable());
        return Rowwise.bind(
                call,
                type,
                () ->
                        (row, out) ->
                                copy(
                                        row,
                                        row.vector(0),
                                        row.index(0),
                                        Cells.of(row, 0).from() - 1,
                                        out));
    }

    /// @param origin the place of the element that position 0 would name
    private static void copy(Row row, Vector values, int index, int origin, VectorBuilder out) {
        if (values instanceof ListVector lists && !lists.isNull(index)) {
            for (int i = lists.offsets()[index]; i < lists.offsets()[index + 1]; i++) {
                copy(row, lists.elements(), i, origin, out.child(0));
            }
            out.endRow();
        } else if (values instanceof ListVector
                || Arrays.binarySearch(
                                ((LongVector) row.elements(1)).values(),
                                row.start(1),
                                row.end(1),
                                index - origin)
                        < 0) {
            out.appendRow(values, index);
        } else if (row.count() > 2) {
            out.appendRow(row.vector(2), row.index(2));
        }
    }

    /// @param nullsFirst the argument that tells where NULLs go
    private static Expression sorted(CallSite call, int nullsFirst) {
        return Routine.call(
                call.environment(),
                "_in_order(any,any,bool,bool)",
                call.argument(0),
                key(call, call.argument(0), Likeness.ORDER),
                call.argument(1),
                call.argument(nullsFirst));
    }

    private static void inOrder(Row row, VectorBuilder out) {
        Vector keys = row.elements(1);
        IntStream.range(row.start(1), row.end(1))
                .boxed()
                .sorted((a, b) ->
                        (keys.isNull(a) || keys.isNull(b))
                                ? Integer.signum(Boolean.compare(keys.isNull(a), keys.isNull(b)))
                                        * (row.truth(3) ? -1 : 1)
                                : Integer.signum(
                                                RowOrder.compare(
                                                        row.type(1).element(), keys, a, keys, b))
                                        * (row.truth(2) ? -1 : 1))
                .forEachOrdered(i ->
                        out.child(0).appendRow(row.elements(0), i - row.start(1) + row.start(0)));
        out.endRow();
    }

    private static void bucket(Row row, VectorBuilder out) {
        Vector thresholds = row.elements(1);
        int low = row.start(1);
        int high = row.end(1);
        for (int i = low; i < high; i++) {
            if (thresholds.isNull(i)) {
                throw new CoppiceException(
                        ErrorCode.NULL_IS_NOT_ALLOWED,
                        "The thresholds of width_bucket must not be NULL");
            }
        }
        while (low < high) {
            int middle = (low + high) >>> 1;
            if (RowOrder.compare(row.type(0), row.vector(0), row.index(0), thresholds, middle)
                    < 0) {
                high = middle;
            } else {
                low = middle + 1;
            }
        }
        out.appendLong(low - row.start(1));
    }
}
