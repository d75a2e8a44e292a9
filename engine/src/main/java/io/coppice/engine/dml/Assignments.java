package io.coppice.engine.dml;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.error.Suggestions;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.Casts;
import io.coppice.engine.catalog.ColumnRules;
import io.coppice.engine.catalog.Defaults;
import io.coppice.engine.statement.StatementContext;
import io.coppice.sql.bind.Binder;
import io.coppice.sql.bind.Names;
import io.coppice.sql.syntax.ColumnAssignment;
import io.coppice.sql.syntax.ExpressionSyntax;
import io.coppice.sql.syntax.Right;
import io.coppice.storage.schema.TableDefinition;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/// Binds the columns that a statement names, and the values that it gives them.
public final class Assignments {
    private Assignments() {}

    public static Optional<Column> findColumn(TableDefinition table, String name) {
        List<Column> columns = table.schema().columns();
        List<String> known = columns.stream().map(Column::name).toList();
        return Names.match(name, known).map(match -> columns.get(known.indexOf(match)));
    }

    public static Column column(TableDefinition table, String name) {
        return findColumn(table, name)
                .orElseThrow(() ->
                        new CoppiceException(
                                ErrorCode.NO_SUCH_COLUMN_IN_TABLE,
                                "The table "
                                        + table.qualifiedName()
                                        + " has no column "
                                        + name
                                        + "."
                                        + Suggestions.hint(
                                                name,
                                                table.schema().columns().stream()
                                                        .map(Column::name)
                                                        .toList())));
    }

    public static List<Column> columns(TableDefinition table, List<String> names) {
        Set<Column> listed = new LinkedHashSet<>();
        for (String name : names) {
            if (!listed.add(column(table, name))) {
                throw new CoppiceException(
                        ErrorCode.DUPLICATE_COLUMN, "The column " + name + " is listed twice");
            }
        }
        return List.copyOf(listed);
    }

    /// A row of the table, which its name or its alias may qualify.
    public static Binder.Row row(
            TableDefinition table, @Nullable String alias, List<Column> columns) {
        return new Binder.Row(
                alias != null
                        ? List.of(List.of(alias))
                        : List.of(List.of(table.name()), List.of(table.database(), table.name())),
                columns,
                false);
    }

    /// Each assigned column's value, of its type.
    public static Map<Column, Expression> bind(
            List<ColumnAssignment> assignments,
            TableDefinition table,
            List<Binder.Row> rows,
            StatementContext context) {
        // ON CONFLICT DO UPDATE sees the rows that are there, though its INSERT needs only WRITE.
        context.rights().require(Right.READ, table.database());
        List<Column> columns =
                columns(table, assignments.stream().map(ColumnAssignment::column).toList());
        ColumnRules rules = ColumnRules.of(table);
        Map<Column, Expression> values = new LinkedHashMap<>();
        for (ColumnAssignment assignment : assignments) {
            Column column = columns.get(values.size());
            boolean isDefault =
                    assignment.value() instanceof ExpressionSyntax.Name word
                            && word.parts().size() == 1
                            && word.last().equalsIgnoreCase("DEFAULT")
                            && findColumn(table, word.last()).isEmpty();
            Expression value =
                    isDefault
                            ? defaultOf(column, table, context)
                            : context.binder().assigned(assignment.value(), rows, column.type());
            try {
                values.put(
                        column,
                        Casts.assign(value, rules.declared(column), context.functionContext()));
            } catch (CoppiceException refused) {
                throw assignment
                        .position()
                        .error(
                                refused.code(),
                                "Column " + column.name() + ": " + refused.getMessage());
            }
        }
        return rules.keepingNested(values, context.functionContext());
    }

    static Expression defaultOf(Column column, TableDefinition table, StatementContext context) {
        ColumnRules rules = ColumnRules.of(table);
        Expression declared = Defaults.bind(rules, context.environment()).get(column);
        return declared != null
                ? declared
                : rules.isStandard()
                        ? Literal.nullOf(column.type())
                        : Defaults.ofType(column.type());
    }
}
