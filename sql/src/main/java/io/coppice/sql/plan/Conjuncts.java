package io.coppice.sql.plan;

import io.coppice.core.expression.Call;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.FunctionContext;
import io.coppice.core.function.FunctionRegistry;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// Takes conditions apart at AND and OR, and puts them together again.
public final class Conjuncts {
    private Conjuncts() {}

    /// The operands of the outermost ANDs, in order, without those that are always true.
    public static List<Expression> of(@Nullable Expression condition) {
        List<Expression> conjuncts = new ArrayList<>();
        if (condition != null) {
            split(condition, "and", conjuncts);
        }
        conjuncts.removeIf(Conjuncts::isTrue);
        return conjuncts;
    }

    /// The operands of the outermost ORs, in order.
    public static List<Expression> alternatives(Expression condition) {
        List<Expression> alternatives = new ArrayList<>();
        split(condition, "or", alternatives);
        return alternatives;
    }

    private static void split(Expression condition, String connective, List<Expression> into) {
        if (condition instanceof Call call && call.name().equals(connective)) {
            for (Expression argument : call.arguments()) {
                split(argument, connective, into);
            }
        } else {
            into.add(condition);
        }
    }

    private static boolean isTrue(Expression conjunct) {
        return conjunct instanceof Literal literal
                && literal.type().isInteger()
                && !literal.isNull()
                && literal.longValue() != 0;
    }

    /// The AND of the conjuncts, or null if there are none.
    public static @Nullable Expression and(List<Expression> conjuncts, FunctionContext context) {
        return conjuncts.isEmpty() ? null : connect("and", conjuncts, context);
    }

    /// The AND or the OR of at least one operand.
    public static Expression connect(
            String connective, List<Expression> operands, FunctionContext context) {
        return operands.size() == 1
                ? operands.getFirst()
                : FunctionRegistry.builtIn().call(connective, operands, context);
    }
}
