package io.coppice.core.function.collection;

import static io.coppice.core.function.declaration.Parameter.ANY;
import static io.coppice.core.function.declaration.Parameter.ARRAY;
import static io.coppice.core.function.declaration.Parameter.INTEGER;
import static io.coppice.core.function.declaration.RuleName.FOLDED;
import static io.coppice.core.function.declaration.RuleName.NO_RULE;
import static io.coppice.core.function.declaration.ScalarFunction.function;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Expression;
import io.coppice.core.function.declaration.CallSite;
import io.coppice.core.function.declaration.CommonTypes;
import io.coppice.core.function.declaration.Parameter;
import io.coppice.core.function.declaration.ScalarFunction;
import io.coppice.core.function.kernel.Inputs;
import io.coppice.core.sort.RowOrder;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.Bits;
import io.coppice.core.vector.VectorBuilder;
import io.coppice.core.vector.Vectors;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;

/// Functions that make arrays of a given size, or move an array's elements.
public final class ArrayMaking {
    private static final int MOST_ELEMENTS = 10_000_000;
    private static final Parameter SIZE = INTEGER.named("size");

    private ArrayMaking() {}

    public static List<ScalarFunction> all() {
        List<ScalarFunction> functions =
                new ArrayList<>(
                        List.of(
                                function("emptyArrayToSingle")
                                        .is(
                                                "The array, or the element type's default alone if it is empty.")
                                        .takes(ARRAY)
                                        .binds(call ->
                                                call.byRow()
                                                        .arrays(
                                                                call.type(0).element(),
                                                                in ->
                                                                        (row, out) -> {
                                                                            if (in.list(0)
                                                                                            .length(
                                                                                                    row)
                                                                                    == 0) {
                                                                                out.appendDefault();
                                                                            } else {
                                                                                copy(
                                                                                        in,
                                                                                        row,
                                                                                        0,
                                                                                        in.list(0)
                                                                                                .length(
                                                                                                        row),
                                                                                        out);
                                                                            }
                                                                        })),
                                function("arrayWithConstant")
                                        .is("An array of so many copies of a value.")
                                        .takes(SIZE, ANY)
                                        .seeingNulls()
                                        .binds(call -> {
                                            if (call.argument(0).type().nullable()) {
                                                throw call.illegalTypes();
                                            }
                                            return call.byRow()
                                                    .failing()
                                                    .arrays(
                                                            call.argument(1)
                                                                    .type()
                                                                    .withLowCardinality(false),
                                                            in ->
                                                                    (row, out) -> {
                                                                        for (int left =
                                                                                        checked(
                                                                                                in
                                                                                                        .small(
                                                                                                                0,
                                                                                                                row),
                                                                                                out);
                                                                                left > 0;
                                                                                left--) {
                                                                            out.appendRow(
                                                                                    in.flat(1),
                                                                                    row);
                                                                        }
                                                                    });
                                        }),
                                function("replicate")
                                        .is("A copy of the value for each element of the array.")
                                        .takes(ANY, ARRAY)
                                        .seeingNulls()
                                        .binds(call ->
                                                call.call(
                                                        "arrayWithConstant",
                                                        call.call("length", call.argument(1)),
                                                        call.argument(0))),
                                function("arrayResize")
                                        .is(
                                                "The array cut or filled up to a size, at its start if that is negative.")
                                        .takes(ARRAY, SIZE, ANY.named("filler").optional())
                                        .seeingNulls()
                                        .binds(ArrayMaking::resize),
                                function("arrayRotateLeft")
                                        .is(
                                                "The elements moved so many places towards the start, and round to the end.")
                                        .takes(ARRAY, INTEGER)
                                        .binds(call -> rotate(call, 1)),
                                function("arrayRotateRight")
                                        .is("The same, towards the end.")
                                        .takes(ARRAY, INTEGER)
                                        .binds(call -> rotate(call, -1)),
                                function("arrayShiftLeft")
                                        .is(
                                                "The elements moved so many places towards the start, with a filler after them.")
                                        .takes(ARRAY, INTEGER, ANY.named("filler").optional())
                                        .seeingNulls()
                                        .binds(call -> shift(call, 1)),
                                function("arrayShiftRight")
                                        .is("The same, towards the end.")
                                        .takes(ARRAY, INTEGER, ANY.named("filler").optional())
                                        .seeingNulls()
                                        .binds(call -> shift(call, -1)),
                                function("arrayShingles")
                                        .is("Every run of so many neighbouring elements.")
                                        .takes(ARRAY, SIZE)
                                        .binds(call ->
                                                call.byRow()
                                                        .failing()
                                                        .arrays(
                                                                call.type(0),
                                                                in ->
                                                                        (row, out) -> {
                                                                            int size =
                                                                                    in.small(
                                                                                            1, row);
                                                                            if (size < 1
                                                                                    || size
                                                                                            > in.list(
                                                                                                            0)
                                                                                                    .length(
                                                                                                            row)) {
                                                                                throw call
                                                                                        .badArgument(
                                                                                                "the size must be from 1 to the array's length");
                                                                            }
                                                                            for (int from = 0;
                                                                                    from + size
                                                                                            <= in.list(
                                                                                                            0)
                                                                                                    .length(
                                                                                                            row);
                                                                                    from++) {
                                                                                copy(
                                                                                        in,
                                                                                        row,
                                                                                        from,
                                                                                        checked(
                                                                                                size,
                                                                                                out
                                                                                                        .child(
                                                                                                                0)),
                                                                                        out.child(
                                                                                                0));
                                                                                out.endRow();
                                                                            }
                                                                        })),
                                function("arrayPartialSort")
                                        .is(
                                                "As `arraySort`, though only so many elements need be in order.")
                                        .takes(SIZE, ARRAY)
                                        .binds(call -> call.call("arraySort", call.argument(1))),
                                function("arrayPartialReverseSort")
                                        .is("The same, falling.")
                                        .takes(SIZE, ARRAY)
                                        .binds(call ->
                                                call.call("arrayReverseSort", call.argument(1))),
                                function("arrayShuffle")
                                        .is("The elements in a random order.")
                                        .takes(ARRAY)
                                        .binds(NO_RULE, ArrayMaking::sample),
                                function("arrayRandomSample")
                                        .is("So many of the elements, at random.")
                                        .takes(ARRAY, SIZE)
                                        .binds(NO_RULE, ArrayMaking::sample),
                                function("arrayZipUnaligned")
                                        .is(
                                                "Tuples of the arrays' elements, with NULL where an array has ended.")
                                        .takes(ARRAY, ARRAY.repeated())
                                        .binds(ArrayMaking::zip),
                                function("range")
                                        .is("The same, by a step that may be negative.")
                                        .takes(INTEGER, INTEGER, INTEGER.named("step"))
                                        .binds(ArrayMaking::range),
                                function("_arrayFill")
                                        .is(
                                                "Each element where the second array's is false becomes the one before.")
                                        .takes(ARRAY, ArrayFolds.NUMBERS)
                                        .binds(call ->
                                                marked(
                                                        call,
                                                        call.type(0).element(),
                                                        (in, marks, row, out) -> {
                                                            for (int i = in.offset(0, row),
                                                                            kept = i;
                                                                    i < in.offset(0, row + 1);
                                                                    i++) {
                                                                kept =
                                                                        Bits.get(marks, i)
                                                                                ? i
                                                                                : kept;
                                                                out.appendRow(
                                                                        in.list(0).elements(),
                                                                        kept);
                                                            }
                                                        })),
                                function("_arraySplit")
                                        .is(
                                                "The array, cut before each element where the second array's is true.")
                                        .takes(ARRAY, ArrayFolds.NUMBERS)
                                        .binds(call -> split(call, 1)),
                                function("_arrayReverseSplit")
                                        .is("The same, cut after each.")
                                        .takes(ARRAY, ArrayFolds.NUMBERS)
                                        .binds(call -> split(call, 0))));
        for (DataType type :
                CommonTypes.numbersAnd(DataType.DATE, DataType.DATE_TIME, DataType.STRING)) {
            functions.add(
                    function("emptyArray" + type)
                            .is("An empty array of " + type + ".")
                            .binds(FOLDED, _ -> CallSite.witness(type)));
        }
        return functions;
    }

