package io.coppice.postgres.function.array;

import static io.coppice.core.function.declaration.RuleName.FEW_VALUES;
import static io.coppice.core.function.declaration.RuleName.NO_RULE;
import static io.coppice.core.function.declaration.RuleName.PIECEWISE;
import static io.coppice.core.function.declaration.RuleName.RANGE_TEST;
import static io.coppice.postgres.routine.Routine.routine;
import static io.coppice.postgres.routine.Rowwise.rowwise;
import static io.coppice.postgres.routine.Rowwise.rowwiseOrNull;

import io.coppice.core.bounds.Bounds;
import io.coppice.core.bounds.Range;
import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.declaration.CallSite;
import io.coppice.core.function.declaration.Elementwise;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.Bits;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.ListVector;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.VectorBuilder;
import io.coppice.core.vector.Vectors;
import io.coppice.postgres.routine.CastContext;
import io.coppice.postgres.routine.Routine;
import io.coppice.postgres.routine.Row;
import io.coppice.postgres.routine.Rowwise;
import io.coppice.postgres.type.PostgresType;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/// The routines that build, measure and take apart arrays. An array's dimensions are part of its
/// type, and each starts at 1.
public final class ArrayRoutines {
    /// As in PostgreSQL.
    private static final int MOST_ELEMENTS = (1 << 27) - 1;

    private ArrayRoutines() {}

