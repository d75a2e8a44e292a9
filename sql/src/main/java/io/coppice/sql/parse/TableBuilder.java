package io.coppice.sql.parse;

import io.coppice.core.error.ErrorCode;
import io.coppice.sql.grammar.SqlParser;
import io.coppice.sql.syntax.ExpressionSyntax;
import io.coppice.sql.syntax.Position;
import io.coppice.sql.syntax.Setting;
import io.coppice.sql.syntax.TableSyntax;
import io.coppice.sql.syntax.TableSyntax.Nullability;
import io.coppice.sql.syntax.TypeSyntax;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.antlr.v4.runtime.ParserRuleContext;
import org.jspecify.annotations.Nullable;

/// Builds the definition in one CREATE TABLE.
final class TableBuilder {
    private final ExpressionBuilder expressions;
    private final List<TableSyntax.ColumnDefinition> columns = new ArrayList<>();
    private final List<TableSyntax.IndexDefinition> indexes = new ArrayList<>();
    private final List<ExpressionSyntax> keyColumns = new ArrayList<>();
    private final List<Setting> settings = new ArrayList<>();
    private TableSyntax.@Nullable Engine engine;
    private @Nullable ExpressionSyntax partitionBy;
    private @Nullable ExpressionSyntax primaryKey;
    private @Nullable ExpressionSyntax orderBy;
    private @Nullable ExpressionSyntax clusterBy;
    private @Nullable List<TableSyntax.Expiry> ttl;
    private final List<Setting> properties = new ArrayList<>();
    private @Nullable String comment;
    private @Nullable ExpressionSyntax sampleBy;
    private final List<TableSyntax.Constraint> constraints = new ArrayList<>();
    private final List<TableSyntax.Projection> projections = new ArrayList<>();
    private final QueryBuilder queries;

    TableBuilder(QueryBuilder queries) {
        this.queries = queries;
        this.expressions = queries.expressions();
    }

    TableSyntax build(
            SqlParser.@Nullable TableElementsContext elements,
            List<SqlParser.TableClauseContext> clauses) {
        for (SqlParser.TableElementContext element :
                elements == null
                        ? List.<SqlParser.TableElementContext>of()
                        : elements.tableElement()) {
            if (element.column() != null) {
                columns.addAll(flattened(column(element.column(), true)));
            } else if (element.constraint() != null) {
                constraints.add(constraint(element.constraint()));
            } else if (element.projection() != null) {
                projections.add(projection(element.projection()));
            } else if (element.index() != null) {
                indexes.add(index(element.index()));
            } else {
                primaryKey = once(primaryKey, expressions.build(element.expression()), element);
            }
        }
        if (!keyColumns.isEmpty()) {
            ExpressionSyntax first = keyColumns.getFirst();
            if (primaryKey != null) {
                throw first.position().error(ErrorCode.SYNTAX_ERROR, "PRIMARY KEY is given twice.");
            }
            primaryKey =
                    keyColumns.size() == 1
                            ? first
                            : expressions.call("tuple", first.position(), keyColumns);
        }
        clauses.forEach(this::clause);
        return new TableSyntax(
                        columns,
                        indexes,
                        engine,
                        partitionBy,
                        primaryKey,
                        orderBy,
                        clusterBy,
                        ttl == null ? List.of() : ttl,
                        properties,
                        settings,
                        comment,
                        TableSyntax.Extras.NONE
                                .withConstraints(constraints)
                                .withProjections(projections)
                                .withSampleBy(sampleBy))
                .withDeclared(columns);
    }

    TableSyntax.Constraint constraint(SqlParser.ConstraintContext context) {
        return new TableSyntax.Constraint(
                context.identifier() == null ? "" : Lexemes.name(context.identifier()),
                expressions.build(context.expression()),
                context.CHECK() != null);
    }

    TableSyntax.Projection projection(SqlParser.ProjectionContext context) {
        return new TableSyntax.Projection(
                Lexemes.name(context.identifier()), queries.select(context.select()));
    }