    /// A number of elements to append, or an error if the batch has no room for them.
    static int checked(long count, VectorBuilder elements) {
        if (count < 0 || count > MOST_ELEMENTS - elements.size()) {
            throw new CoppiceException(
                    ErrorCode.TOO_LARGE_ARRAY_SIZE,
                    "An array's size cannot be negative, and a function makes at most "
                            + MOST_ELEMENTS
                            + " elements in a batch");
        }
        return (int) count;
    }

    private static void copy(Inputs in, int row, int from, int count, VectorBuilder out) {
        out.appendFlat(in.list(0).elements(), in.offset(0, row) + from, count);
    }

    private static void fill(Inputs in, int row, int count, VectorBuilder out) {
        for (int i = 0; i < count; i++) {
            if (in.count() > 2) {
                out.appendRow(in.flat(2), row);
            } else {
                out.appendDefault();
            }
        }
    }

    /// Gives the array and the filler one element type.
    private static DataType filled(CallSite call) {
        if (call.argument(0).type().nullable() || call.argument(1).type().nullable()) {
            throw call.illegalTypes();
        }
        if (call.count() == 2) {
            return call.type(0).element();
        }
        DataType element = CommonTypes.of(List.of(call.type(0).element(), call.argument(2).type()));
        call.coerced(0, DataType.array(element)).coerced(2, element);
        return element;
    }

    private static Expression resize(CallSite call) {
        return call.byRow()
                .failing()
                .arrays(
                        filled(call),
                        in ->
                                (row, out) -> {
                                    int length = in.list(0).length(row);
                                    int size = checked(Math.abs(in.small(1, row)), out);
                                    int kept = Math.min(length, size);
                                    boolean atStart = in.small(1, row) < 0;
                                    fill(in, row, atStart ? size - kept : 0, out);
                                    copy(in, row, atStart ? length - kept : 0, kept, out);
                                    fill(in, row, atStart ? 0 : size - kept, out);
                                });
    }

