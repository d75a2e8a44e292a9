package io.coppice.engine.system;

import io.coppice.core.expression.Call;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.engine.tune.TuningReport;
import io.coppice.sql.plan.PlanPrinter;
import java.util.stream.Collectors;

/// `system.self_tuning`, for the tables that the user may read.
final class TuningTable {
    /// @param showsConstants they come from queries, which only an administrator sees of others
    private record Row(TuningReport report, boolean showsConstants) {
        String expression() {
            return report.expressions().stream()
                    .map(each -> PlanPrinter.text(showsConstants ? each : masked(each)))
                    .collect(Collectors.joining(", "));
        }
    }

    private TuningTable() {}

    static SystemTable<?> selfTuning() {
        return new SystemTable<>(
                        "self_tuning",
                        state ->
                                state.catalog().readableTables().stream()
                                        .flatMap(table -> state.tuner().report(table).stream())
                                        .map(report -> new Row(report, state.rights().isAdmin()))
                                        .toList())
                .text("database", row -> row.report.table().database())
                .text("table", row -> row.report.table().name())
                .text("kind", row -> row.report.kind())
                .text("expression", Row::expression)
                .text("status", row -> row.report.status())
                .text("reason", row -> row.report.reason())
                .time("since", row -> row.report.since())
                .time("last_needed", row -> row.report.lastNeeded())
                .count("parts", row -> row.report.parts())
                .count("total_parts", row -> row.report.totalParts())
                .count("bytes", row -> row.report.bytes())
                .count("budget_bytes", row -> row.report.budget())
                .real("build_seconds", row -> (double) row.report.buildTime().toMillis() / 1000)
                .count("queries", row -> row.report.queries())
                .count("rows_in_vain", row -> row.report.vainRows())
                .count("uses", row -> row.report.uses())
                .count("rows_saved", row -> row.report.savedRows());
    }

    private static Expression masked(Expression expression) {
        return switch (expression) {
            case Column column -> column;
            case Literal literal -> new Column(-1, "?", literal.type());
            case Call call ->
                    call.withArguments(call.arguments().stream().map(TuningTable::masked).toList());
        };
    }
}
