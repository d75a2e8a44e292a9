package io.coppice.sql.optimise;

import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.core.function.FunctionContext;
import io.coppice.sql.plan.Conjuncts;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/// Finds what an OR demands of some columns alone, such as one side of a join, or the keys of a
/// group: `(a.x = 1 AND b.y = 2) OR (a.x = 3 AND b.y = 4)` needs `a.x = 1 OR a.x = 3`.
final class ImplyConjuncts {
    private ImplyConjuncts() {}

    static List<Expression> on(Set<Column> side, Expression conjunct, FunctionContext context) {
        List<Expression> demands = new ArrayList<>();
        for (Expression alternative : Conjuncts.alternatives(conjunct)) {
            Expression demand =
                    Conjuncts.and(
                            Conjuncts.of(alternative).stream()
                                    .filter(term ->
                                            term.movable() && side.containsAll(term.columns()))
                                    .toList(),
                            context);
            if (demand == null) {
                return List.of();
            }
            demands.add(demand);
        }
        return demands.size() < 2 ? List.of() : List.of(Conjuncts.connect("or", demands, context));
    }
}