    public static List<Routine> all() {
        Routine joined =
                routine("array_cat(anyarray, anyarray) anyarray")
                        .is("The elements of both. NULL counts as no elements.")
                        .seeingNulls()
                        .binds(FEW_VALUES, ArrayRoutines::joined);
        Routine appended =
                routine("array_append(anyarray, anyelement) anyarray")
                        .is("With one more element at the end.")
                        .seeingNulls()
                        .binds(FEW_VALUES, call -> extended(call, 0));
        Routine prepended =
                routine("array_prepend(anyelement, anyarray) anyarray")
                        .is("With one more element at the start.")
                        .seeingNulls()
                        .binds(FEW_VALUES, call -> extended(call, 1));
        Routine length =
                rowwiseOrNull(
                        "array_length(anyarray, int4) int4",
                        "The length of a dimension. NULL for an array without elements.",
                        (row, out) -> bound(row, true, out));
        return List.of(
                Variadic.ROUTINE,
                joined,
                joined.alias("||"),
                appended,
                appended.alias("||"),
                prepended,
                prepended.alias("||"),
                length,
                length.alias("array_upper"),
                rowwiseOrNull(
                        "array_lower(anyarray, int4) int4",
                        "1, for a dimension that the array has.",
                        (row, out) -> bound(row, false, out)),
                rowwiseOrNull(
                        "array_ndims(anyarray) int4",
                        "The number of dimensions.",
                        (row, out) -> {
                            int count = Cells.dimensions(row, 0).length;
                            if (count == 0) {
                                out.appendNull();
                            } else {
                                out.appendLong(count);
                            }
                        }),
                rowwiseOrNull(
                        "array_dims(anyarray) text",
                        "The bounds of the dimensions.",
                        (row, out) -> {
                            if (Cells.of(row, 0).size() == 0) {
                                out.appendNull();
                            } else {
                                out.appendString(
                                        IntStream.of(Cells.dimensions(row, 0))
                                                .mapToObj(size -> "[1:" + size + "]")
                                                .collect(Collectors.joining()));
                            }
                        }),
                routine("cardinality(anyarray) int4")
                        .is("The number of elements.")
                        .binds(
                                RANGE_TEST,
                                call ->
                                        call.call(
                                                "length", Cells.flattened(call, call.argument(0)))),
                routine("arrayElement(anyarray, variadic int4) anyelement")
                        .is("The subscripts `a[i][j]`. NULL unless they name an element.")
                        .binds(PIECEWISE, ArrayRoutines::element),
                routine("[:](anyarray, variadic int4) anyarray")
                        .is("The slice `a[i:j]`.")
                        .binds(FEW_VALUES, ArrayRoutines::slice),
                rounding("arrayElement", "numeric", "anyelement"),
                rounding("arrayElement", "float8", "anyelement"),
                rounding("[:]", "numeric", "anyarray"),
                rounding("[:]", "float8", "anyarray"),
                routine("unnest(anyarray) setof anyelement")
                        .is("A row for each element.")
                        .binds(FEW_VALUES, call -> Cells.flattened(call, call.argument(0))),
                rowwise(
                        "generate_subscripts(anyarray, int4, bool = false) setof int4",
                        "A row for each subscript of a dimension, perhaps backwards.",
                        (row, out) -> {
                            int count = length(row);
                            for (int i = 1; i <= count; i++) {
                                out.child(0).appendLong(row.truth(2) ? count + 1 - i : i);
                            }
                            out.endRow();
                        }),
                routine("array_to_string(anyarray, text, text = NULL) text")
                        .is(
                                "The elements' text between separators, with the third argument for NULL, or else without it.")
                        .seeingNulls()
                        .binds(FEW_VALUES, ArrayRoutines::text),
                routine("array_reverse(anyarray) anyarray")
                        .is("The first dimension backwards.")
                        .binds(FEW_VALUES, call -> call.call("arrayReverse", call.argument(0))),
                routine("trim_array(anyarray, int4) anyarray")
                        .is("Without the last so many elements.")
                        .binds(
                                FEW_VALUES,
                                call ->
                                        Rowwise.bind(
                                                call,
                                                call.type(0),
                                                () ->
                                                        (row, out) -> {
                                                            int kept =
                                                                    row.end(0)
                                                                            - row.start(0)
                                                                            - count(row, "trim");
                                                            out.child(0)
                                                                    .appendFlat(
                                                                            row.elements(0),
                                                                            row.start(0),
                                                                            kept);
                                                            out.endRow();
                                                        })),
                routine("array_shuffle(anyarray) anyarray")
                        .is("The first dimension in a random order.")
                        .binds(NO_RULE, ArrayRoutines::sample),
                routine("array_sample(anyarray, int4) anyarray")
                        .is("So many elements, picked at random.")
                        .binds(NO_RULE, ArrayRoutines::sample),
                routine("array_fill(anyelement, int4[]) anyarray")
                        .is("An array with these dimensions, full of one value.")
                        .seeingNulls()
                        .binds(FEW_VALUES, ArrayRoutines::filled),
                routine("array_agg(anynonarray) anyarray")
                        .is("All values, NULLs too.")
                        .gathers(call -> call.collected(call.argument(0))),
                routine("array_agg(anyarray) anyarray")
                        .is("All arrays, which must be alike, in one more dimension.")
                        .gathers(call ->
                                Routine.call(
                                        call.environment(),
                                        "_stacked(any,bool)",
                                        call.collected(call.argument(0)),
                                        Literal.of(true))),
                routine("_stacked(any) any")
                        .is("An array of arrays, which must be alike.")
                        .binds(
                                FEW_VALUES,
                                call ->
                                        Routine.call(
                                                call.environment(),
                                                "_stacked(any,bool)",
                                                call.argument(0),
                                                Literal.of(false))),
                routine("_stacked(any, bool) any")
                        .is("An array of arrays, which must be alike, and perhaps have elements.")
                        .binds(FEW_VALUES, ArrayRoutines::stacked),
                routine("_outputs(any) text[]")
                        .is("The text of each element.")
                        .binds(
                                FEW_VALUES,
                                call ->
                                        Elementwise.bind(
                                                call, element -> Rowwise.output(call, element))),
                Rowwise.declared(
                        routine("_array_text(any, text, text) text")
                                .is("Strings between separators, with a text for NULL.")
                                .seeingNulls(),
                        true,
                        ArrayRoutines::separated),
                routine("_flattened(any) any")
                        .is("All elements in one dimension.")
                        .binds(
                                FEW_VALUES,
                                call ->
                                        call.returns(
                                                        DataType.array(
                                                                PostgresType.innermost(
                                                                        call.type(0))))
                                                .costs(3)
                                                .computes((arguments, rows, scratch) -> {
                                                    ListVector lists = arguments[0].asList(scratch);
                                                    int[] offsets =
                                                            Arrays.copyOf(
                                                                    lists.offsets(), rows + 1);
                                                    while (lists.elements()
                                                            instanceof ListVector inner) {
                                                        Arrays.setAll(
                                                                offsets,
                                                                row ->
                                                                        inner.offsets()[
                                                                                offsets[row]]);
                                                        lists = inner;
                                                    }
                                                    return new ListVector(
                                                            lists.elements(), offsets, rows, null);
                                                })
                                                .unbounded()));
    }

