package io.coppice.postgres.function.aggregate;

import io.coppice.core.aggregate.AggregateFunction;
import io.coppice.core.aggregate.Recipe;
import io.coppice.core.aggregate.Summary;
import io.coppice.core.type.DataType;
import io.coppice.postgres.type.NumericType;
import io.coppice.postgres.type.OwnType;
import java.util.List;

/// The aggregates that the engine has only for this dialect.
public final class Accumulators {
    static final String NUMERIC_SUM = OwnType.PREFIX + "numeric_sum";
    static final String REAL_SUM = OwnType.PREFIX + "real_sum";
    static final String MOMENTS = OwnType.PREFIX + "moments";

    public static final List<AggregateFunction> ALL =
            List.of(
                    new AggregateFunction(
                            List.of(NUMERIC_SUM),
                            1,
                            1,
                            "The sum of numerics of any size.",
                            call ->
                                    new Recipe(
                                            NumericType.ANY,
                                            Summary.Need.ROWS_THEMSELVES,
                                            true,
                                            () -> new NumericSums(call.first()))),
                    new AggregateFunction(
                            List.of(REAL_SUM),
                            1,
                            1,
                            "The sum of reals, rounded at each step.",
                            _ ->
                                    new Recipe(
                                            DataType.FLOAT32,
                                            Summary.Need.ROWS_THEMSELVES,
                                            true,
                                            RealSums::new)),
                    new AggregateFunction(
                            List.of(MOMENTS),
                            2,
                            2,
                            "The count, the sums, and the sums of squared distances of pairs.",
                            _ ->
                                    new Recipe(
                                            PairMoments.TYPE,
                                            Summary.Need.ROWS_THEMSELVES,
                                            false,
                                            PairMoments::new)));

    private Accumulators() {}
}