    /// `n Nested(a T, b U)` is the arrays `n.a` and `n.b`.
    private static List<TableSyntax.ColumnDefinition> flattened(
            TableSyntax.ColumnDefinition column) {
        TypeSyntax type = column.type();
        if (type == null || !type.name().equals("Nested")) {
            return List.of(column);
        }
        if (type.arguments().isEmpty()
                || column.defaultValue() != null
                || !type.arguments().stream().allMatch(TypeSyntax.Named.class::isInstance)) {
            throw type.position()
                    .error(
                            ErrorCode.BAD_ARGUMENTS,
                            "Write Nested(name Type, ...), without a default.");
        }
        return type.arguments().stream()
                .map(TypeSyntax.Named.class::cast)
                .map(field ->
                        column.named(column.name() + "." + field.name())
                                .withType(
                                        new TypeSyntax(
                                                "Array",
                                                List.of(new TypeSyntax.Nested(field.type())),
                                                type.position()),
                                        column.nullability()))
                .toList();
    }

    /// A rule that only picks another codec is left out, since Coppice chooses its own.
    List<TableSyntax.Expiry> ttl(List<SqlParser.ExpiryContext> rules) {
        return rules.stream()
                .filter(rule -> rule.CODEC() == null)
                .map(rule ->
                        new TableSyntax.Expiry(
                                expressions.build(rule.time),
                                rule.where == null ? null : expressions.build(rule.where),
                                expressions.list(rule.keys),
                                rule.assignments() == null
                                        ? List.of()
                                        : new AlterationBuilder(queries, this)
                                                .assignments(rule.assignments()),
                                rule.destination() == null
                                        ? null
                                        : destination(rule.destination())))
                .toList();
    }

    static TableSyntax.Destination destination(SqlParser.DestinationContext to) {
        return new TableSyntax.Destination(
                to.VOLUME_WORD() != null, Lexemes.text(to.STRING()), Lexemes.position(to));
    }

    private void clause(SqlParser.TableClauseContext clause) {
        if (clause.engine() != null) {
            engine = once(engine, engine(clause.engine()), clause);
        } else if (clause.settings() != null) {
            settings.addAll(QueryBuilder.settings(clause.settings().setting()));
        } else if (clause.COMMENT() != null) {
            comment = once(comment, Lexemes.text(clause.STRING()), clause);
        } else if (clause.PARTITION() != null) {
            partitionBy = once(partitionBy, expressions.build(clause.expression()), clause);
        } else if (clause.CLUSTER() != null) {
            clusterBy = once(clusterBy, expressions.build(clause.expression()), clause);
        } else if (clause.SAMPLE() != null) {
            sampleBy = once(sampleBy, expressions.build(clause.expression()), clause);
        } else if (clause.TTL() != null) {
            ttl = once(ttl, ttl(clause.expiry()), clause);
        } else if (clause.WITH() != null) {
            QueryBuilder.settings(clause.setting())
                    .forEach(each ->
                            (each.name().equals(TableSyntax.HISTORY_RETENTION)
                                            ? settings
                                            : properties)
                                    .add(each));
        } else if (clause.retention() != null) {
            settings.add(Periods.retention(clause.retention()));
        } else if (clause.ORDER() != null) {
            orderBy = once(orderBy, expressions.build(clause.expression()), clause);
        } else {
            primaryKey = once(primaryKey, expressions.build(clause.expression()), clause);
        }
    }

    /// A column that is added to a table or changed. A Nested one is several.
    List<TableSyntax.ColumnDefinition> loneColumn(SqlParser.ColumnContext context, boolean isNew) {
        TableSyntax.ColumnDefinition column = column(context, isNew);
        if (!keyColumns.isEmpty()) {
            throw column.position()
                    .error(
                            ErrorCode.NOT_IMPLEMENTED,
                            "A table gets its PRIMARY KEY when it is created.");
        }
        return flattened(column);
    }