    /// Subscripts of any other type of number are assigned to integers.
    private static Routine rounding(String name, String type, String result) {
        return routine(name + "(anyarray, variadic " + type + ") " + result)
                .is("The same, with subscripts that are rounded.")
                .binds(
                        FEW_VALUES,
                        call -> {
                            for (int i = 1; i < call.count(); i++) {
                                call.arguments()
                                        .set(
                                                i,
                                                Routine.call(
                                                        call.environment(),
                                                        "::(" + type + ",int4)",
                                                        call.argument(i),
                                                        CallSite.witness(DataType.INT32),
                                                        CastContext.ASSIGNMENT.literal()));
                            }
                            return Routine.call(
                                    call.environment(),
                                    name + "(anyarray,int4)",
                                    call.arguments().toArray(Expression[]::new));
                        });
    }

    /// The length of the dimension that the second argument names, or 0.
    private static int length(Row row) {
        if (row.integer(1) == 1 && !(row.elements(0) instanceof ListVector)) {
            return row.end(0) - row.start(0);
        }
        int[] lengths = Cells.dimensions(row, 0);
        return row.integer(1) < 1 || row.integer(1) > lengths.length
                ? 0
                : lengths[(int) row.integer(1) - 1];
    }

    private static void bound(Row row, boolean upper, VectorBuilder out) {
        int length = length(row);
        if (length == 0) {
            out.appendNull();
        } else {
            out.appendLong(upper ? length : 1);
        }
    }

    private static int count(Row row, String verb) {
        int length = row.end(0) - row.start(0);
        if (row.integer(1) < 0 || row.integer(1) > length) {
            throw new CoppiceException(
                    ErrorCode.INVALID_SUBSCRIPT,
                    "The number of elements to " + verb + " must be between 0 and " + length);
        }
        return (int) row.integer(1);
    }

    private static CoppiceException unlike() {
        return new CoppiceException(
                ErrorCode.INVALID_SUBSCRIPT,
                "The parts of an array of several dimensions must have matching dimensions");
    }

    private static Expression element(CallSite call) {
        DataType type = Cells.shaped(call.type(0), 0);
        if (Cells.depth(call.type(0)) != call.count() - 1) {
            return Literal.nullOf(type);
        }
        return call.returns(type)
                .costs(5)
                .computes((arguments, rows, scratch) -> {
                    Vector values = arguments[0].flat(scratch);
                    int[] places = Vectors.sequence(0, rows, scratch);
                    long[] present = Bits.allSet(rows, scratch);
                    for (int i = 1; i < arguments.length; i++) {
                        ListVector lists = (ListVector) values;
                        long[] subscripts = arguments[i].longs(scratch);
                        values = lists.elements();
                        if (values.size() == 0) {
                            return Vectors.defaults(type, rows, scratch);
                        }
                        for (int row = 0; row < rows; row++) {
                            boolean inside =
                                    subscripts[row] >= 1
                                            && subscripts[row] <= lists.length(places[row]);
                            places[row] =
                                    inside
                                            ? lists.offsets()[places[row]]
                                                    + (int) subscripts[row]
                                                    - 1
                                            : 0;
                            present[row >>> 6] &= ~((inside ? 0L : 1L) << row);
                        }
                    }
                    Vector picked = values.gather(places, rows, scratch);
                    return picked.withValidity(
                            Bits.both(present, picked.validity(), rows, scratch), scratch);
                })
                .bounds(arguments ->
                        arguments.length == 2
                                        && arguments[0].range() instanceof Range.Lists lists
                                        && lists.elements() != null
                                ? Bounds.of(lists.elements().range(), true)
                                : Bounds.unknown(type));
    }

