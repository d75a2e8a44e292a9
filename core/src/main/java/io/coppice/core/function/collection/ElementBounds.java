package io.coppice.core.function.collection;

import io.coppice.core.bounds.Bounds;
import io.coppice.core.bounds.Lattice;
import io.coppice.core.bounds.Probe;
import io.coppice.core.bounds.Range;
import io.coppice.core.bounds.Ranges;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.core.type.Lane;
import io.coppice.core.vector.DoubleVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.Vectors;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/// What the bounds of arrays tell about their elements.
final class ElementBounds {
    private static final int MOST_SOUGHT_VALUES = 256;

    private ElementBounds() {}

    /// The bounds of all elements, if they are known.
    static @Nullable Bounds of(Bounds arrays) {
        return arrays.range() instanceof Range.Lists lists ? lists.elements() : null;
    }

    /// All that is known of any one element, with what an index of the arrays tells.
    static Bounds ofAny(DataType type, Bounds arrays) {
        Bounds known = Objects.requireNonNullElse(of(arrays), Bounds.unknown(type));
        boolean plain = type.kind() == Kind.STRING || type.lane() == Lane.LONG;
        return plain
                ? new Bounds(
                        known.mayBeNull(),
                        known.range(),
                        known.values(),
                        Lattice.both(known.probe(), arrays.probe()))
                : known;
    }

    /// Whether some element may be the same as some sought value, where NULL is the same as NULL.
    static boolean mayHold(DataType type, Bounds arrays, Bounds sought) {
        Bounds elements = of(arrays);
        if (sought.mayBeNull() && (elements == null || elements.mayBeNull())) {
            return true;
        }
        if (sought.range() instanceof Range.None) {
            return false;
        }
        Vector values = Ranges.enumerate(sought, MOST_SOUGHT_VALUES);
        if (values == null) {
            return true;
        }
        Probe probe = type.isFloat() ? null : arrays.probe();
        for (int i = 0; i < values.size(); i++) {
            // The two zeros are the same here, and apart in a range.
            boolean zero = values instanceof DoubleVector doubles && doubles.values()[i] == 0;
            if ((zero || elements == null || Ranges.allows(type, elements, values, i))
                    && (probe == null || probe.mayEqual(values, i))) {
                return true;
            }
        }
        return false;
    }

    /// The bounds of `array[position]`, which is the type's default where there is no such element.
    static Bounds at(DataType type, Bounds arrays, Bounds positions) {
        Bounds absent =
                Ranges.exactly(type, Vectors.defaults(type, 1, Scratch.HEAP).flat(Scratch.HEAP));
        if (!(arrays.range() instanceof Range.Lists lists)
                || !(positions.range() instanceof Range.Longs(long first, long last))) {
            return Bounds.unknown(type);
        }
        Bounds elements = lists.elements();
        if (first == 0 && last == 0) {
            return absent;
        }
        if (elements == null) {
            return Bounds.unknown(type);
        }
        boolean present = first > 0 && first <= last && last <= lists.minLength();
        return present ? elements : Lattice.union(type, elements, absent);
    }
}
