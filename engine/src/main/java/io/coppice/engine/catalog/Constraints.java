package io.coppice.engine.catalog;

import io.coppice.core.bounds.BoundsRule;
import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Call;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Implementation;
import io.coppice.core.expression.Kernel;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.FunctionContext;
import io.coppice.core.function.FunctionRegistry;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.core.vector.Bits;
import io.coppice.core.vector.Vectors;
import io.coppice.sql.bind.Environment;
import io.coppice.sql.plan.Plans;
import io.coppice.sql.syntax.SqlText;
import io.coppice.sql.syntax.TableSyntax;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/// A table's CHECK constraints, bound over its stored columns. A condition that is NULL passes in a
/// standard table, as in PostgreSQL, and fails in any other, as in ClickHouse.
public record Constraints(List<Check> checks) {
    /// One constraint, whose condition here is never NULL.
    public record Check(TableSyntax.Constraint syntax, Expression holds) {
        public CoppiceException violation() {
            return new CoppiceException(
                    ErrorCode.VIOLATED_CHECK,
                    "A row violates the constraint "
                            + syntax.name()
                            + ", CHECK "
                            + SqlText.of(syntax.condition()));
        }

        /// The value, which fails for a row that violates the constraint once it has the changes.
        Expression guard(Expression value, Map<Column, Expression> changes) {
            Kernel kernel =
                    (arguments, rows, scratch) -> {
                        if (Bits.count(Vectors.trueRows(arguments[1], scratch), rows) < rows) {
                            throw violation();
                        }
                        return arguments[0];
                    };
            return new Call(
                    "_checked",
                    List.of(value, Defaults.substituted(holds, changes), Literal.of(syntax.name())),
                    value.type(),
                    new Implementation(
                            kernel,
                            BoundsRule.UNKNOWN,
                            Implementation.Form.SEES_NULLS,
                            true,
                            true,
                            1,
                            null,
                            null));
        }
    }

    public static Constraints of(ColumnRules table, Environment environment) {
        List<Check> checks = new ArrayList<>(0);
        for (TableSyntax.Constraint constraint : table.syntax().extras().constraints()) {
            Expression condition = Defaults.expression(constraint.condition(), table, environment);
            if (!condition.type().isInteger()
                    && condition.type().kind() != Kind.BOOL
                    && condition.type().kind() != Kind.NOTHING) {
                throw constraint
                        .condition()
                        .position()
                        .error(
                                ErrorCode.ILLEGAL_TYPE_OF_ARGUMENT,
                                "The constraint "
                                        + constraint.name()
                                        + " needs a condition, not a value of type "
                                        + condition.type()
                                        + ".");
            }
            FunctionContext functions = environment.functionContext();
            Expression truth =
                    FunctionRegistry.builtIn()
                            .call(
                                    "notEquals",
                                    List.of(condition, Literal.of(DataType.UINT8, 0)),
                                    functions);
            if (constraint.checked()) {
                checks.add(
                        new Check(
                                constraint,
                                FunctionRegistry.builtIn()
                                        .call(
                                                "ifNull",
                                                List.of(truth, Literal.of(table.isStandard())),
                                                functions)));
            }
        }
        return new Constraints(checks);
    }

    /// Some constraints with one more, which gets a name if it has none.
    public static List<TableSyntax.Constraint> with(
            List<TableSyntax.Constraint> others, TableSyntax.Constraint added) {
        Set<String> taken =
                others.stream().map(TableSyntax.Constraint::name).collect(Collectors.toSet());
        if (taken.contains(added.name())) {
            throw added.condition()
                    .position()
                    .error(
                            ErrorCode.BAD_ARGUMENTS,
                            "The table already has a constraint " + added.name() + ".");
        }
        String name = added.name();
        for (int number = 1; name.isEmpty() || taken.contains(name); number++) {
            name = "check_" + number;
        }
        return Plans.concat(
                others,
                List.of(new TableSyntax.Constraint(name, added.condition(), added.checked())));
    }

    /// A value over whole rows, which fails where one violates a constraint. Null if there are
    /// none.
    public @Nullable Expression ofRows() {
        Expression guarded = Literal.of(true);
        for (Check check : checks) {
            guarded = check.guard(guarded, Map.of());
        }
        return checks.isEmpty() ? null : guarded;
    }

    /// Some columns' new values, made to fail where they leave a row that violates a constraint.
    public Map<Column, Expression> keptBy(Map<Column, Expression> changes) {
        Map<Column, Expression> guarded = new LinkedHashMap<>(changes);
        for (Check check : checks) {
            check.holds.columns().stream()
                    .filter(changes::containsKey)
                    .findFirst()
                    .ifPresent(column ->
                            guarded.computeIfPresent(
                                    column, (_, value) -> check.guard(value, changes)));
        }
        return guarded;
    }
}
