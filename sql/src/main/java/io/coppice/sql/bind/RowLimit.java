package io.coppice.sql.bind;

import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.type.DataType;
import io.coppice.sql.plan.Frame;
import io.coppice.sql.plan.Plan;
import io.coppice.sql.plan.WindowCall;
import io.coppice.sql.syntax.Position;
import java.util.List;

/// A limit on the rows that one clause of a query takes or gives.
public enum RowLimit {
    GROUPS("max_rows_to_group_by", "group_by_overflow_mode", "groups of a GROUP BY"),
    SORTED("max_rows_to_sort", "sort_overflow_mode", "rows that an ORDER BY sorts"),
    DISTINCT("max_rows_in_distinct", "distinct_overflow_mode", "rows that a DISTINCT gives"),
    JOINED("max_rows_in_join", "join_overflow_mode", "rows of a join's right side");

    private final String setting;
    private final String mode;
    private final String counted;

    RowLimit(String setting, String mode, String counted) {
        this.setting = setting;
        this.mode = mode;
        this.counted = counted;
    }

    public String setting() {
        return setting;
    }

    /// The setting that says what happens at the limit.
    public String mode() {
        return mode;
    }

    public String counted() {
        return counted;
    }

    /// The same rows, or an error if they are more than the settings allow.
    Plan guard(Plan rows, QuerySettings settings, Binding binding, Position at) {
        Long most = settings.rowLimits().get(this);
        if (most == null) {
            return rows;
        }
        Column number = binding.column("number", DataType.UINT64);
        Plan numbered =
                new Plan.Window(
                        rows,
                        List.of(),
                        List.of(),
                        List.of(
                                new WindowCall(
                                        number,
                                        WindowCall.Ranking.ROW_NUMBER,
                                        List.of(),
                                        null,
                                        Frame.WHOLE_PARTITION)));
        Expression check =
                binding.call(
                        "throwIf",
                        at,
                        binding.call("greater", at, number, Literal.of(DataType.UINT64, most)),
                        Literal.of(
                                "There are more than "
                                        + most
                                        + " "
                                        + counted
                                        + ", which is "
                                        + setting));
        return Plan.Project.keeping(
                new Plan.Filter(numbered, List.of(binding.call("not", at, check))), rows.output());
    }
}
