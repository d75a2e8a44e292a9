package io.coppice.core.vector;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.text.Words;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Lane;
import io.coppice.core.type.ValueSink;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// Grows a flat vector of one type, a value or a vector at a time.
///
/// For an array, append its elements to `child(0)` and then call [#endRow()]; for a tuple, one
/// value to each child.
public final class VectorBuilder implements ValueSink {
    private static final long[] NO_LONGS = {};
    private static final double[] NO_DOUBLES = {};
    private static final byte[] NO_BYTES = {};

    private final DataType type;
    private final Lane lane;
    private final Scratch scratch;
    private final List<VectorBuilder> children = new ArrayList<>(0);
    private long[] longs = NO_LONGS;
    private long[] highs = NO_LONGS;
    private double[] doubles = NO_DOUBLES;
    private byte[] bytes = NO_BYTES;
    private int[] offsets = {0};
    private byte @Nullable [] zero;
    // Set bits mark NULLs, so that appending a value need not touch this.
    private long[] nulls = NO_LONGS;
    private boolean anyNull;
    private int size;
    private int capacity;

    public VectorBuilder(DataType type, int expectedRows) {
        this(type, expectedRows, Scratch.HEAP);
    }

    public VectorBuilder(DataType type, int expectedRows, Scratch scratch) {
        this.type = type;
        this.lane = type.lane();
        this.scratch = scratch;
        for (DataType element : type.elements()) {
            children.add(new VectorBuilder(element, expectedRows, scratch));
        }
        resize(expectedRows);
    }

    public DataType type() {
        return type;
    }

    public int size() {
        return size;
    }

    public VectorBuilder child(int index) {
        return children.get(index);
    }

    @Override
    public void appendLong(long value) {
        reserve(1);
        longs[size++] = value;
    }

    @Override
    public void appendDouble(double value) {
        reserve(1);
        doubles[size++] = value;
    }

    @Override
    public void appendWide(long high, long low) {
        reserve(1);
        highs[size] = high;
        longs[size++] = low;
    }

    @Override
    public void appendBytes(byte[] source, int from, int length) {
        reserve(1);
        int end = offsets[size];
        reserveBytes(length);
        Words.copy(source, from, bytes, end, length);
        offsets[++size] = end + length;
    }

    public void appendString(String value) {
        byte[] encoded = value.getBytes(UTF_8);
        appendBytes(encoded, 0, encoded.length);
    }

    /// Closes an array or a tuple whose values were appended to the children.
    public void endRow() {
        reserve(1);
        size++;
        if (lane == Lane.LIST) {
            offsets[size] = child(0).size;
        }
    }

    public void appendNull() {
        appendZero();
        markNull(size - 1);
    }

    /// Appends NULL if the type has it, else zero, an empty value, JSON's `null` or an enum's first
    /// label.
    public void appendDefault() {
        if (type.nullable()) {
            appendNull();
        } else {
            appendZero();
        }
    }

    /// Appends the default of the type without `Nullable`.
    public void appendZero() {
        switch (lane) {
            case LONG -> appendLong(type.isEnum() ? type.minValue() : 0);
            case DOUBLE -> appendDouble(0);
            case WIDE -> appendWide(0, 0);
            case BYTES -> {
                zero = zero == null ? type.base().zeroBytes() : zero;
                appendBytes(zero, 0, zero.length);
            }
            case LIST -> endRow();
            case TUPLE -> {
                children.forEach(VectorBuilder::appendDefault);
                endRow();
            }
        }
    }

    /// Appends one row of a vector in any form.
    public void appendRow(Vector vector, int row) {
        if (vector.isNull(row)) {
            appendNull();
            return;
        }
        switch (vector) {
            case LongVector source -> appendLong(source.values()[row]);
            case BytesVector source ->
                    appendBytes(source.bytes(), source.offsets()[row], source.length(row));
            case ConstantVector constant -> appendRow(constant.value(), 0);
            case DictionaryVector coded -> appendRow(coded.dictionary(), coded.codes()[row]);
            case BitVector truths -> appendLong(Bits.get(truths.bits(), row) ? 1 : 0);
            default -> appendFlat(vector, row, 1);
        }
    }

    /// Appends all rows of a vector in any form. `temporary` serves to flatten it.
    public void append(Vector vector, Scratch temporary) {
        appendFlat(vector.flat(temporary), 0, vector.size);
    }