    private static Expression rotate(CallSite call, int direction) {
        return call.byRow()
                .arrays(
                        call.type(0).element(),
                        in ->
                                (row, out) -> {
                                    int length = in.list(0).length(row);
                                    int first =
                                            length == 0
                                                    ? 0
                                                    : Math.floorMod(
                                                            direction
                                                                    * Math.floorMod(
                                                                            in.integer(1, row),
                                                                            length),
                                                            length);
                                    copy(in, row, first, length - first, out);
                                    copy(in, row, 0, first, out);
                                });
    }

    private static Expression shift(CallSite call, int direction) {
        return call.byRow()
                .arrays(
                        filled(call),
                        in ->
                                (row, out) -> {
                                    int length = in.list(0).length(row);
                                    int by =
                                            Math.clamp(
                                                    (long) direction * in.small(1, row),
                                                    -length,
                                                    length);
                                    fill(in, row, -by, out);
                                    copy(in, row, Math.max(0, by), length - Math.abs(by), out);
                                    fill(in, row, by, out);
                                });
    }

    private static Expression sample(CallSite call) {
        return call.byRow()
                .arrays(
                        call.type(0).element(),
                        in -> {
                            int[] order =
                                    Vectors.sequence(0, in.offset(0, in.rows()), in.scratch());
                            return (row, out) -> {
                                int end = in.offset(0, row + 1);
                                for (int i = in.offset(0, row),
                                                left = in.count() > 1 ? in.small(1, row) : end;
                                        i < end && left > 0;
                                        i++, left--) {
                                    int drawn = ThreadLocalRandom.current().nextInt(i, end);
                                    out.appendRow(in.list(0).elements(), order[drawn]);
                                    order[drawn] = order[i];
                                }
                            };
                        });
    }

    private static Expression zip(CallSite call) {
        return call.byRow()
                .arrays(
                        DataType.tuple(
                                call.arguments().stream()
                                        .map(array -> array.type().element().withNullable(true))
                                        .toList()),
                        in ->
                                (row, out) -> {
                                    int longest = 0;
                                    for (int i = 0; i < in.count(); i++) {
                                        longest = Math.max(longest, in.list(i).length(row));
                                    }
                                    for (int place = 0; place < longest; place++) {
                                        for (int i = 0; i < in.count(); i++) {
                                            if (place < in.list(i).length(row)) {
                                                out.child(i)
                                                        .appendRow(
                                                                in.list(i).elements(),
                                                                in.offset(i, row) + place);
                                            } else {
                                                out.child(i).appendNull();
                                            }
                                        }
                                        out.endRow();
                                    }
                                });
    }

    private static Expression range(CallSite call) {
        DataType element = CommonTypes.of(List.of(call.type(0), call.type(1), call.type(2)));
        if (!element.isInteger()) {
            throw call.illegalTypes();
        }
        return call.byRow()
                .failing()
                .arrays(
                        element,
                        in ->
                                (row, out) -> {
                                    long start = in.integer(0, row);
                                    long end = in.integer(1, row);
                                    long step = in.integer(2, row);
                                    if (step == 0) {
                                        throw call.badArgument("the step cannot be 0");
                                    }
                                    int direction = step < 0 && !element.ordersUnsigned() ? -1 : 1;
                                    if (Integer.signum(RowOrder.compare(element, end, start))
                                            == direction) {
                                        int count =
                                                checked(
                                                        Long.divideUnsigned(
                                                                        (end - start) * direction
                                                                                - 1,
                                                                        step * direction)
                                                                + 1,
                                                        out);
                                        for (int i = 0; i < count; i++) {
                                            out.appendLong(start + i * step);
                                        }
                                    }
                                });
    }

    private interface Marked {
        void append(Inputs in, long[] marks, int row, VectorBuilder out);
    }

    private static Expression marked(CallSite call, DataType element, Marked each) {
        return call.byRow()
                .failing()
                .arrays(
                        element,
                        in -> {
                            int[] _ =
                                    Lists.sharedOffsets(List.of(in.list(0), in.list(1)), in.rows());
                            long[] marks =
                                    Vectors.trueRows(
                                            Lists.elements(in.list(1), in.scratch()), in.scratch());
                            return (row, out) -> each.append(in, marks, row, out);
                        });
    }

    /// @param ahead how far after a piece's last element the mark that ends it lies
    private static Expression split(CallSite call, int ahead) {
        return marked(
                call,
                call.type(0),
                (in, marks, row, out) -> {
                    int end = in.offset(0, row + 1);
                    for (int i = in.offset(0, row); i < end; i++) {
                        out.child(0).appendRow(in.list(0).elements(), i);
                        if (i + 1 == end || Bits.get(marks, i + ahead)) {
                            out.endRow();
                        }
                    }
                });
    }
}
