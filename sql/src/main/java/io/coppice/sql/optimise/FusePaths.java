package io.coppice.sql.optimise;

import io.coppice.core.expression.Call;
import io.coppice.core.expression.Expression;
import io.coppice.core.function.FunctionContext;
import io.coppice.core.function.FunctionRegistry;
import io.coppice.core.function.json.DynamicFunctions;
import io.coppice.sql.plan.Plan;
import io.coppice.sql.plan.Plans;
import java.util.IdentityHashMap;

/// Joins a function of a `Dynamic` with the path that gives its argument, where the two were
/// written in different queries. So a filter on a view's `doc.status AS status` skips as one on
/// `doc.status` does.
record FusePaths(FunctionContext context) {
    Plan apply(Plan plan) {
        return scansDocuments(plan)
                ? Plans.rewrite(plan, expression -> fused(expression, new IdentityHashMap<>()))
                : plan;
    }

    private static boolean scansDocuments(Plan plan) {
        return plan instanceof Plan.Scan scan
                ? scan.sources().keySet().stream().anyMatch(column -> column.type().isDocument())
                : plan.inputs().stream().anyMatch(FusePaths::scansDocuments);
    }

    private Expression fused(Expression expression, IdentityHashMap<Call, Expression> done) {
        if (!(expression instanceof Call call)) {
            return expression;
        }
        Expression result = done.get(call);
        if (result == null) {
            result =
                    DynamicFunctions.fusedAgain(
                            call.withArguments(
                                    call.arguments().stream()
                                            .map(argument -> fused(argument, done))
                                            .toList()),
                            FunctionRegistry.builtIn().environment(context));
            done.put(call, result);
        }
        return result;
    }
}
