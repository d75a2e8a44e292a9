package io.coppice.core.function.collection;

import static io.coppice.core.function.declaration.Parameter.ANY;
import static io.coppice.core.function.declaration.Parameter.ARRAY;
import static io.coppice.core.function.declaration.Parameter.INTEGER;
import static io.coppice.core.function.declaration.Parameter.TEXT;
import static io.coppice.core.function.declaration.RuleName.FEW_VALUES;
import static io.coppice.core.function.declaration.RuleName.INTERVAL_ARITHMETIC;
import static io.coppice.core.function.declaration.RuleName.RANGE_TEST;
import static io.coppice.core.function.declaration.ScalarFunction.function;
import static java.util.Objects.requireNonNull;

import io.coppice.core.bounds.Bounds;
import io.coppice.core.bounds.Range;
import io.coppice.core.bounds.Ranges;
import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.declaration.CallSite;
import io.coppice.core.function.declaration.CommonTypes;
import io.coppice.core.function.declaration.Parameter;
import io.coppice.core.function.declaration.ScalarFunction;
import io.coppice.core.function.kernel.RowKernels;
import io.coppice.core.sort.RowOrder;
import io.coppice.core.text.Words;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.core.value.ValueWriter;
import io.coppice.core.vector.BitVector;
import io.coppice.core.vector.Bits;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.ConstantVector;
import io.coppice.core.vector.DictionaryVector;
import io.coppice.core.vector.DoubleVector;
import io.coppice.core.vector.ListVector;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.VectorBuilder;
import io.coppice.core.vector.Vectors;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// Arrays. Positions start at 1, and negative ones count from the end.
public final class ArrayFunctions {
    private static final long MOST_RANGE_ELEMENTS = 10_000_000;

    private ArrayFunctions() {}

    public static List<ScalarFunction> all() {
        return List.of(
                function("array")
                        .is("An array of the arguments: `[a, b]`.")
                        .takes(ANY.repeated())
                        .seeingNulls()
                        .binds(INTERVAL_ARITHMETIC, ArrayFunctions::array),
                function("arrayElement")
                        .is(
                                "The element at a position or under a key, or the type's default: `a[1]`, `m['key']`.")
                        .takes(ARRAY.or(Parameter.MAP), ANY.named("position or key"))
                        .binds(INTERVAL_ARITHMETIC, ArrayFunctions::element),
                function("has")
                        .is("Whether the array holds the value, which may be NULL.")
                        .takes(ARRAY, ANY)
                        .seeingNulls()
                        .binds(RANGE_TEST, call -> search(call, true)),
                function("indexOf")
                        .is("The value's first position in the array, or 0.")
                        .takes(ARRAY, ANY)
                        .seeingNulls()
                        .binds(RANGE_TEST, call -> search(call, false)),
                function("arrayConcat")
                        .is("The arrays, joined.")
                        .takes(ARRAY, ARRAY.repeated())
                        .binds(FEW_VALUES, ArrayFunctions::concat),
                function("arrayReverse")
                        .is("The elements backwards.")
                        .takes(ARRAY)
                        .binds(FEW_VALUES, ArrayFunctions::reverse),
                function("arrayStringConcat", "array_to_string")
                        .is("The text of the elements other than NULL, joined by a separator.")
                        .takes(ARRAY, TEXT.named("separator").constant().optional())
                        .binds(FEW_VALUES, ArrayFunctions::join),
                function("range")
                        .is("The integers from 0, or from a start, up to but without an end.")
                        .takes(INTEGER, INTEGER.optional())
                        .binds(FEW_VALUES, ArrayFunctions::range));
    }

    private static Expression array(CallSite call) {
        DataType element = CommonTypes.ofValues(call.arguments());
        DataType type = DataType.array(element);
        int count = call.coerced(element).count();
        return call.returns(type)
                .costs(5 * count)
                .computes((arguments, rows, scratch) -> {
                    if (count == 1 && arguments[0].validity() == null) {
                        return new ListVector(
                                arguments[0].flat(scratch),
                                Vectors.sequence(0, rows + 1, scratch),
                                rows,
                                null);
                    }
                    VectorBuilder lists = new VectorBuilder(type, rows, scratch);
                    for (int row = 0; row < rows; row++) {
                        for (Vector argument : arguments) {
                            lists.child(0).appendRow(argument, row);
                        }
                        lists.endRow();
                    }
                    return lists.build();
                })
                .bounds(_ -> Bounds.of(new Range.Lists(count, count), false));
    }

