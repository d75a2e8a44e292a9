package io.coppice.core.vector;

import io.coppice.core.type.DataType;

/// An exact sum in 128 bits.
public final class WideSum {
    private long high;
    private long low;

    public long high() {
        return high;
    }

    public long low() {
        return low;
    }

    /// Adds a 128-bit number, and tells whether the sum still fits.
    public boolean add(long addedHigh, long addedLow) {
        long before = high;
        low += addedLow;
        high += addedHigh + (Long.compareUnsigned(low, addedLow) < 0 ? 1 : 0);
        return ((before ^ high) & (addedHigh ^ high)) >= 0;
    }

    /// Adds values of a type in the long lane.
    public void addAll(DataType type, long[] values, int count) {
        // The halves of 2^31 values cannot overflow, and summing them apart needs no carry in the
        // loop.
        long flip = type.ordersUnsigned() ? Long.MIN_VALUE : 0;
        long lowHalves = 0;
        long highHalves = 0;
        for (int i = 0; i < count; i++) {
            lowHalves += values[i] & 0xFFFF_FFFFL;
            highHalves += (values[i] ^ flip) >> 32;
        }
        if (flip != 0) {
            highHalves += (long) count << 31;
        }
        add(highHalves >> 32, highHalves << 32);
        add(0, lowHalves);
    }
}
