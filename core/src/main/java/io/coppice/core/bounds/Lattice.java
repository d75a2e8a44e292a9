package io.coppice.core.bounds;

import static java.util.Objects.requireNonNull;

import io.coppice.core.sort.RowOrder;
import io.coppice.core.text.DocumentPath;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.VectorBuilder;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/// Joins and meets of bounds of one type, whose ranges are spelled out rather than [Range#ANY].
public final class Lattice {
    private static final int MOST_JOINED_VALUES = 64;

    private Lattice() {}

    /// Bounds for a value that may come from either.
    public static Bounds union(DataType type, Bounds a, Bounds b) {
        boolean mayBeNull = a.mayBeNull() || b.mayBeNull();
        if (a.range() instanceof Range.None || b.range() instanceof Range.None) {
            Bounds other = a.range() instanceof Range.None ? b : a;
            return new Bounds(mayBeNull, other.range(), other.values(), other.probe());
        }
        Vector first = a.values();
        Vector second = b.values();
        Vector values = null;
        if (first != null && second != null && first.size() + second.size() <= MOST_JOINED_VALUES) {
            VectorBuilder both = new VectorBuilder(type, first.size() + second.size());
            both.append(first, Scratch.HEAP);
            both.append(second, Scratch.HEAP);
            values = both.build();
        }
        return new Bounds(mayBeNull, combine(type, a.range(), b.range(), true), values, null);
    }

    /// Bounds for a value of which both hold.
    public static Bounds intersection(DataType type, Bounds a, Bounds b) {
        boolean mayBeNull = a.mayBeNull() && b.mayBeNull();
        Range range = combine(type, a.range(), b.range(), false);
        if (range instanceof Range.None) {
            return Bounds.of(range, mayBeNull);
        }
        Vector first = a.values();
        Vector second = b.values();
        Vector values =
                first == null || (second != null && second.size() < first.size()) ? second : first;
        return new Bounds(mayBeNull, range, values, both(a.probe(), b.probe()));
    }

    /// A probe that says yes only where both do.
    public static @Nullable Probe both(@Nullable Probe a, @Nullable Probe b) {
        return a == null ? b : b == null ? a : new BothProbes(a, b);
    }

    private record BothProbes(Probe first, Probe second) implements Probe {
        @Override
        public @Nullable PathBounds at(DocumentPath path) {
            PathBounds known = first.at(path);
            return known != null ? known : second.at(path);
        }

        @Override
        public boolean mayEqual(Vector values, int row) {
            return first.mayEqual(values, row) && second.mayEqual(values, row);
        }

        @Override
        public boolean mayContain(byte[] text, boolean startsToken, boolean endsToken) {
            return first.mayContain(text, startsToken, endsToken)
                    && second.mayContain(text, startsToken, endsToken);
        }

        @Override
        public @Nullable Probe lowered() {
            return both(first.lowered(), second.lowered());
        }
    }

    /// Takes the outer ends of two ranges if `outer`, else the inner ones.
    private static Range combine(DataType type, Range a, Range b, boolean outer) {
        if (a instanceof Range.None || b instanceof Range.None) {
            return Range.NONE;
        }
        if (a instanceof Range.Longs x && b instanceof Range.Longs y) {
            long min = (RowOrder.compare(type, x.min(), y.min()) < 0) == outer ? x.min() : y.min();
            long max = (RowOrder.compare(type, x.max(), y.max()) > 0) == outer ? x.max() : y.max();
            return RowOrder.compare(type, min, max) > 0 ? Range.NONE : new Range.Longs(min, max);
        }
        if (a instanceof Range.Doubles x && b instanceof Range.Doubles y) {
            double min = outer ? Math.min(x.min(), y.min()) : Math.max(x.min(), y.min());
            double max = outer ? Math.max(x.max(), y.max()) : Math.min(x.max(), y.max());
            boolean nan = outer ? x.mayBeNaN() || y.mayBeNaN() : x.mayBeNaN() && y.mayBeNaN();
            return Double.compare(min, max) <= 0
                    ? new Range.Doubles(min, max, nan)
                    : nan ? Ranges.ONLY_NAN : Range.NONE;
        }
        if (a instanceof Range.Bytes x && b instanceof Range.Bytes y) {
            return combineText(x, y, outer);
        }
        if (a instanceof Range.Wides x && b instanceof Range.Wides y) {
            Vector first = requireNonNull(Ranges.ends(x));
            Vector second = requireNonNull(Ranges.ends(y));
            Range.Wides lower = (RowOrder.compare(type, first, 0, second, 0) < 0) == outer ? x : y;
            Range.Wides upper = (RowOrder.compare(type, first, 1, second, 1) > 0) == outer ? x : y;
            return new Range.Wides(
                    lower.minHigh(), lower.minLow(), upper.maxHigh(), upper.maxLow());
        }
        if (outer && a instanceof Range.Lists x && b instanceof Range.Lists y) {
            return new Range.Lists(
                    Math.min(x.minLength(), y.minLength()),
                    Math.max(x.maxLength(), y.maxLength()),
                    x.elements() == null || y.elements() == null
                            ? null
                            : union(type.element(), x.elements(), y.elements()));
        }
        if (outer && a instanceof Range.Tuples x && b instanceof Range.Tuples y) {
            return new Range.Tuples(
                    IntStream.range(0, x.fields().size())
                            .mapToObj(i ->
                                    union(
                                            type.elements().get(i),
                                            x.fields().get(i),
                                            y.fields().get(i)))
                            .toList());
        }
        return outer ? Ranges.all(type) : a;
    }

    private static Range combineText(Range.Bytes x, Range.Bytes y, boolean outer) {
        byte[] min = (Arrays.compareUnsigned(x.min(), y.min()) < 0) == outer ? x.min() : y.min();
        boolean firstEndsLater =
                x.max() == null
                        || (y.max() != null && Arrays.compareUnsigned(x.max(), y.max()) > 0);
        byte[] max = firstEndsLater == outer ? x.max() : y.max();
        if (max != null && Arrays.compareUnsigned(min, max) > 0) {
            return Range.NONE;
        }
        return new Range.Bytes(
                min,
                max,
                (x.minLength() < y.minLength()) == outer ? x.minLength() : y.minLength(),
                (x.maxLength() > y.maxLength()) == outer ? x.maxLength() : y.maxLength());
    }
}
