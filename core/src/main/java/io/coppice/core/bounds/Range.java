package io.coppice.core.bounds;

import java.util.List;
import org.jspecify.annotations.Nullable;

/// A superset of the values, other than NULL, that an expression takes over a zone. Ends are
/// included.
public sealed interface Range {
    Range NONE = new None();
    Range ANY = new Any();

    /// No value at all.
    record None() implements Range {}

    /// Any value of the type.
    record Any() implements Range {}

    /// The long lane, in the type's order: UInt64's ends are unsigned.
    record Longs(long min, long max) implements Range {}

    /// Floats, with `-0.0` below `0.0`. If all values are NaN, `min` is +∞ and `max` is -∞.
    record Doubles(double min, double max, boolean mayBeNaN) implements Range {}

    /// The wide lane, in the type's order: a UUID's ends are unsigned.
    record Wides(long minHigh, long minLow, long maxHigh, long maxLow) implements Range {}

    /// Strings, as unsigned bytes. The ends need not be values: a long minimum is cut, and a long
    /// maximum is cut and rounded up. Without `max` there is no upper end.
    ///
    /// @param isoTimes whether the ends are values, and all values are [IsoTimes] of one form
    @SuppressWarnings("ArrayRecordComponent") // Never changed, and never compared through equals.
    record Bytes(byte[] min, byte @Nullable [] max, int minLength, int maxLength, boolean isoTimes)
            implements Range {
        public Bytes(byte[] min, byte @Nullable [] max, int minLength, int maxLength) {
            this(min, max, minLength, maxLength, false);
        }
    }

    /// Arrays, by their lengths and, if those are known, the bounds of all their elements together.
    /// A map's elements are tuples of key and value.
    record Lists(int minLength, int maxLength, @Nullable Bounds elements) implements Range {
        public Lists(int minLength, int maxLength) {
            this(minLength, maxLength, null);
        }

        /// Arrays of the same lengths with other elements.
        public Lists withElements(@Nullable Bounds others) {
            return new Lists(minLength, maxLength, others);
        }
    }

    /// Tuples, field by field.
    record Tuples(List<Bounds> fields) implements Range {}
}