    /// The place of a position among `length` elements, or -1.
    private static int place(long position, int length, boolean unsigned) {
        long place = position > 0 || unsigned ? position - 1 : length + position;
        return place >= 0 && place < length ? (int) place : -1;
    }

    private static Expression element(CallSite call) {
        if (call.type(0).kind() == Kind.MAP) {
            return MapFunctions.element(call);
        }
        Expression byKey = MapValue.of(call);
        if (byKey != null) {
            return byKey;
        }
        if (!call.type(1).isInteger()) {
            throw call.illegalTypes();
        }
        DataType type = call.type(0).element().withLowCardinality(false);
        boolean unsigned = call.type(1).ordersUnsigned();
        Literal constant = call.constant(0);
        if (type.kind() == Kind.NOTHING) {
            return Literal.nullOf(type);
        }
        if (constant != null) {
            return constantElement(call, type, (ListVector) constant.value(), unsigned);
        }
        return call.returns(type)
                .costs(8)
                .computes((arguments, rows, scratch) -> {
                    ListVector lists = arguments[0].asList(scratch);
                    long[] positions = arguments[1].longs(scratch);
                    VectorBuilder picked = new VectorBuilder(type, rows, scratch);
                    for (int row = 0; row < rows; row++) {
                        int place = place(positions[row], lists.length(row), unsigned);
                        if (place < 0) {
                            picked.appendDefault();
                        } else {
                            picked.appendRow(lists.elements(), lists.offsets()[row] + place);
                        }
                    }
                    return picked.build();
                })
                .bounds(arguments -> ElementBounds.at(type, arguments[0], arguments[1]));
    }

    /// The array, with the default after it, is the result's dictionary.
    private static Expression constantElement(
            CallSite call, DataType type, ListVector array, boolean unsigned) {
        int length = array.length(0);
        VectorBuilder builder = new VectorBuilder(type, length + 1);
        builder.appendFlat(array.elements(), 0, length);
        builder.appendDefault();
        Vector entries = builder.build();
        Bounds any = Ranges.exactly(type, entries);
        return call.returns(type)
                .computes((arguments, rows, scratch) -> {
                    long[] positions = arguments[1].longs(scratch);
                    int[] codes = scratch.ints(rows);
                    for (int row = 0; row < rows; row++) {
                        int place = place(positions[row], length, unsigned);
                        codes[row] = place < 0 ? length : place;
                    }
                    return DictionaryVector.of(entries, true, codes, rows, null, scratch);
                })
                .bounds(_ -> any);
    }

    private static Expression search(CallSite call, boolean onlyWhether) {
        DataType stored = call.type(0).element();
        if (onlyWhether && call.constant(0) != null && !stored.nullable()) {
            return call.call(
                    "ifNull",
                    call.call("in", call.argument(1), call.argument(0)),
                    Literal.of(false));
        }
        Literal constant = call.constant(1);
        if (constant != null
                && stored.kind() != Kind.NOTHING
                && call.cast(constant, stored) instanceof Literal converted
                && Literal.of(true).equals(call.call("isNotDistinctFrom", converted, constant))) {
            call.arguments().set(1, converted);
        }
        DataType type = CommonTypes.of(List.of(stored, call.argument(1).type()));
        call.coerced(0, DataType.array(type.withNullable(stored.nullable()))).coerced(1, type);
        boolean passesNull = call.argument(0).type().nullable() && !call.isFirstEdition();
        return call.returns(
                        (onlyWhether ? DataType.TRUTH : DataType.UINT64).withNullable(passesNull))
                .costs(20)
                .computes((arguments, rows, scratch) -> {
                    ListVector lists = arguments[0].asList(scratch);
                    long[] equal =
                            arguments[1] instanceof ConstantVector one && lists.validity() == null
                                    ? equalTo(lists, one.value(), scratch)
                                    : null;
                    if (equal != null) {
                        return onlyWhether
                                ? Lists.anySet(equal, lists.offsets(), rows, scratch)
                                : Lists.firstSet(equal, lists.offsets(), rows, scratch);
                    }
                    Vector wanted =
                            arguments[1] instanceof ConstantVector same
                                    ? same.value()
                                    : arguments[1];
                    int mask = arguments[1] instanceof ConstantVector ? 0 : -1;
                    return RowKernels.longs(
                                    rows,
                                    scratch,
                                    row -> {
                                        for (int i = 0;
                                                i < lists.length(row) && !lists.isNull(row);
                                                i++) {
                                            if (same(
                                                    type,
                                                    lists.elements(),
                                                    lists.offsets()[row] + i,
                                                    wanted,
                                                    row & mask)) {
                                                return onlyWhether ? 1 : i + 1;
                                            }
                                        }
                                        return 0;
                                    })
                            .withValidity(passesNull ? lists.validity() : null, scratch);
                })
                .bounds(arguments -> {
                    int most =
                            arguments[0].range() instanceof Range.Lists lists
                                    ? lists.maxLength()
                                    : 0;
                    boolean absent = !ElementBounds.mayHold(type, arguments[0], arguments[1]);
                    return Bounds.of(
                            new Range.Longs(0, absent ? 0 : onlyWhether ? Math.min(1, most) : most),
                            passesNull && arguments[0].mayBeNull());
                });
    }

