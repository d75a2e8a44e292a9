package io.coppice.postgres.type;

import io.coppice.core.text.TextBuffer;
import io.coppice.core.type.DataType;
import io.coppice.core.type.ValueSink;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.VectorBuilder;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/// How ranges and multiranges are held. Either is a rising list of [Cut]s, two for each stretch of
/// values, and so an empty one has none.
///
/// A cut is the byte 1 below all values or 3 above them, or else 2, a value's key, and 0 for just
/// below that value or 1 for just above it. A key is that of [NumericBytes], or eight bytes of a
/// long with its sign flipped. After the cuts of numerics come a 0 and their scales. Those aside,
/// the bytes order as PostgreSQL orders ranges. This is a stored format.
public final class RangeBytes {
    private static final byte AT_VALUE = 2;
    private static final VarHandle LONGS =
            MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

    /// A place between values. `[1,5)` runs from below 1 to below 5, and `(1,5]` from above 1 to
    /// above 5, so that every question about ranges is one about the order of cuts.
    ///
    /// @param place its bytes
    /// @param scale those of a numeric's scale, or none
    @SuppressWarnings("ArrayRecordComponent") // Never changed, and never compared through equals.
    public record Cut(byte[] place, byte[] scale) implements Comparable<Cut> {
        public static final Cut LOWEST = new Cut(new byte[] {1}, new byte[0]);
        public static final Cut HIGHEST = new Cut(new byte[] {3}, new byte[0]);

        public static Cut at(long value, boolean above) {
            return new Cut(
                    ByteBuffer.allocate(10)
                            .put(AT_VALUE)
                            .putLong(value ^ Long.MIN_VALUE)
                            .put((byte) (above ? 1 : 0))
                            .array(),
                    new byte[0]);
        }

        /// Beside the value at a row of a flat vector of longs or of [NumericType].
        public static Cut at(Vector values, int row, boolean above) {
            if (values instanceof LongVector longs) {
                return at(longs.values()[row], above);
            }
            byte[] number = ((BytesVector) values).get(row);
            int key = Math.max(0, number.length - NumericBytes.SCALE_BYTES);
            return new Cut(
                    ByteBuffer.allocate(key + 2)
                            .put(AT_VALUE)
                            .put(number, 0, key)
                            .put((byte) (above ? 1 : 0))
                            .array(),
                    Arrays.copyOfRange(number, key, number.length));
        }

        public boolean hasValue() {
            return place[0] == AT_VALUE;
        }

        public boolean isAbove() {
            return hasValue() && place[place.length - 1] == 1;
        }

        public long longValue() {
            return ByteBuffer.wrap(place).getLong(1) ^ Long.MIN_VALUE;
        }

        public void appendValue(ValueSink out) {
            if (scale.length == 0) {
                out.appendLong(longValue());
            } else {
                byte[] number =
                        ByteBuffer.allocate(place.length - 2 + scale.length)
                                .put(place, 1, place.length - 2)
                                .put(scale)
                                .array();
                out.appendBytes(number, 0, number.length);
            }
        }

        /// Its value, as a vector of one row.
        public Vector value(DataType type) {
            VectorBuilder value = new VectorBuilder(type, 1);
            appendValue(value);
            return value.build();
        }

        @Override
        public int compareTo(Cut other) {
            return Arrays.compareUnsigned(place, other.place);
        }
    }

    private RangeBytes() {}

    /// Where the cut that starts at a place ends.
    public static int endOfCut(boolean numeric, byte[] bytes, int at, int to) {
        return bytes[at] != AT_VALUE
                ? at + 1
                : at
                        + 2
                        + (numeric
                                ? NumericBytes.keyLength(Arrays.copyOfRange(bytes, at + 1, to))
                                : Long.BYTES);
    }

    /// Where the last cut ends.
    public static int endOfCuts(boolean numeric, byte[] bytes, int from, int to) {
        int at = numeric ? from : to;
        while (at < to && bytes[at] != 0) {
            at = endOfCut(true, bytes, at, to);
        }
        return at;
    }

    public static List<Cut> decode(boolean numeric, byte[] bytes, int from, int to) {
        List<Cut> cuts = new ArrayList<>();
        int end = endOfCuts(numeric, bytes, from, to);
        for (int at = from, scales = end + 1; at < end; ) {
            int next = endOfCut(numeric, bytes, at, to);
            boolean scaled = numeric && bytes[at] == AT_VALUE;
            cuts.add(
                    new Cut(
                            Arrays.copyOfRange(bytes, at, next),
                            scaled
                                    ? Arrays.copyOfRange(
                                            bytes, scales, scales + NumericBytes.SCALE_BYTES)
                                    : new byte[0]));
            scales += scaled ? NumericBytes.SCALE_BYTES : 0;
            at = next;
        }
        return cuts;
    }

    public static void append(List<Cut> cuts, ValueSink out) {
        TextBuffer bytes = new TextBuffer(32);
        cuts.forEach(cut -> bytes.append(cut.place));
        if (cuts.stream().anyMatch(cut -> cut.scale.length > 0)) {
            bytes.append((byte) 0);
            cuts.forEach(cut -> bytes.append(cut.scale));
        }
        out.appendBytes(bytes.bytes(), 0, bytes.size());
    }

    /// Whether stretches of longs hold a value: it then lies above an odd number of their cuts.
    public static boolean holds(byte[] bytes, int from, int to, long value) {
        boolean inside = false;
        for (int at = from; at < to; at = endOfCut(false, bytes, at, to)) {
            long bound =
                    bytes[at] == AT_VALUE ? (long) LONGS.get(bytes, at + 1) ^ Long.MIN_VALUE : 0;
            inside ^=
                    bytes[at] == AT_VALUE
                            ? bound < value || (bound == value && bytes[at + 1 + Long.BYTES] == 0)
                            : bytes[at] < AT_VALUE;
        }
        return inside;
    }

    /// The values of any stretches, which may overlap and come in any order.
    public static List<Cut> union(List<Cut> stretches) {
        List<Cut> merged = new ArrayList<>();
        IntStream.range(0, stretches.size() / 2)
                .mapToObj(i -> stretches.subList(2 * i, 2 * i + 2))
                .sorted(
                        Comparator.<List<Cut>, Cut>comparing(List::getFirst)
                                .thenComparing(List::getLast))
                .forEachOrdered(next -> {
                    if (merged.isEmpty() || merged.getLast().compareTo(next.getFirst()) < 0) {
                        merged.addAll(next);
                        return;
                    }
                    // Of two bounds that differ only in their scale, the later one stays.
                    if (merged.get(merged.size() - 2).compareTo(next.getFirst()) == 0) {
                        merged.set(merged.size() - 2, next.getFirst());
                    }
                    if (merged.getLast().compareTo(next.getLast()) <= 0) {
                        merged.set(merged.size() - 1, next.getLast());
                    }
                });
        return merged;
    }
}
