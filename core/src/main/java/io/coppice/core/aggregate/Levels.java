package io.coppice.core.aggregate;

import io.coppice.core.type.DataType;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.VectorBuilder;
import java.util.List;

/// The levels, 0 to 1, that a quantile function is asked for.
///
/// @param listed whether the result is an array, as for `quantiles`
record Levels(List<Double> values, boolean listed) {
    /// Appends a group's value at one level.
    interface Finder {
        void append(int group, double level, VectorBuilder out);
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

    /// The results of some groups, each of which has values of a type.
    Vector results(DataType value, int from, int count, Scratch scratch, Finder finder) {
        double[] levels = values.stream().mapToDouble(Double::doubleValue).toArray();
        VectorBuilder results = new VectorBuilder(resultType(value), count, scratch);
        VectorBuilder out = listed ? results.child(0) : results;
        for (int group = from; group < from + count; group++) {
            for (double level : levels) {
                finder.append(group, level, out);
            }
            if (listed) {
                results.endRow();
            }
        }
        return results.build();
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
