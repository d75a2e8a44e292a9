package io.coppice.sql.optimise;

import io.coppice.core.expression.Call;
import io.coppice.core.expression.Expression;
import io.coppice.core.type.Lane;
import io.coppice.sql.plan.Assignment;
import io.coppice.sql.plan.Plan;
import io.coppice.sql.plan.Plans;
import io.coppice.sql.plan.SharedPlan;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/// About how much work an optimised plan is, where passing one narrow row through a simple operator
/// counts 1. Only the ratio of two costs means anything.
final class Costs {
    private static final double DECODE = 0.3;
    private static final double BUILD = 4;
    private static final double NEW_GROUP = 6;
    private static final double SORT = 12;

    /// What is left of a probe side's work when a join's keys drop all its rows.
    private static final double UNAVOIDABLE = 0.02;

    /// A function's cost is in nanoseconds.
    private static final double NANOSECOND = 0.5;

    /// Dearer filters than this are seldom settled by statistics.
    private static final double CHEAP_FILTER = 4;

    private final Estimator estimator = new Estimator();

    /// A plan, with each plan that it shares counted once.
    double of(Plan plan) {
        Set<SharedPlan> seen = new HashSet<>();
        Deque<Plan> open = new ArrayDeque<>(List.of(plan));
        double cost = 0;
        while (!open.isEmpty()) {
            Plan next = open.pop();
            cost += ofOperators(next);
            for (Plan.Scan scan : Plans.scans(next)) {
                if (scan.table() instanceof SharedPlan shared && seen.add(shared)) {
                    open.add(shared.plan());
                }
            }
        }
        return cost;
    }

    private double ofOperators(Plan plan) {
        double rows = estimator.likelyRows(plan);
        if (plan instanceof Plan.Scan scan) {
            double filters = ofEachRow(scan.conjuncts());
            return (filters > CHEAP_FILTER ? filters * estimator.of(scan).unfiltered() : 0)
                    + rows * DECODE * (1 + scan.sources().size());
        }
        if (plan instanceof Plan.Join join) {
            Estimate built = estimator.of(join.right());
            double probed =
                    join.kind().keepsLeft()
                            ? 1
                            : Math.min(
                                    1,
                                    UNAVOIDABLE
                                            + built.selectivity()
                                                    * estimator.overlap(
                                                            join.left(),
                                                            join.leftKeys(),
                                                            join.right(),
                                                            join.rightKeys()));
            return ofOperators(join.right())
                    + (BUILD + join.right().output().size()) * built.likelyRows()
                    + probed * (ofOperators(join.left()) + estimator.of(join.left()).likelyRows())
                    + rows * DECODE * join.outputs().size();
        }
        double perRow =
                ofEachRow(plan.expressions())
                        + switch (plan) {
                            case Plan.Aggregate groups ->
                                    ofKeys(Assignment.values(groups.keys()))
                                            + groups.calls().size();
                            case Plan.Sort sort when sort.limit() >= 0 -> 1;
                            case Plan.Sort _, Plan.Window _, Plan.LimitBy _ ->
                                    SORT + plan.output().size();
                            default -> 0;
                        };
        double cost = plan instanceof Plan.Aggregate ? rows * NEW_GROUP : 0;
        for (Plan input : plan.inputs()) {
            cost += ofOperators(input) + perRow * estimator.likelyRows(input);
        }
        return cost;
    }

    /// Keeping a plan's rows, and reading them several times.
    double ofHolding(Plan plan, int readers) {
        return estimator.likelyRows(plan) * ofKeys(plan.output()) * (1 + DECODE * readers);
    }

    /// Hashing or copying these values of one row.
    static double ofKeys(List<? extends Expression> keys) {
        return keys.stream().mapToDouble(key -> key.type().lane() == Lane.LONG ? 1 : 2).sum();
    }

    private static double ofEachRow(List<Expression> expressions) {
        return NANOSECOND * nanoseconds(expressions);
    }

    /// What computing some expressions takes for one row.
    static double nanoseconds(List<Expression> expressions) {
        Set<Expression> seen = new HashSet<>();
        Deque<Expression> open = new ArrayDeque<>(expressions);
        double cost = 0;
        while (!open.isEmpty()) {
            if (open.pop() instanceof Call call && seen.add(call)) {
                cost += call.implementation().cost();
                open.addAll(call.arguments());
            }
        }
        return cost;
    }
}
