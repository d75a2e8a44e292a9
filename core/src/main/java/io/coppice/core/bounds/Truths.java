package io.coppice.core.bounds;

import io.coppice.core.type.DataType;

/// The bounds of truth values, which keep "may be true", "may be false" and "may be NULL" apart.
public final class Truths {
    private static final Bounds[] ALL = new Bounds[8];

    static {
        Range[] ranges = {
            Range.NONE, new Range.Longs(1, 1), new Range.Longs(0, 0), new Range.Longs(0, 1)
        };
        for (int i = 0; i < ALL.length; i++) {
            ALL[i] = Bounds.of(ranges[i & 3], i >= 4);
        }
    }

    private Truths() {}

    public static Bounds of(boolean mayBeTrue, boolean mayBeFalse) {
        return of(mayBeTrue, mayBeFalse, false);
    }

    public static Bounds of(boolean mayBeTrue, boolean mayBeFalse, boolean mayBeNull) {
        return ALL[(mayBeTrue ? 1 : 0) | (mayBeFalse ? 2 : 0) | (mayBeNull ? 4 : 0)];
    }

    public static boolean mayBeTrue(Bounds number) {
        return switch (number.range()) {
            case Range.Longs longs -> (longs.min() | longs.max()) != 0;
            case Range.None _ -> false;
            case Range.Doubles doubles ->
                    doubles.mayBeNaN() || doubles.min() != 0 || doubles.max() != 0;
            default -> true;
        };
    }

    public static boolean mayBeFalse(Bounds number, DataType type) {
        return switch (number.range()) {
            case Range.Longs longs ->
                    type.ordersUnsigned() ? longs.min() == 0 : longs.min() <= 0 && longs.max() >= 0;
            case Range.None _ -> false;
            case Range.Doubles doubles -> doubles.min() <= 0 && doubles.max() >= 0;
            case Range.Wides wides ->
                    (wides.minHigh() < 0 || (wides.minHigh() | wides.minLow()) == 0)
                            && wides.maxHigh() >= 0;
            default -> true;
        };
    }
}
