package io.coppice.sql.plan;

import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import java.util.List;

/// A plan whose rows several scans of one query read. It runs once, when the first needs it.
public final class SharedPlan implements Table {
    private final Plan plan;
    private final Description description;

    /// What the optimiser knows of the rows.
    public interface Description {
        long rows();

        Profile profile(Column column);

        /// The share of the plan's work that is left if only rows that pass these hints are wanted.
        double workLeft(List<Expression> hints);
    }

    public SharedPlan(Plan plan, Description description) {
        this.plan = plan;
        this.description = description;
    }

    public Plan plan() {
        return plan;
    }

    public Description description() {
        return description;
    }

    @Override
    public String name() {
        return "shared rows";
    }

    @Override
    public List<TableColumn> columns() {
        return Plans.tableColumns(plan.output());
    }

    @Override
    public long estimatedRows() {
        return description.rows();
    }

    @Override
    public Profile profile(int column) {
        return description.profile(plan.output().get(column));
    }

    @Override
    public boolean isStored() {
        return false;
    }
}
