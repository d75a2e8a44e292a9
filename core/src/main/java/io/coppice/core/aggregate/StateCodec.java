package io.coppice.core.aggregate;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.text.Words;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.DoubleVector;
import io.coppice.core.vector.ListVector;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.TupleVector;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.VectorBuilder;
import io.coppice.core.vector.WideVector;
import java.util.Arrays;
import java.util.List;

/// Aggregate states as the bytes that tables store. No bytes at all are the empty state.
///
/// ```text
/// state  = version (one byte, 1 or 2), then one value for each of the accumulator's state types
/// value  = for a nullable type, a byte that is 0 for NULL and 1 ahead of the rest; then by lane:
///   long   zigzag varint          wide   two zigzag varints, high first
///   double 8 bytes, little-endian bytes  length (zigzag varint), then the bytes
///   tuple  its fields             list   length (zigzag varint), then the elements
/// ```
///
/// The versions differ only in a sum of signed integers, which is a long in 1 and wide in 2. A
/// state has version 2 only where its sum needs that.
final class StateCodec {
    private static final int VERSION = 1;
    private static final int WITH_WIDE_SUM = 2;

    private byte[] bytes;
    private int position;
    private int end;

    private StateCodec(byte[] bytes) {
        this.bytes = bytes;
    }

    static CoppiceException malformed(String cause) {
        return new CoppiceException(
                ErrorCode.INCORRECT_DATA,
                "The bytes are not a state of this aggregate function: "
                        + cause
                        + ". States come from the function's -State form in Coppice; those of other databases cannot be read");
    }

    /// One string for each row of the columns.
    static BytesVector encode(
            List<DataType> types, List<Vector> columns, int rows, Scratch scratch) {
        Vector[] flat = columns.stream().map(column -> column.flat(scratch)).toArray(Vector[]::new);
        StateCodec out = new StateCodec(new byte[64]);
        int[] offsets = scratch.ints(rows + 1);
        offsets[0] = 0;
        int sum = types.indexOf(SignedSums.STATE);
        for (int row = 0; row < rows; row++) {
            out.reserve(32);
            boolean wide =
                    sum >= 0
                            && flat[sum] instanceof WideVector sums
                            && sums.high()[row] != sums.low()[row] >> 63;
            out.bytes[out.position++] = (byte) (wide ? WITH_WIDE_SUM : VERSION);
            for (int i = 0; i < flat.length; i++) {
                if (i == sum && !wide) {
                    out.writeNumber(((WideVector) flat[i]).low()[row]);
                } else {
                    out.write(types.get(i), flat[i], row);
                }
            }
            offsets[row + 1] = out.position;
        }
        return new BytesVector(out.bytes, offsets, rows);
    }

    /// Adds state `i` to group `groups[i]`.
    static void addTo(Accumulator target, int[] groups, Vector encoded, int rows, Scratch scratch) {
        BytesVector states = encoded.asBytes(scratch);
        List<VectorBuilder> columns =
                target.stateTypes().stream()
                        .map(type -> new VectorBuilder(type, rows, scratch))
                        .toList();
        StateCodec in = new StateCodec(states.bytes());
        int[] filled = scratch.ints(rows);
        int sum = target.stateTypes().indexOf(SignedSums.STATE);
        int count = 0;
        for (int row = 0; row < rows; row++) {
            if (states.length(row) > 0) {
                in.readState(states.offsets()[row], states.offsets()[row + 1], columns, sum);
                filled[count++] = groups[row];
            }
        }
        if (count > 0) {
            target.addStates(
                    filled, columns.stream().map(VectorBuilder::build).toList(), count, scratch);
        }
    }

