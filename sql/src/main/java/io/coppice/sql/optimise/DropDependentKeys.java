package io.coppice.sql.optimise;

import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.sql.plan.Assignment;
import io.coppice.sql.plan.Plan;
import io.coppice.sql.plan.Rewrites;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/// Computes a group's key from its other keys where it can, once for the group and not for each
/// row: `GROUP BY a, a + 1, 'x'` groups by `a` alone.
final class DropDependentKeys {
    private DropDependentKeys() {}

    static Plan apply(Plan original) {
        Plan plan = original.mapInputs(DropDependentKeys::apply);
        return plan instanceof Plan.Aggregate groups && groups.keys().size() > 1
                ? apply(groups)
                : plan;
    }

    private static Plan apply(Plan.Aggregate groups) {
        Map<Expression, Column> kept = new HashMap<>();
        Set<Column> known = new HashSet<>();
        Map<Column, Expression> derived = new HashMap<>();
        // A key can depend only on keys that are no larger.
        for (Assignment key :
                groups.keys().stream()
                        .sorted(Comparator.comparingInt(each -> Substitution.size(each.value())))
                        .toList()) {
            Optimiser.checkAlive();
            Expression value = Rewrites.replace(key.value(), kept);
            if (value.deterministic() && known.containsAll(value.columns())) {
                derived.put(key.target(), value);
            } else if (PushPredicates.isExact(key.target().type())) {
                kept.put(key.value(), key.target());
                known.add(key.target());
            }
        }
        // With no key left, there would be a row even of none.
        if (derived.size() == groups.keys().size()) {
            derived.remove(groups.keys().getFirst().target());
        }
        if (derived.isEmpty()) {
            return groups;
        }
        return new Plan.Project(
                new Plan.Aggregate(
                        groups.input(),
                        groups.keys().stream()
                                .filter(key -> !derived.containsKey(key.target()))
                                .toList(),
                        groups.calls()),
                groups.output().stream()
                        .map(column -> new Assignment(column, derived.getOrDefault(column, column)))
                        .toList());
    }
}