    /// Appends `count` rows of a flat vector.
    public void appendFlat(Vector vector, int from, int count) {
        reserve(count);
        switch (vector) {
            case LongVector source -> System.arraycopy(source.values(), from, longs, size, count);
            case DoubleVector source ->
                    System.arraycopy(source.values(), from, doubles, size, count);
            case WideVector source -> {
                System.arraycopy(source.high(), from, highs, size, count);
                System.arraycopy(source.low(), from, longs, size, count);
            }
            case BytesVector source -> {
                int start = source.offsets()[from];
                int length = source.offsets()[from + count] - start;
                reserveBytes(length);
                System.arraycopy(source.bytes(), start, bytes, offsets[size], length);
                appendOffsets(source.offsets(), from, count);
            }
            case ListVector source -> {
                int start = source.offsets()[from];
                child(0).appendFlat(
                                source.elements(), start, source.offsets()[from + count] - start);
                appendOffsets(source.offsets(), from, count);
            }
            case TupleVector source -> {
                for (int i = 0; i < children.size(); i++) {
                    child(i).appendFlat(source.fields().get(i), from, count);
                }
            }
            case ConstantVector _, DictionaryVector _, BitVector _ ->
                    throw new IllegalArgumentException("not flat");
        }
        long[] validity = vector.validity;
        for (int i = 0; validity != null && i < count; i++) {
            if (!Bits.get(validity, from + i)) {
                markNull(size + i);
            }
        }
        size += count;
    }

    private void appendOffsets(int[] source, int from, int count) {
        int shift = offsets[size] - source[from];
        for (int i = 1; i <= count; i++) {
            offsets[size + i] = source[from + i] + shift;
        }
    }

    /// The rows so far. The vector shares this builder's arrays: appending leaves it intact, and
    /// [#truncate] does not.
    public Vector build() {
        long[] validity = null;
        if (anyNull) {
            growNulls(size);
            validity = Bits.not(nulls, size, scratch);
        }
        return switch (lane) {
            case LONG -> new LongVector(longs, size, validity);
            case DOUBLE -> new DoubleVector(doubles, size, validity);
            case WIDE -> new WideVector(highs, longs, size, validity);
            case BYTES -> new BytesVector(bytes, offsets, size, validity);
            case LIST -> new ListVector(child(0).build(), offsets, size, validity);
            case TUPLE ->
                    new TupleVector(
                            children.stream().map(VectorBuilder::build).toList(), size, validity);
        };
    }

    /// Forgets all but the first `rows` rows, and any elements appended for an unfinished one.
    public void truncate(int rows) {
        size = rows;
        if (Bits.words(rows) <= nulls.length) {
            Bits.trim(nulls, rows);
            Arrays.fill(nulls, Bits.words(rows), nulls.length, 0);
        }
        anyNull &= rows > 0;
        children.forEach(child -> child.truncate(lane == Lane.LIST ? offsets[rows] : rows));
    }

    /// The memory that this holds, spare room included.
    public long byteSize() {
        long total =
                8L * (longs.length + highs.length + doubles.length)
                        + 4L * offsets.length
                        + bytes.length;
        for (VectorBuilder child : children) {
            total += child.byteSize();
        }
        return total;
    }

    /// Makes room for `length` more bytes of strings.
    public void reserveBytes(long length) {
        int end = offsets[size];
        if (length > bytes.length - end) {
            int needed = BytesVector.checkedLength(end + length);
            byte[] grown =
                    scratch.bytes(
                            Math.clamp(
                                    Math.max(2L * bytes.length, needed + 16L),
                                    needed,
                                    BytesVector.MAX_BYTES));
            System.arraycopy(bytes, 0, grown, 0, end);
            bytes = grown;
        }
    }

    private void markNull(int row) {
        growNulls(row + 1);
        Bits.set(nulls, row);
        anyNull = true;
    }

    private void growNulls(int rows) {
        if (Bits.words(rows) > nulls.length) {
            nulls = Arrays.copyOf(nulls, Bits.words(Math.max(rows, capacity)));
        }
    }

    private void reserve(int rows) {
        if (rows > capacity - size) {
            if ((long) size + rows > BytesVector.MAX_BYTES) {
                throw new CoppiceException(
                        ErrorCode.TOO_LARGE_ARRAY_SIZE,
                        "One column in memory is limited to 2^31 values");
            }
            resize(Math.clamp(2L * capacity, size + rows, BytesVector.MAX_BYTES));
        }
    }

    private void resize(int rows) {
        switch (lane) {
            case LONG -> longs = moved(longs, scratch.longs(rows), size);
            case DOUBLE -> doubles = moved(doubles, scratch.doubles(rows), size);
            case WIDE -> {
                longs = moved(longs, scratch.longs(rows), size);
                highs = moved(highs, scratch.longs(rows), size);
            }
            case BYTES, LIST -> offsets = moved(offsets, scratch.ints(rows + 1), size + 1);
            case TUPLE -> {}
        }
        capacity = rows;
    }

    private static <A> A moved(A from, A to, int length) {
        System.arraycopy(from, 0, to, 0, length);
        return to;
    }
}
