package io.coppice.sql.optimise;

import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.core.type.DataType;
import io.coppice.sql.plan.Assignment;
import io.coppice.sql.plan.Plan;
import io.coppice.sql.plan.PlanPrinter;
import io.coppice.sql.plan.Plans;

/// Makes columns whose ids none of a query's operators has.
final class NewColumns {
    private final Plan query;
    private int next = -1;

    NewColumns(Plan query) {
        this.query = query;
    }

    Column named(String name, DataType type) {
        // Most queries need none.
        if (next < 0) {
            next = 0;
            Plans.forEachOperator(
                    query,
                    operator -> {
                        for (Column column :
                                operator instanceof Plan.Scan scan
                                        ? scan.sources().keySet()
                                        : operator.output()) {
                            next = Math.max(next, column.id() + 1);
                        }
                    });
        }
        return new Column(next++, name, type);
    }

    Assignment assign(Expression value) {
        return new Assignment(named(PlanPrinter.text(value), value.type()), value);
    }
}