    private static Expression slice(CallSite call) {
        return Rowwise.bind(
                call,
                call.type(0),
                () ->
                        (row, out) -> {
                            int[] lengths = Cells.dimensions(row, 0);
                            boolean any = row.count() / 2 <= lengths.length;
                            for (int i = 1; any && i + 1 < row.count(); i += 2) {
                                any =
                                        Math.max(row.integer(i), 1)
                                                <= Math.min(row.integer(i + 1), lengths[i / 2]);
                            }
                            if (any) {
                                slice(row, 1, (ListVector) row.vector(0), row.index(0), out);
                            } else {
                                out.endRow();
                            }
                        });
    }

    /// @param lower the argument with this dimension's lower bound
    private static void slice(Row row, int lower, ListVector lists, int index, VectorBuilder out) {
        long last = Math.min(row.integer(lower + 1), lists.length(index));
        for (long i = Math.max(row.integer(lower), 1); i <= last; i++) {
            int place = lists.offsets()[index] + (int) i - 1;
            if (lower + 3 < row.count()) {
                slice(row, lower + 2, (ListVector) lists.elements(), place, out.child(0));
            } else {
                out.child(0).appendRow(lists.elements(), place);
            }
        }
        out.endRow();
    }

    /// An array with one dimension less than the other is one element of the result.
    private static Expression joined(CallSite call) {
        int[] depths = {Cells.depth(call.type(0)), Cells.depth(call.type(1))};
        int depth = Math.max(depths[0], depths[1]);
        boolean nullable = call.argument(0).type().nullable() && call.argument(1).type().nullable();
        return Rowwise.bind(
                call,
                Cells.shaped(call.type(0), depth).withNullable(nullable),
                () ->
                        (row, out) -> {
                            if (row.isNull(0) && row.isNull(1)) {
                                out.appendNull();
                                return;
                            }
                            if (depth > 1) {
                                checkJoinable(
                                        Cells.dimensions(row, 0), Cells.dimensions(row, 1), depth);
                            }
                            for (int side = 0; side < 2; side++) {
                                if (row.isNull(side) || row.start(side) == row.end(side)) {
                                    continue;
                                }
                                if (depths[side] == depth) {
                                    out.child(0)
                                            .appendFlat(
                                                    row.elements(side),
                                                    row.start(side),
                                                    row.end(side) - row.start(side));
                                } else {
                                    out.child(0).appendRow(row.vector(side), row.index(side));
                                }
                            }
                            out.endRow();
                        });
    }

    private static void checkJoinable(int[] a, int[] b, int depth) {
        int least = Math.min(a.length, b.length);
        if (least == 0 && a.length + b.length > 0 && a.length + b.length < depth) {
            throw new CoppiceException(
                    ErrorCode.NOT_IMPLEMENTED,
                    "Joining these arrays would give fewer dimensions than their type has");
        }
        if (least > 0
                && (least < depth - 1
                        || !Arrays.equals(
                                a,
                                a.length - depth + 1,
                                a.length,
                                b,
                                b.length - depth + 1,
                                b.length))) {
            throw unlike();
        }
    }

    /// @param array which argument is the array
    private static Expression extended(CallSite call, int array) {
        ArraySearches.checkOneDimension(call, array);
        return Rowwise.bind(
                call,
                Cells.shaped(call.type(array), 1),
                () ->
                        (row, out) -> {
                            for (int side = 0; side < 2; side++) {
                                if (side != array) {
                                    out.child(0).appendRow(row.vector(side), row.index(side));
                                } else if (!row.isNull(side)) {
                                    out.child(0)
                                            .appendFlat(
                                                    row.elements(side),
                                                    row.start(side),
                                                    row.end(side) - row.start(side));
                                }
                            }
                            out.endRow();
                        });
    }

