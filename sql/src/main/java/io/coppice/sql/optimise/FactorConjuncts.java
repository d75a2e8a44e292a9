package io.coppice.sql.optimise;

import io.coppice.core.expression.Expression;
import io.coppice.core.function.FunctionContext;
import io.coppice.sql.plan.Conjuncts;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/// Takes what all alternatives of an OR share out of it: `(a AND b) OR (a AND c)` becomes `a AND (b
/// OR c)`, and `a` can then be a join's key or reach a scan.
final class FactorConjuncts {
    private FactorConjuncts() {}

    static List<Expression> apply(List<Expression> conjuncts, FunctionContext context) {
        List<Expression> result = new ArrayList<>();
        conjuncts.forEach(conjunct -> factor(conjunct, result, context));
        return result;
    }

    private static void factor(
            Expression conjunct, List<Expression> result, FunctionContext context) {
        List<List<Expression>> alternatives =
                Conjuncts.alternatives(conjunct).stream().map(Conjuncts::of).toList();
        Set<Expression> common = new LinkedHashSet<>(alternatives.getFirst());
        common.removeIf(term -> !term.movable());
        alternatives.forEach(terms -> common.retainAll(new HashSet<>(terms)));
        if (alternatives.size() < 2 || common.isEmpty()) {
            result.add(conjunct);
            return;
        }
        result.addAll(common);
        List<Expression> rests = new ArrayList<>();
        for (List<Expression> terms : alternatives) {
            Expression rest =
                    Conjuncts.and(
                            terms.stream().filter(term -> !common.contains(term)).toList(),
                            context);
            if (rest == null) {
                return;
            }
            rests.add(rest);
        }
        result.add(Conjuncts.connect("or", rests, context));
    }
}
