package io.coppice.storage.scan;

import io.coppice.core.expression.Call;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.expression.RangeTest;
import io.coppice.core.function.FunctionContext;
import io.coppice.core.function.FunctionRegistry;
import io.coppice.core.sort.RowOrder;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.ListVector;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Vector;
import java.time.ZoneOffset;
import java.util.List;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/// Makes a list of the few values that two filters allow between them, as in `id BETWEEN 70 AND
/// 75`. An index of values can check those, and neither filter alone.
public final class NarrowRanges {
    private static final int MOST_VALUES = 128;

    private NarrowRanges() {}

    /// An `IN` that holds wherever `filter` and one of the others do, or else `filter`.
    public static Expression listed(Expression filter, List<Expression> others) {
        RangeTest own = plainRange(filter);
        for (int i = 0; own != null && i < others.size(); i++) {
            RangeTest other = plainRange(others.get(i));
            Expression value = ((Call) filter).arguments().get(own.argument());
            if (other == null
                    || other.equals(own)
                    || !((Call) others.get(i)).arguments().get(other.argument()).equals(value)) {
                continue;
            }
            DataType type = value.type().bare();
            long min = RowOrder.compare(type, own.min(), other.min()) > 0 ? own.min() : other.min();
            long max = RowOrder.compare(type, own.max(), other.max()) < 0 ? own.max() : other.max();
            if (RowOrder.compare(type, min, max) <= 0
                    && Long.compareUnsigned(max - min, MOST_VALUES) < 0) {
                long[] values =
                        LongStream.rangeClosed(0, max - min).map(step -> min + step).toArray();
                Vector list =
                        new ListVector(
                                LongVector.of(values), new int[] {0, values.length}, 1, null);
                return FunctionRegistry.builtIn()
                        .call(
                                "in",
                                List.of(value, new Literal(DataType.array(type), list)),
                                FunctionContext.inZone(ZoneOffset.UTC));
            }
        }
        return filter;
    }

    private static @Nullable RangeTest plainRange(Expression filter) {
        RangeTest test =
                filter instanceof Call call && call.deterministic()
                        ? call.implementation().rangeTest()
                        : null;
        return test == null || test.negated() || test.members() != null ? null : test;
    }
}
