package io.coppice.sql.parse;

import io.coppice.sql.grammar.SqlLexer;
import io.coppice.sql.grammar.SqlParser;
import io.coppice.sql.syntax.ExpressionSyntax;
import io.coppice.sql.syntax.Position;
import io.coppice.sql.syntax.QuerySyntax;
import io.coppice.sql.syntax.Relation;
import io.coppice.sql.syntax.Setting;
import io.coppice.sql.syntax.SqlText;
import java.util.ArrayList;
import java.util.List;
import org.antlr.v4.runtime.ParserRuleContext;
import org.antlr.v4.runtime.Token;

/// Builds the syntax of a query.
final class QueryBuilder {
    private final ExpressionBuilder expressions = new ExpressionBuilder(this);

    ExpressionBuilder expressions() {
        return expressions;
    }

    QuerySyntax query(SqlParser.QueryContext context) {
        return union(term(context.queryTerm()), context.unionBranch());
    }

    QuerySyntax query(SqlParser.BareQueryContext context) {
        return union(select(context.select()), context.unionBranch());
    }

    private QuerySyntax term(SqlParser.QueryTermContext context) {
        return context.select() != null ? select(context.select()) : query(context.query());
    }

    /// A UNION DISTINCT removes the duplicates of all that stands left of it, so any chain is one
    /// distinct union followed by branches that keep theirs.
    private QuerySyntax union(QuerySyntax first, List<SqlParser.UnionBranchContext> rest) {
        List<QuerySyntax> branches = new ArrayList<>(List.of(first));
        int distinct = 0;
        for (SqlParser.UnionBranchContext branch : rest) {
            branches.add(term(branch.queryTerm()));
            distinct = branch.ALL() == null ? branches.size() : distinct;
        }
        if (distinct > 0) {
            List<QuerySyntax> head = List.copyOf(branches.subList(0, distinct));
            branches.subList(1, distinct).clear();
            branches.set(0, new QuerySyntax.Union(head, true, first.position()));
        }
        return branches.size() == 1
                ? branches.getFirst()
                : new QuerySyntax.Union(branches, false, first.position());
    }

    private QuerySyntax select(SqlParser.SelectContext context) {
        List<QuerySyntax.NamedQuery> withQueries = new ArrayList<>();
        List<ExpressionSyntax.Aliased> withValues = new ArrayList<>();
        for (SqlParser.WithItemContext item : context.withItem()) {
            String name = Lexemes.name(item.identifier());
            if (item.query() != null) {
                withQueries.add(new QuerySyntax.NamedQuery(name, query(item.query())));
            } else {
                ExpressionSyntax value = expressions.build(item.expression());
                withValues.add(new ExpressionSyntax.Aliased(value, name, value.position()));
            }
        }
        List<ExpressionSyntax> items = new ArrayList<>();
        for (SqlParser.SelectItemContext item : context.selectItem()) {
            items.add(item(item));
        }
        SqlParser.ExpressionContext count = null;
        SqlParser.ExpressionContext offset = null;
        SqlParser.LimitContext limit = context.limit();
        if (limit != null) {
            boolean offsetFirst = limit.countAfterOffset != null;
            count =
                    offsetFirst
                            ? limit.countAfterOffset
                            : limit.fetch() == null ? limit.count : limit.fetch().count;
            offset = offsetFirst ? limit.count : limit.offset;
        }
        return new QuerySyntax.Select(
                withQueries,
                withValues,
                context.DISTINCT() != null,
                items,
                context.FROM() == null ? null : from(context),
                context.prewhere == null ? null : expressions.build(context.prewhere),
                context.where == null ? null : expressions.build(context.where),
                expressions.list(context.groupBy),
                context.having == null ? null : expressions.build(context.having),
                context.sortItem().stream().map(this::sortItem).toList(),
                count == null ? null : expressions.build(count),
                offset == null ? null : expressions.build(offset),
                context.settings() == null ? List.of() : settings(context.settings().setting()),
                Lexemes.position(context));
    }

    private ExpressionSyntax item(SqlParser.SelectItemContext context) {
        if (context.expression() == null) {
            SqlParser.ExceptColumnsContext except = context.exceptColumns();
            return new ExpressionSyntax.Star(
                    Lexemes.names(context.identifier()),
                    except == null ? List.of() : Lexemes.names(except.identifier()),
                    Lexemes.position(context));
        }
        ExpressionSyntax value = expressions.build(context.expression());
        return context.alias() == null ? value : expressions.alias(value, name(context.alias()));
    }

