package io.coppice.sql.bind;

import io.coppice.core.error.CoppiceException;
import io.coppice.sql.optimise.Optimiser;
import io.coppice.sql.plan.Plan;
import io.coppice.sql.plan.PlanShapes;
import io.coppice.sql.plan.Plans;
import io.coppice.sql.plan.Table;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;

/// Keeps the rows of a WITH query, a view or a table subquery that a subquery reads while the
/// statement is bound, if another part of the statement reads it too:
///
/// ```sql
/// WITH g AS (SELECT k, sum(x) AS s FROM t GROUP BY k)
/// SELECT k FROM g WHERE s = (SELECT max(s) FROM g)
/// ```
///
/// It then runs once, and both see the same sums of floats.
final class HeldQueries {
    private final Environment environment;
    private final PlanShapes shapes;
    private final List<Plan> mentions = new ArrayList<>();
    private final Map<Integer, Table> held = new HashMap<>();

    HeldQueries(Environment environment, PlanShapes shapes) {
        this.environment = environment;
        this.shapes = shapes;
    }

    /// Notes a query that stands in a FROM.
    void mention(Plan query) {
        mentions.add(query);
    }

    /// Runs those queries inside a subquery that are worth keeping.
    ///
    /// @param optimiser makes a plan ready to run
    void holdFor(Plan subquery, UnaryOperator<Plan> optimiser) {
        if (mentions.size() < 2) {
            return;
        }
        Map<Integer, Integer> elsewhere = new HashMap<>();
        mentions.forEach(query -> elsewhere.merge(shapes.of(query), 1, Integer::sum));
        Plans.forEachOperator(
                subquery,
                operator ->
                        elsewhere.computeIfPresent(shapes.of(operator), (_, count) -> count - 1));
        holdIn(
                subquery,
                query ->
                        elsewhere.getOrDefault(shapes.of(query), 0) > 0
                                && hold(query, subquery, optimiser));
    }

    private void holdIn(Plan plan, Predicate<Plan> holds) {
        if (!held.containsKey(shapes.of(plan)) && !holds.test(plan)) {
            plan.inputs().forEach(input -> holdIn(input, holds));
        }
    }

    private boolean hold(Plan query, Plan subquery, UnaryOperator<Plan> optimiser) {
        if (!Plans.startsLate(query)
                || Plans.scans(query).stream().anyMatch(scan -> scan.table().placement() != null)) {
            return false;
        }
        Plan whole = optimiser.apply(query);
        if (!Optimiser.paysToHold(whole, optimiser.apply(subquery))) {
            return false;
        }
        try {
            Table rows = environment.hold(Optimiser.shared(whole));
            if (rows != null) {
                held.put(shapes.of(query), rows);
            }
            return rows != null;
        } catch (CoppiceException failure) {
            // It may have failed for rows or columns that no reader wants. Each reads its own copy.
            environment.checkAlive();
            return false;
        }
    }

    /// The plan, reading what is held.
    Plan substituted(Plan plan) {
        if (held.isEmpty()) {
            return plan;
        }
        Table rows = held.get(shapes.of(plan));
        return rows != null ? Plans.scanOf(rows, plan.output()) : plan.mapInputs(this::substituted);
    }
}
