package io.coppice.sql.optimise;

import static java.util.Objects.requireNonNull;

import io.coppice.core.expression.Column;
import io.coppice.sql.plan.Assignment;
import io.coppice.sql.plan.Plan;
import io.coppice.sql.plan.PlanShapes;
import io.coppice.sql.plan.Plans;
import io.coppice.sql.plan.Table;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/// Finds the subplans that a query holds more than once, and puts a scan of a [Mention] in the
/// place of each. Filters and the choice of columns then gather at those scans.
final class Repeats {
    /// One of some equal subplans, as a table.
    static final class Mention implements Table {
        final int shape;

        /// As it was bound, but with the mentions inside it.
        final Plan plan;

        Mention(int shape, Plan plan) {
            this.shape = shape;
            this.plan = plan;
        }

        @Override
        public String name() {
            return "repeated subquery";
        }

        @Override
        public List<TableColumn> columns() {
            return Plans.tableColumns(plan.output());
        }

        @Override
        public long estimatedRows() {
            throw new IllegalStateException("a mention is replaced before anything is estimated");
        }
    }

    private final PlanShapes shapes = new PlanShapes();
    private final Map<Integer, Integer> counts = new HashMap<>();

    /// The shapes that are repeated in their own right, and not just as part of a larger repeat.
    private final Set<Integer> largest = new HashSet<>();

    private Repeats() {}

    static Plan marked(Plan plan) {
        List<Plan.Scan> scans = Plans.scans(plan);
        if (scans.stream().map(Plan.Scan::table).distinct().count() == scans.size()) {
            return plan;
        }
        Repeats repeats = new Repeats();
        Plans.forEachOperator(
                plan,
                operator -> repeats.counts.merge(repeats.shapes.of(operator), 1, Integer::sum));
        Plans.forEachOperator(plan, repeats::findLargest);
        return repeats.mark(plan, false, false);
    }

    private int count(Plan plan) {
        return requireNonNull(counts.get(shapes.of(plan)));
    }

    private void findLargest(Plan parent) {
        Optimiser.checkAlive();
        for (Plan input : parent.inputs()) {
            if (count(input) > count(parent) && doesWork(input)) {
                largest.add(shapes.of(input));
            }
        }
    }

    private static boolean doesWork(Plan plan) {
        return switch (plan) {
            case Plan.Scan _, Plan.OneRow _ -> false;
            case Plan.Project project ->
                    doesWork(project.input())
                            || (!(project.input() instanceof Plan.OneRow)
                                    && !Assignment.values(project.assignments()).stream()
                                            .allMatch(Column.class::isInstance));
            // Grouping sets keep the shape that their own rewrite knows.
            case Plan.Expand _ -> false;
            case Plan.Union union -> union.inputs().stream().anyMatch(Repeats::doesWork);
            default -> true;
        };
    }

    /// @param mayStop whether a limit above may want only the first rows
    /// @param joined whether it is the input of a join
    private Plan mark(Plan plan, boolean mayStop, boolean joined) {
        Optimiser.checkAlive();
        boolean inputsMayStop =
                plan instanceof Plan.Limit || (mayStop && !Plans.needsAllRows(plan));
        Plan inside =
                plan.mapInputs(input -> mark(input, inputsMayStop, plan instanceof Plan.Join));
        // The first tables of a FROM are no unit: they must stay free to be joined in any order.
        boolean suits =
                largest.contains(shapes.of(plan))
                        && !(joined && plan instanceof Plan.Join)
                        && (!mayStop || Plans.startsLate(plan));
        return suits ? Plans.scanOf(new Mention(shapes.of(plan), inside), plan.output()) : inside;
    }
}
