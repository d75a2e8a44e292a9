package io.coppice.engine.dml;

import static java.util.Objects.requireNonNull;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.error.Suggestions;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.Casts;
import io.coppice.engine.catalog.ColumnRules;
import io.coppice.engine.catalog.Constraints;
import io.coppice.engine.catalog.Defaults;
import io.coppice.engine.catalog.TextIndexes;
import io.coppice.engine.statement.StatementContext;
import io.coppice.sql.bind.Binder;
import io.coppice.sql.bind.Names;
import io.coppice.sql.syntax.ColumnAssignment;
import io.coppice.sql.syntax.ExpressionSyntax;
import io.coppice.sql.syntax.TableSyntax;
import io.coppice.storage.schema.TableDefinition;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/// Binds the columns that a statement names, and the values that it gives them.
public final class Assignments {
    private Assignments() {}

    public static Optional<Column> findColumn(TableDefinition table, String name) {
        return findAmong(table.schema().columns(), name);
    }

    /// The columns that an INSERT with these names fills, which may be EPHEMERAL. Without names,
    /// the ordinary ones.
    public static List<Column> inserted(TableDefinition table, List<String> names) {
        ColumnRules rules = ColumnRules.of(table);
        if (names.isEmpty()) {
            return rules.ordinary();
        }
        List<Column> ephemeral = rules.unstored(TableSyntax.Origin.EPHEMERAL);
        return distinct(
                names,
                name ->
                        ephemeral.stream()
                                .filter(column -> column.name().equals(name))
                                .findFirst()
                                .orElseGet(() -> column(table, name)));
    }

    /// The names that a list of names and matchers stands for. It is empty only if the list is.
    public static List<String> names(
            List<ExpressionSyntax> listed, TableDefinition table, StatementContext context) {
        List<String> names = new ArrayList<>();
        for (ExpressionSyntax item : listed) {
            names.addAll(
                    item instanceof ExpressionSyntax.Star matcher
                            ? context.binder()
                                    .matched(
                                            matcher,
                                            matcher.chosen().isEmpty()
                                                    ? List.of(
                                                            row(
                                                                    table,
                                                                    null,
                                                                    ColumnRules.of(table)
                                                                            .ordinary()),
                                                            new Binder.Row(
                                                                    List.of(),
                                                                    ColumnRules.of(table).all(),
                                                                    true))
                                                    : List.of(
                                                            row(
                                                                    table,
                                                                    null,
                                                                    table.schema().columns())))
                            : List.of(((ExpressionSyntax.Name) item).last()));
        }
        if (names.isEmpty() && !listed.isEmpty()) {
            throw listed.getFirst()
                    .position()
                    .error(ErrorCode.BAD_ARGUMENTS, "The list stands for no column.");
        }
        return names;
    }

    public static Optional<Column> findAmong(List<Column> columns, String name) {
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
        return distinct(names, name -> column(table, name));
    }

    private static List<Column> distinct(List<String> names, Function<String, Column> finder) {
        Set<Column> listed = new LinkedHashSet<>();
        for (String name : names) {
            if (!listed.add(finder.apply(name))) {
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
                false,
                TextIndexes.searches(table));
    }

    /// Each assigned column's value, of its type.
    public static Map<Column, Expression> bind(
            List<ColumnAssignment> assignments,
            TableDefinition table,
            List<Binder.Row> rows,
            StatementContext context) {
        // ON CONFLICT DO UPDATE sees the rows that are there, though its INSERT needs only WRITE.
        context.rights().requireWhole(table.database(), table.name());
        List<Column> columns =
                columns(table, assignments.stream().map(ColumnAssignment::column).toList());
        ColumnRules rules = ColumnRules.of(table);
        Map<Column, Expression> values = new LinkedHashMap<>();
        for (ColumnAssignment assignment : assignments) {
            Column column = columns.get(values.size());
            if (rules.definition(column).origin() == TableSyntax.Origin.MATERIALIZED) {
                throw assignment
                        .position()
                        .error(
                                ErrorCode.CANNOT_UPDATE_COLUMN,
                                "The column "
                                        + column.name()
                                        + " is MATERIALIZED. Change the columns that it is computed from.");
            }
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
        Map<Column, Expression> aliases = Defaults.aliases(rules, context.environment());
        values.replaceAll((_, value) -> Defaults.substituted(value, aliases));
        return completed(values, rules, context);
    }

    /// Some columns' new values, with those of the MATERIALIZED columns that read them, and held to
    /// the table's rules.
    static Map<Column, Expression> completed(
            Map<Column, Expression> given, ColumnRules rules, StatementContext context) {
        Map<Column, Expression> values = new LinkedHashMap<>(given);
        Map<Column, Expression> computed =
                rules.ordinary().size() == rules.columns().size()
                        ? Map.of()
                        : Defaults.bind(rules, context.environment());
        for (Column column : Defaults.inOrder(computed)) {
            Expression value = requireNonNull(computed.get(column));
            if (rules.definition(column).origin() == TableSyntax.Origin.MATERIALIZED
                    && !values.containsKey(column)
                    && !Collections.disjoint(value.columns(), values.keySet())) {
                if (!rules.columns().containsAll(value.columns())) {
                    throw new CoppiceException(
                            ErrorCode.CANNOT_UPDATE_COLUMN,
                            "The change needs a new value of "
                                    + column.name()
                                    + ", which reads an EPHEMERAL column. Insert the rows anew");
                }
                if (!value.deterministic()
                        || value.columns().stream()
                                .map(values::get)
                                .filter(Objects::nonNull)
                                .allMatch(Expression::deterministic)) {
                    values.put(column, Defaults.substituted(value, values));
                } else {
                    throw new CoppiceException(
                            ErrorCode.CANNOT_UPDATE_COLUMN,
                            "The column "
                                    + column.name()
                                    + " is computed from a value that the change draws at random");
                }
            }
        }
        return Constraints.of(rules, context.environment())
                .keptBy(rules.keepingNested(values, context.functionContext()));
    }

    static Expression defaultOf(Column column, TableDefinition table, StatementContext context) {
        ColumnRules rules = ColumnRules.of(table);
        Expression declared = Defaults.overStored(rules, context.environment()).get(column);
        return declared != null
                ? declared
                : rules.isStandard()
                        ? Literal.nullOf(column.type())
                        : Defaults.ofType(column.type());
    }
}
