package io.coppice.engine.catalog;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.core.type.DataType;
import io.coppice.sql.bind.Binder;
import io.coppice.sql.bind.Environment;
import io.coppice.sql.dialect.Dialect;
import io.coppice.sql.syntax.Alteration;
import io.coppice.sql.syntax.ExpressionSyntax;
import io.coppice.sql.syntax.Position;
import io.coppice.sql.syntax.TableSyntax;
import java.util.List;
import java.util.Optional;

/// Keeps the meaning of a table's defaults, keys, TTLs and indexes when they pass from one dialect
/// to another.
///
/// A stored expression is bound in [Dialect#STORED]. So one that was written in another dialect,
/// and means something else there, is stored as `inDialect('postgresql', ...)`. The mark is part of
/// the text, and so reaches replicas, backups and copies of the table.
///
/// @param columns those that the expressions may read
public record StoredExpressions(
        Dialect from, Dialect to, List<Column> columns, Environment environment) {
    /// For what the session wrote, and the catalog will keep.
    public static StoredExpressions storing(List<Column> columns, Environment session) {
        return new StoredExpressions(session.dialect(), Dialect.STORED, columns, session);
    }

    /// For what the catalog keeps, and the session may send back.
    static StoredExpressions showing(List<Column> columns, Environment session) {
        return new StoredExpressions(Dialect.STORED, session.dialect(), columns, session);
    }

    public TableSyntax restated(TableSyntax table) {
        TableSyntax restated = table.mapExpressions(this::restated);
        return restated.withColumns(restated.columns().stream().map(this::withMarkedText).toList());
    }

    public Alteration restated(Alteration alteration) {
        return switch (alteration) {
            case Alteration.AddColumn add ->
                    new Alteration.AddColumn(
                            withMarkedText(add.column().mapExpressions(this::restated)),
                            add.ifNotExists(),
                            add.nested(),
                            add.placement());
            case Alteration.ModifyColumn modify ->
                    new Alteration.ModifyColumn(
                            withMarkedText(modify.column().mapExpressions(this::restated)),
                            modify.ifExists(),
                            modify.placement(),
                            modify.using());
            case Alteration.AddIndex add ->
                    new Alteration.AddIndex(
                            add.index().mapExpression(this::restated), add.ifNotExists());
            case Alteration.ClusterBy(ExpressionSyntax key) when key != null ->
                    new Alteration.ClusterBy(restated(key));
            case Alteration.ModifyTtl modify ->
                    new Alteration.ModifyTtl(
                            modify.ttl().stream()
                                    .map(rule -> rule.mapExpressions(this::restated))
                                    .toList());
            case Alteration.AddConstraint add ->
                    new Alteration.AddConstraint(
                            add.constraint().mapExpression(this::restated), add.ifNotExists());
            case Alteration.ModifyOrder modify ->
                    new Alteration.ModifyOrder(restated(modify.key()));
            case Alteration.ModifySample(ExpressionSyntax key) when key != null ->
                    new Alteration.ModifySample(restated(key));
            default -> alteration;
        };
    }

    /// A default in quotes is the same string in every dialect, but each reads it as the column's
    /// type by its own rules.
    private TableSyntax.ColumnDefinition withMarkedText(TableSyntax.ColumnDefinition column) {
        if (from.equals(to)
                || !(column.defaultValue() instanceof ExpressionSyntax.StringLiteral text)) {
            return column;
        }
        DataType type =
                columns.stream()
                        .filter(known -> known.name().equals(column.name()))
                        .map(Column::type)
                        .findFirst()
                        .orElseGet(() ->
                                column.type() == null
                                        ? DataType.STRING
                                        : new Binder(environment, from).ownType(column.type()));
        if (to.equals(Dialect.STORED)
                && (type == null || type.isDate() || type.isDateTime())
                && text.text().matches("(?i)\\s*(now|today|tomorrow|yesterday)\\b.*")) {
            throw text.position()
                    .error(
                            ErrorCode.NOT_IMPLEMENTED,
                            "PostgreSQL would keep the time at which this default was declared. Write that time, or now() or CURRENT_DATE for each row's own.");
        }
        return type != null && type.bare().equals(DataType.STRING)
                ? column
                : column.mapExpressions(_ -> marked(text));
    }

    private ExpressionSyntax restated(ExpressionSyntax syntax) {
        if (syntax instanceof ExpressionSyntax.Call call) {
            List<ExpressionSyntax> arguments = call.arguments();
            // The parts of a key stay parts.
            if (call.name().equals("tuple")) {
                return new ExpressionSyntax.Call(
                        call.name(),
                        arguments.stream().map(this::restated).toList(),
                        call.position());
            }
            if (call.name().equals(ExpressionSyntax.IN_DIALECT)
                    && arguments.size() == 2
                    && arguments.getFirst() instanceof ExpressionSyntax.StringLiteral name) {
                return to.equals(Dialect.STORED) && name.text().equals(to.name())
                        ? arguments.getLast()
                        : syntax;
            }
        }
        if (from.equals(to) || meaning(syntax, from).equals(meaning(syntax, to))) {
            return syntax;
        }
        return marked(syntax);
    }

    private ExpressionSyntax marked(ExpressionSyntax syntax) {
        Position at = syntax.position();
        return new ExpressionSyntax.Call(
                ExpressionSyntax.IN_DIALECT,
                List.of(ExpressionSyntax.StringLiteral.of(from.name(), at), syntax),
                at);
    }

    /// Empty for what is no expression over the columns, such as an engine's bare word. Whoever
    /// needs it to be one reports the error.
    private Optional<Expression> meaning(ExpressionSyntax syntax, Dialect dialect) {
        try {
            return Optional.of(new Binder(environment, dialect).expression(syntax, columns));
        } catch (CoppiceException _) {
            return Optional.empty();
        }
    }
}