    /// The constraints that have stood among the options of columns since the last call.
    List<TableSyntax.Constraint> takeConstraints() {
        List<TableSyntax.Constraint> taken = List.copyOf(constraints);
        constraints.clear();
        return taken;
    }

    private TableSyntax.ColumnDefinition column(SqlParser.ColumnContext context, boolean isNew) {
        String name = Lexemes.columnName(context.columnName());
        Position position = Lexemes.position(context);
        TableSyntax.Origin origin = null;
        ExpressionSyntax expiry = null;
        Nullability nullability = null;
        ExpressionSyntax defaultValue = null;
        String columnComment = null;
        List<ExpressionSyntax> codecs = null;
        TypeSyntax type = context.type() == null ? null : TypeBuilder.build(context.type());
        for (SqlParser.ColumnOptionContext option : context.columnOption()) {
            if (option.NULL() != null) {
                Nullability stated = option.NOT() == null ? Nullability.NULL : Nullability.NOT_NULL;
                nullability = once(nullability, stated, option);
            } else if (option.origin != null) {
                origin =
                        once(
                                origin,
                                TableSyntax.Origin.valueOf(
                                        option.origin.getText().toUpperCase(Locale.ROOT)),
                                option);
                defaultValue =
                        option.expression() == null ? null : expressions.build(option.expression());
            } else if (option.CHECK() != null) {
                constraints.add(
                        new TableSyntax.Constraint(
                                option.identifier() == null
                                        ? ""
                                        : Lexemes.name(option.identifier()),
                                expressions.build(option.expression()),
                                true));
            } else if (option.TTL() != null) {
                expiry = once(expiry, expressions.build(option.expression()), option);
            } else if (option.COMMENT() != null) {
                columnComment = once(columnComment, Lexemes.text(option.STRING()), option);
            } else if (option.COLLATION() != null) {
                if (type == null) {
                    throw position.error(
                            ErrorCode.SYNTAX_ERROR, "COLLATE needs the column's type.");
                }
                type =
                        new TypeSyntax(
                                "Collate",
                                List.of(
                                        new TypeSyntax.Nested(type),
                                        new TypeSyntax.Label(
                                                Lexemes.name(option.identifier()), null)),
                                type.position());
            } else if (option.CODEC() != null) {
                codecs = once(codecs, expressions.list(option.expressions()), option);
            } else {
                keyColumns.add(new ExpressionSyntax.Name(List.of(name), position));
            }
        }
        if (isNew && context.type() == null && defaultValue == null) {
            throw position.error(
                    ErrorCode.SYNTAX_ERROR, "Column " + name + " needs a type or a DEFAULT.");
        }
        return new TableSyntax.ColumnDefinition(
                name,
                type,
                nullability == null ? Nullability.UNSTATED : nullability,
                defaultValue,
                columnComment,
                codecs == null ? List.of() : codecs,
                position,
                origin == null ? TableSyntax.Origin.DEFAULT : origin,
                expiry);
    }

    TableSyntax.IndexDefinition index(SqlParser.IndexContext context) {
        return new TableSyntax.IndexDefinition(
                Lexemes.name(context),
                expressions.build(context.expression()),
                Lexemes.name(context.kind),
                expressions.list(context.expressions()),
                context.INTEGER() == null ? 1 : Lexemes.smallInteger(context.INTEGER()),
                Lexemes.position(context));
    }

    TableSyntax.Engine engine(SqlParser.EngineContext context) {
        return new TableSyntax.Engine(
                context.NULL() != null ? "Null" : Lexemes.name(context.identifier()),
                expressions.list(context.expressions()),
                Lexemes.position(context));
    }

    private static <T> T once(@Nullable T earlier, T value, ParserRuleContext clause) {
        if (earlier != null) {
            throw Lexemes.position(clause)
                    .error(
                            ErrorCode.SYNTAX_ERROR,
                            "The clause that starts with "
                                    + clause.getStart().getText()
                                    + " is given twice.");
        }
        return value;
    }
}