    /// The elements that equal one value, if it is a string or in the long lane.
    private static long @Nullable [] equalTo(ListVector lists, Vector value, Scratch scratch) {
        int count = lists.offsets()[lists.size()];
        BitVector equal;
        if (value.isNull(0)) {
            return null;
        } else if (lists.elements() instanceof LongVector longs
                && value instanceof LongVector one) {
            long[] values = longs.values();
            long wanted = one.values()[0];
            equal = RowKernels.bits(count, scratch, i -> RowKernels.below(values[i] ^ wanted, 1));
        } else if (lists.elements() instanceof BytesVector strings
                && value instanceof BytesVector one) {
            equal = equalStrings(strings, count, one.get(0), scratch);
        } else {
            return null;
        }
        return Bits.both(equal.bits(), lists.elements().validity(), count, scratch);
    }

    /// The length and the first eight bytes decide without a branch, but for a longer string that
    /// has them.
    private static BitVector equalStrings(
            BytesVector strings, int count, byte[] wanted, Scratch scratch) {
        byte[] bytes = strings.bytes();
        int[] offsets = strings.offsets();
        int length = wanted.length;
        int head = Math.min(length, Long.BYTES);
        long word = Words.getPartial(wanted, 0, head);
        return RowKernels.bits(
                count,
                scratch,
                i -> {
                    int at = offsets[i];
                    long difference =
                            ((offsets[i + 1] - at) ^ length)
                                    | (Words.getPartial(
                                                    bytes, at, Math.min(head, bytes.length - at))
                                            ^ word);
                    return length > head
                                    && difference == 0
                                    && !Arrays.equals(bytes, at, at + length, wanted, 0, length)
                            ? 0
                            : RowKernels.below(difference, 1);
                });
    }

    private static boolean same(DataType type, Vector a, int i, Vector b, int j) {
        if (a instanceof DoubleVector x
                && b instanceof DoubleVector y
                && !a.isNull(i)
                && !b.isNull(j)
                && x.values()[i] == y.values()[j]) {
            return true;
        }
        return RowOrder.compare(type, a, i, b, j) == 0;
    }

    private static Expression concat(CallSite call) {
        DataType type = CommonTypes.ofValues(call.arguments()).bare();
        return call.coerced(type)
                .returns(type)
                .costs(20)
                .computes((arguments, rows, scratch) -> {
                    List<ListVector> parts =
                            Stream.of(arguments).map(argument -> argument.asList(scratch)).toList();
                    VectorBuilder lists = new VectorBuilder(type, rows, scratch);
                    for (int row = 0; row < rows; row++) {
                        for (ListVector part : parts) {
                            lists.child(0)
                                    .appendFlat(
                                            part.elements(), part.offsets()[row], part.length(row));
                        }
                        lists.endRow();
                    }
                    return lists.build();
                })
                .unbounded();
    }

