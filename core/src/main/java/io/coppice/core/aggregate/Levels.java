package io.coppice.core.aggregate;

import io.coppice.core.type.DataType;
import io.coppice.core.vector.VectorBuilder;
import java.util.List;

/// The levels, 0 to 1, that a quantile function is asked for.
///
/// @param listed whether the result is an array, as for `quantiles`
record Levels(List<Double> values, boolean listed) {
    /// Appends a group's value at one level.
    interface Finder {
        void append(double level, VectorBuilder out);
    }

    static Levels one(AggregateCallSite call) {
        return new Levels(List.of(call.parameter(0.5, 0, 1)), false);
    }

    static Levels several(AggregateCallSite call) {
        return new Levels(call.parameters(0, 1), true);
    }

    DataType resultType(DataType value) {
        return listed ? DataType.array(value) : value;
    }

    void append(VectorBuilder results, Finder finder) {
        for (double level : values) {
            finder.append(level, listed ? results.child(0) : results);
        }
        if (listed) {
            results.endRow();
        }
    }

    /// The quantile of no values.
    static void appendNothing(VectorBuilder out) {
        if (out.type().isFloat()) {
            out.appendDouble(Double.NaN);
        } else {
            out.appendDefault();
        }
    }
}