    private void write(DataType type, Vector vector, int row) {
        reserve(32);
        if (type.nullable()) {
            bytes[position++] = (byte) (vector.isNull(row) ? 0 : 1);
            if (vector.isNull(row)) {
                return;
            }
        }
        switch (vector) {
            case LongVector longs -> writeNumber(longs.values()[row]);
            case DoubleVector doubles -> {
                Words.putLong(bytes, position, Double.doubleToLongBits(doubles.values()[row]));
                position += Long.BYTES;
            }
            case WideVector wide -> {
                writeNumber(wide.high()[row]);
                writeNumber(wide.low()[row]);
            }
            case BytesVector strings -> {
                writeNumber(strings.length(row));
                reserve(strings.length(row));
                System.arraycopy(
                        strings.bytes(),
                        strings.offsets()[row],
                        bytes,
                        position,
                        strings.length(row));
                position += strings.length(row);
            }
            case ListVector list -> {
                writeNumber(list.length(row));
                for (int i = list.offsets()[row]; i < list.offsets()[row + 1]; i++) {
                    write(type.element(), list.elements(), i);
                }
            }
            case TupleVector tuple -> {
                for (int i = 0; i < tuple.fields().size(); i++) {
                    write(type.elements().get(i), tuple.fields().get(i), row);
                }
            }
            default -> throw new IllegalArgumentException("not flat");
        }
    }

    private void writeNumber(long value) {
        long rest = value << 1 ^ value >> 63;
        for (; rest >>> 7 != 0; rest >>>= 7) {
            bytes[position++] = (byte) (rest | 0x80);
        }
        bytes[position++] = (byte) rest;
    }

    private void reserve(int more) {
        if (more > bytes.length - position) {
            int needed = BytesVector.checkedLength((long) position + more);
            bytes = Arrays.copyOf(bytes, States.capacity(bytes.length, needed));
        }
    }

    /// @param sum the place of a signed sum among the columns, or -1
    private void readState(int from, int to, List<VectorBuilder> columns, int sum) {
        position = from;
        end = to;
        int version = bytes[take(1)] & 0xFF;
        if (version != VERSION && (version != WITH_WIDE_SUM || sum < 0)) {
            throw malformed(
                    "their format version is "
                            + version
                            + ", and this release reads "
                            + VERSION
                            + (sum < 0 ? "" : " and " + WITH_WIDE_SUM));
        }
        for (int i = 0; i < columns.size(); i++) {
            if (i == sum && version == VERSION) {
                long value = readNumber();
                columns.get(i).appendWide(value >> 63, value);
            } else {
                read(columns.get(i));
            }
        }
        if (position != end) {
            throw malformed("they go on past the state's end");
        }
    }

    private void read(VectorBuilder out) {
        DataType type = out.type();
        if (type.nullable() && bytes[take(1)] == 0) {
            out.appendNull();
            return;
        }
        switch (type.lane()) {
            case LONG -> out.appendLong(checked(type, readNumber()));
            case DOUBLE ->
                    out.appendDouble(
                            Double.longBitsToDouble(Words.getLong(bytes, take(Long.BYTES))));
            case WIDE -> out.appendWide(readNumber(), readNumber());
            case BYTES -> {
                int length = readLength();
                out.appendBytes(bytes, take(length), length);
            }
            case LIST -> {
                for (int left = readLength(); left > 0; left--) {
                    read(out.child(0));
                }
                out.endRow();
            }
            case TUPLE -> {
                for (int i = 0; i < type.elements().size(); i++) {
                    read(out.child(i));
                }
                out.endRow();
            }
        }
    }

    private static long checked(DataType type, long value) {
        boolean narrow = type.isEnum() || (type.isInteger() && type.bits() < Long.SIZE);
        if (narrow && (value < type.minValue() || value > type.maxValue())) {
            throw malformed(value + " is not a value of " + type);
        }
        return value;
    }

    private long readNumber() {
        long zigzag = 0;
        for (int shift = 0; shift < Long.SIZE; shift += 7) {
            byte next = bytes[take(1)];
            zigzag |= (next & 0x7FL) << shift;
            if (next >= 0) {
                return zigzag >>> 1 ^ -(zigzag & 1);
            }
        }
        throw malformed("a number in them has no end");
    }

    private int readLength() {
        long length = readNumber();
        if (length < 0 || length > end - position) {
            throw malformed("they end too early");
        }
        return (int) length;
    }

    /// Passes some bytes, and tells where they start.
    private int take(int length) {
        if (length > end - position) {
            throw malformed("they end too early");
        }
        position += length;
        return position - length;
    }
}
