package io.coppice.cluster.wire;

import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.core.type.DataType;
import io.coppice.sql.plan.Plan;
import java.util.List;

/// The part of a plan that each shard runs. It is made of scans, filters, projections, joins,
/// aggregations, sorts and limits.
///
/// @param checks scans that give a row only if the table has one that its sharding key puts on
///   another shard
/// @param hints over the plan's output: rows that fail one are not needed
public record Fragment(Plan plan, List<Plan> checks, List<Expression> hints) {
    /// In any expression, the number of the shard that evaluates it, from 1.
    public static final Column SHARD_NUMBER =
            new Column(Integer.MIN_VALUE, "_shard_num", DataType.UINT32);

    public static final int MOST_BYTES = 256 << 20;

    /// Known by their names.
    enum Node {
        SHARD_TABLE,
        SENT_ROWS,
        FILTER,
        PROJECT,
        AGGREGATE,
        JOIN,
        SORT,
        LIMIT,
        UNNEST,
        EXPAND,
        UNION
    }
}