    static ParserRuleContext name(SqlParser.AliasContext alias) {
        return alias.identifier() != null ? alias.identifier() : alias.bareName();
    }

    private QuerySyntax.SortItem sortItem(SqlParser.SortItemContext context) {
        return new QuerySyntax.SortItem(
                expressions.build(context.aliased()),
                context.DESC() != null,
                context.FIRST() != null);
    }

    private QuerySyntax.From from(SqlParser.SelectContext context) {
        QuerySyntax.Source first = source(context.aliasedRelation());
        List<QuerySyntax.Join> joins = new ArrayList<>();
        for (SqlParser.JoinContext join : context.join()) {
            joins.add(
                    new QuerySyntax.Join(
                            kind(join),
                            source(join.aliasedRelation()),
                            join.ON() == null ? null : expressions.build(join.expression()),
                            Lexemes.names(join.identifier()),
                            Lexemes.position(join)));
        }
        return new QuerySyntax.From(first, joins);
    }

    private static QuerySyntax.JoinKind kind(SqlParser.JoinContext join) {
        if (join.ON() == null && join.USING() == null) {
            return QuerySyntax.JoinKind.CROSS;
        }
        if (join.LEFT() != null) {
            return QuerySyntax.JoinKind.LEFT;
        }
        if (join.RIGHT() != null) {
            return QuerySyntax.JoinKind.RIGHT;
        }
        return join.FULL() != null ? QuerySyntax.JoinKind.FULL : QuerySyntax.JoinKind.INNER;
    }

    private QuerySyntax.Source source(SqlParser.AliasedRelationContext context) {
        return new QuerySyntax.Source(
                relation(context.relation()),
                context.alias() == null ? null : Lexemes.name(name(context.alias())),
                context.FINAL() != null);
    }

    Relation relation(SqlParser.RelationContext context) {
        Position position = Lexemes.position(context);
        if (context.query() != null) {
            return new Relation.Derived(query(context.query()), position);
        }
        SqlParser.PeriodContext period = context.period();
        if (period != null) {
            return new Relation.Versioned(
                    Lexemes.tableName(context.tableName()),
                    period.OF() != null
                            ? Relation.Period.AS_OF
                            : period.BETWEEN() != null
                                    ? Relation.Period.BETWEEN
                                    : period.TO() != null
                                            ? Relation.Period.FROM_TO
                                            : Relation.Period.ALL,
                    period.value().stream().map(expressions::value).toList());
        }
        if (context.tableName() != null) {
            return new Relation.Named(Lexemes.tableName(context.tableName()));
        }
        String name = Lexemes.name(context.identifier());
List<ExpressionSyntax> arguments = new ArrayList<>();
for (SqlParser.TableArgumentContext argument : context.tableArgument()) { ExpressionSyntax value = expressions.build(argument.aliased()); arguments.add(argument.identifier() == null ? value : expressions.named(argument.identifier(), value)); }
// TABLE(f(x)) is the standard's way to write f(x).
return name.equalsIgnoreCase("table") && arguments.size() == 1 && arguments.getFirst() instanceof ExpressionSyntax.Call call ? new Relation.TableFunction(call.name(), call.arguments(), position) : new Relation.TableFunction(name, arguments, position);
    }

    static List<Setting> settings(List<SqlParser.SettingContext> contexts) {
        List<Setting> settings = new ArrayList<>();
        for (SqlParser.SettingContext context : contexts) {
            Token last = context.getStop();
            String value =
                    switch (last.getType()) {
                        case SqlLexer.STRING, SqlLexer.QUOTED_IDENTIFIER ->
                                Lexemes.string(last).text();
                        case SqlLexer.TRUE -> "1";
                        case SqlLexer.FALSE -> "0";
                        case SqlLexer.INTEGER, SqlLexer.FRACTION, SqlLexer.NUMBER ->
                                SqlText.of(Lexemes.number(last, context.MINUS() != null));
                        default -> last.getText();
                    };
            settings.add(new Setting(Lexemes.name(context), value, Lexemes.position(context)));
        }
        return settings;
    }
}