    /// Arrays that are all NULL or empty make an empty one.
    private static Expression stacked(CallSite call) {
        return Rowwise.bind(
                call,
                Cells.shaped(call.type(0), Cells.depth(call.type(0))),
                () ->
                        (row, out) -> {
                            int[] first = null;
                            for (int i = row.start(0); i < row.end(0); i++) {
                                int[] lengths = Cells.dimensions(row.elements(0), i);
                                if (lengths.length == 0 && row.truth(1)) {
                                    throw new CoppiceException(
                                            ErrorCode.INVALID_SUBSCRIPT,
                                            "NULL and empty arrays cannot be accumulated");
                                }
                                first = first == null ? lengths : first;
                                if (!Arrays.equals(first, lengths)) {
                                    throw unlike();
                                }
                                if (lengths.length > 0) {
                                    out.child(0).appendRow(row.elements(0), i);
                                }
                            }
                            out.endRow();
                        });
    }

    private static Expression text(CallSite call) {
        Expression array = Cells.flattened(call, call.argument(0));
        return Routine.call(
                call.environment(),
                "_array_text(any,text,text)",
                Routine.call(call.environment(), "_outputs(any)", array),
                call.argument(1),
                call.argument(2));
    }

    private static Row.Function separated() {
        Row.Function joining =
                Rowwise.appending((row, out) -> {
                    BytesVector values = (BytesVector) row.elements(0);
                    boolean follows = false;
                    for (int i = row.start(0); i < row.end(0); i++) {
                        if (values.isNull(i) && row.isNull(2)) {
                            continue;
                        }
                        out.append(row.bytes(1), row.start(1), follows ? row.end(1) : row.start(1));
                        if (values.isNull(i)) {
                            out.append(row.bytes(2), row.start(2), row.end(2));
                        } else {
                            out.append(
                                    values.bytes(), values.offsets()[i], values.offsets()[i + 1]);
                        }
                        follows = true;
                    }
                });
        return (row, out) -> {
            if (row.isNull(0) || row.isNull(1)) {
                out.appendNull();
            } else {
                joining.apply(row, out);
            }
        };
    }

    private static Expression sample(CallSite call) {
        return Rowwise.bind(
                call,
                call.type(0),
                () ->
                        (row, out) -> {
                            int[] places = IntStream.range(row.start(0), row.end(0)).toArray();
                            int count = row.count() == 1 ? places.length : count(row, "sample");
                            for (int i = 0; i < count; i++) {
                                int picked = ThreadLocalRandom.current().nextInt(i, places.length);
                                out.child(0).appendRow(row.elements(0), places[picked]);
                                places[picked] = places[i];
                            }
                            out.endRow();
                        });
    }

    private static Expression filled(CallSite call) {
        Literal known = call.constant(1);
        int depth = known == null ? 1 : Math.clamp(Cells.of(known.value(), 0).size(), 1, 6);
        return Rowwise.bind(
                call,
                Cells.shaped(call.type(0), depth),
                () ->
                        (row, out) -> {
                            Cells lengths = Cells.of(row, 1);
                            long total = lengths.size() == 0 ? 0 : 1;
                            boolean valid =
                                    !row.isNull(1)
                                            && !(row.elements(1) instanceof ListVector)
                                            && (lengths.size() == 0 || lengths.size() == depth);
                            for (int i = lengths.from(); valid && i < lengths.to(); i++) {
                                total *= ((LongVector) lengths.values()).values()[i];
                                valid =
                                        !lengths.values().isNull(i)
                                                && total >= 0
                                                && total <= MOST_ELEMENTS;
                            }
                            if (!valid) {
                                throw Rowwise.invalid(
                                        "array_fill takes a list of lengths without NULL, for at most "
                                                + MOST_ELEMENTS
                                                + " elements. For 2 to 6 dimensions, it must be a constant");
                            }
                            if (total == 0) {
                                out.endRow();
                            } else {
                                fill(row, lengths.from(), out);
                            }
                        });
    }

    private static void fill(Row row, int length, VectorBuilder out) {
        if (length == row.end(1)) {
            out.appendRow(row.vector(0), row.index(0));
            return;
        }
        for (long i = ((LongVector) row.elements(1)).values()[length]; i > 0; i--) {
            fill(row, length + 1, out.child(0));
        }
        out.endRow();
    }
}
