package io.coppice.sql.parse;

import io.coppice.core.error.ErrorCode;
import io.coppice.sql.grammar.SqlParser;
import io.coppice.sql.syntax.ColumnAssignment;
import io.coppice.sql.syntax.ExpressionSyntax;
import io.coppice.sql.syntax.MergeCase;
import io.coppice.sql.syntax.QuerySyntax;
import io.coppice.sql.syntax.Relation;
import io.coppice.sql.syntax.Statement;
import io.coppice.sql.syntax.TableName;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// Builds the syntax of UPDATE, DELETE and MERGE.
final class ChangeBuilder {
    private final QueryBuilder queries;
    private final AlterationBuilder alterations;

    ChangeBuilder(QueryBuilder queries, AlterationBuilder alterations) {
        this.queries = queries;
        this.alterations = alterations;
    }

    static List<ExpressionSyntax> returning(
            SqlParser.@Nullable ReturningContext context, QueryBuilder queries) {
        return context == null ? List.of() : queries.items(context.selectItem());
    }

    Statement build(SqlParser.ChangeContext context, SqlParser.@Nullable WithContext with) {
        TableName table =
                Lexemes.tableName(context.getRuleContext(SqlParser.TableNameContext.class, 0));
        SqlParser.AliasContext named = context.getRuleContext(SqlParser.AliasContext.class, 0);
        String alias = named == null ? null : Lexemes.name(QueryBuilder.name(named));
        ExpressionSyntax condition =
                expression(context.getRuleContext(SqlParser.ExpressionContext.class, 0));
        List<ExpressionSyntax> returning =
                returning(context.getRuleContext(SqlParser.ReturningContext.class, 0), queries);
        List<QuerySyntax.NamedQuery> withQueries =
                queries.after(with, QuerySyntax.Select.allOf(new Relation.Named(table)))
                        .withQueries();
        if (context instanceof SqlParser.MergeContext merge) {
            return new Statement.Merge(
                    MergeCase.Verb.MERGE,
                    withQueries,
                    table,
                    alias,
                    new FromBuilder(queries).from(merge.joined()),
                    condition,
                    merge.mergeCase().stream().map(this::mergeCase).toList(),
                    returning);
        }
        SqlParser.TablesContext source = context.getRuleContext(SqlParser.TablesContext.class, 0);
        List<ColumnAssignment> assignments =
                context instanceof SqlParser.UpdateContext update
                        ? alterations.assignments(update.assignments())
                        : List.of();
        if (with == null && source == null && returning.isEmpty()) {
            return assignments.isEmpty()
                    ? new Statement.Delete(table, alias, condition)
                    : new Statement.Update(table, alias, assignments, condition);
        }
        MergeCase.Verb verb = assignments.isEmpty() ? MergeCase.Verb.DELETE : MergeCase.Verb.UPDATE;
        return new Statement.Merge(
                verb,
                withQueries,
                table,
                alias,
                source == null ? null : queries.from(source),
                condition,
                List.of(MergeCase.always(verb, assignments)),
                returning);
    }

    private @Nullable ExpressionSyntax expression(SqlParser.@Nullable ExpressionContext context) {
        return context == null ? null : queries.expressions().build(context);
    }

    private MergeCase mergeCase(SqlParser.MergeCaseContext context) {
        String side = context.side == null ? "target" : Lexemes.name(context.side);
        MergeCase.Match match =
                context.NOT() == null
                        ? MergeCase.Match.BOTH
                        : side.equals("source")
                                ? MergeCase.Match.TARGET_ONLY
                                : MergeCase.Match.SOURCE_ONLY;
        if (!side.matches("source|target")
                || (context.NOTHING() == null
                        && (context.INSERT() != null) != (match == MergeCase.Match.SOURCE_ONLY))) {
            throw Lexemes.position(context)
                    .error(
                            ErrorCode.SYNTAX_ERROR,
                            "WHEN NOT MATCHED [BY TARGET] can INSERT. WHEN MATCHED and WHEN NOT MATCHED BY SOURCE can UPDATE or DELETE.");
        }
        ExpressionSyntax condition = expression(context.expression());
        if (context.UPDATE() != null) {
            MergeCase update =
                    MergeCase.always(
                            MergeCase.Verb.UPDATE, alterations.assignments(context.assignments()));
            return new MergeCase(
                    match, condition, update.action(), update.columns(), update.values());
        }
        return new MergeCase(
                match,
                condition,
                context.INSERT() != null
                        ? MergeCase.Verb.INSERT
                        : context.DELETE() != null ? MergeCase.Verb.DELETE : null,
                Lexemes.names(context.names()),
                context.row() == null
                        ? List.of()
                        : queries.expressions().list(context.row().expressions()));
    }
}