    private static Expression reverse(CallSite call) {
        return call.returns(call.type(0))
                .costs(20)
                .computes((arguments, rows, scratch) -> {
                    ListVector lists = arguments[0].asList(scratch);
                    int[] offsets = lists.offsets();
                    int[] order = Lists.owners(offsets, rows, scratch);
                    for (int i = 0; i < offsets[rows]; i++) {
                        order[i] = offsets[order[i]] + offsets[order[i] + 1] - 1 - i;
                    }
                    return new ListVector(
                            lists.elements().gather(order, offsets[rows], scratch),
                            offsets,
                            rows,
                            null);
                })
                .unbounded();
    }

    private static Expression join(CallSite call) {
        byte[] separator =
                call.count() > 1 ? requireNonNull(call.constant(1)).bytesValue() : new byte[0];
        ValueWriter writer =
                ValueWriter.of(call.type(0).element(), call.sessionZoneFor(call.type(0)));
        return call.returns(DataType.STRING)
                .costs(40)
                .computes((arguments, rows, scratch) -> {
                    ListVector lists = arguments[0].asList(scratch);
                    if (lists.elements() instanceof BytesVector strings
                            && strings.validity() == null) {
                        return joinStrings(strings, lists.offsets(), rows, separator, scratch);
                    }
                    return RowKernels.text(
                            rows,
                            lists.byteSize(),
                            scratch,
                            (row, out) -> {
                                boolean first = true;
                                for (int i = lists.offsets()[row];
                                        i < lists.offsets()[row + 1];
                                        i++) {
                                    if (!lists.elements().isNull(i)) {
                                        writer.write(
                                                lists.elements(),
                                                i,
                                                first ? out : out.append(separator));
                                        first = false;
                                    }
                                }
                            });
                })
                .unbounded();
    }

    private static BytesVector joinStrings(
            BytesVector strings, int[] offsets, int rows, byte[] separator, Scratch scratch) {
        int count = offsets[rows];
        int[] starts = strings.offsets();
        int[] ends = scratch.ints(rows + 1);
        if (separator.length == 0) {
            for (int row = 0; row <= rows; row++) {
                ends[row] = starts[offsets[row]];
            }
            return new BytesVector(strings.bytes(), ends, rows);
        }
        byte[] source = strings.bytes();
        byte[] padded = Arrays.copyOf(separator, separator.length + 2 * Long.BYTES);
        byte[] joined =
                scratch.bytes(
                        BytesVector.checkedLength(
                                starts[count] + (long) count * separator.length + 2 * Long.BYTES));
        ends[0] = 0;
        for (int row = 0, at = 0; row < rows; row++) {
            for (int i = offsets[row]; i < offsets[row + 1]; i++) {
                Words.copy(source, starts[i], joined, at, starts[i + 1] - starts[i]);
                at += starts[i + 1] - starts[i];
                Words.copy(padded, 0, joined, at, separator.length);
                at += separator.length;
            }
            at -= offsets[row] < offsets[row + 1] ? separator.length : 0;
            ends[row + 1] = at;
        }
        return new BytesVector(joined, ends, rows);
    }

    private static Expression range(CallSite call) {
        DataType element = CommonTypes.ofValues(call.arguments()).bare();
        if (!element.isInteger()) {
            throw call.illegalTypes();
        }
        DataType type = DataType.array(element);
        return call.returns(type)
                .costs(30)
                .mayThrow(true)
                .computes((arguments, rows, scratch) -> {
                    long[] starts =
                            arguments.length > 1 ? arguments[0].longs(scratch) : new long[rows];
                    long[] ends = arguments[arguments.length - 1].longs(scratch);
                    VectorBuilder lists = new VectorBuilder(type, rows, scratch);
                    for (int row = 0; row < rows; row++) {
                        long count =
                                RowOrder.compare(element, starts[row], ends[row]) < 0
                                        ? ends[row] - starts[row]
                                        : 0;
                        if (count < 0 || count > MOST_RANGE_ELEMENTS - lists.child(0).size()) {
                            throw new CoppiceException(
                                    ErrorCode.TOO_LARGE_ARRAY_SIZE,
                                    "Function range makes at most "
                                            + MOST_RANGE_ELEMENTS
                                            + " elements in a batch. Use numbers() for more");
                        }
                        for (long i = 0; i < count; i++) {
                            lists.child(0).appendLong(starts[row] + i);
                        }
                        lists.endRow();
                    }
                    return lists.build();
                })
                .unbounded();
    }
}
