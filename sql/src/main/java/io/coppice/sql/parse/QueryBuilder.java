package io.coppice.sql.parse;

import io.coppice.core.error.ErrorCode;
import io.coppice.sql.dialect.Dialect;
import io.coppice.sql.grammar.SqlLexer;
import io.coppice.sql.grammar.SqlParser;
import io.coppice.sql.syntax.ExpressionSyntax;
import io.coppice.sql.syntax.Limits;
import io.coppice.sql.syntax.Position;
import io.coppice.sql.syntax.QuerySyntax;
import io.coppice.sql.syntax.Relation;
import io.coppice.sql.syntax.Setting;
import io.coppice.sql.syntax.SqlText;
import io.coppice.sql.syntax.WindowSyntax;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.antlr.v4.runtime.ParserRuleContext;
import org.antlr.v4.runtime.Token;
import org.jspecify.annotations.Nullable;

/// Builds the syntax of a query.
final class QueryBuilder {
    private final ExpressionBuilder expressions = new ExpressionBuilder(this);
    private final Dialect dialect;

    QueryBuilder(Dialect dialect) {
        this.dialect = dialect;
    }

    Dialect dialect() {
        return dialect;
    }

    ExpressionBuilder expressions() {
        return expressions;
    }

    QuerySyntax query(SqlParser.QueryContext context) {
        List<SqlParser.SetBranchContext> rest = context.setBranch();
        return rest.isEmpty()
                ? term(context.queryTerm())
                : setOperation(term(context.queryTerm()), rest);
    }

    QuerySyntax query(SqlParser.BareQueryContext context) {
        QuerySyntax first = select(context.select(), true);
        return context.setBranch().isEmpty() ? first : setOperation(first, context.setBranch());
    }

    /// The query with new names for its first columns, if there are any.
    static QuerySyntax renamed(QuerySyntax query, SqlParser.@Nullable NamesContext names) {
        return names == null
                ? query
                : QuerySyntax.Select.allOf(
                        new QuerySyntax.Source(
                                new Relation.Derived(query, query.position()),
                                "renamed",
                                Lexemes.names(names),
                                false),
                        List.of(),
                        null,
                        null,
                        null);
    }

    private QuerySyntax term(SqlParser.QueryTermContext context) {
        return context.select() != null
                ? select(context.select(), true)
                : finished(query(context.query()), context.orderBy(), context.limit());
    }

    /// ORDER BY and LIMIT after the parentheses of the last operand apply to the whole query. The
    /// dialect says whether those of a last operand without parentheses do.
    private QuerySyntax setOperation(QuerySyntax first, List<SqlParser.SetBranchContext> rest) {
        QuerySyntax whole = combine(first, rest);
        SqlParser.QueryTermContext last = rest.getLast().queryTerm();
        if (!endsWholeQuery(last)) {
            return finished(whole, last.orderBy(), last.limit());
        }
        SqlParser.SelectContext select = last.select();
        return ((QuerySyntax.Select) finished(whole, select.orderBy(), select.limit()))
                .withSettings(settings(select));
    }

    private boolean endsWholeQuery(SqlParser.QueryTermContext last) {
        SqlParser.SelectContext select = last.select();
        return dialect.isStandard()
                && select != null
                && (select.orderBy() != null || select.limit() != null);
    }

    private QuerySyntax lastOperand(SqlParser.QueryTermContext context) {
        return context.select() != null
                ? select(context.select(), !endsWholeQuery(context))
                : query(context.query());
    }

    private static List<Setting> settings(SqlParser.SelectContext select) {
        return select.settings() == null ? List.of() : settings(select.settings().setting());
    }

    private QuerySyntax finished(
            QuerySyntax query,
            SqlParser.@Nullable OrderByContext order,
            SqlParser.@Nullable LimitContext limit) {
        if (order == null && limit == null) {
            return query;
        }
        Cut cut = cut(limit, null);
        return QuerySyntax.Select.allOf(
                new QuerySyntax.Source(
                        new Relation.Derived(query, query.position()), null, List.of(), false),
                expressions.sortItems(order),
                cut.by,
                cut.count,
                cut.offset);
    }

    /// INTERSECT binds first, and the others go from left to right.
    private QuerySyntax combine(QuerySyntax first, List<SqlParser.SetBranchContext> rest) {
        if (rest.stream().filter(branch -> branch.UNION() == null).count()
                > Limits.QUERY_DEPTH / 2) {
            throw first.position()
                    .error(
                            ErrorCode.TOO_DEEP_SUBQUERIES,
                            "A query may chain at most "
                                    + Limits.QUERY_DEPTH / 2
                                    + " of INTERSECT and EXCEPT.");
        }
        List<QuerySyntax> operands = new ArrayList<>(List.of(first));
        List<SqlParser.SetBranchContext> operators = new ArrayList<>();
        for (int i = 0; i < rest.size(); i++) {
            SqlParser.SetBranchContext branch = rest.get(i);
            QuerySyntax operand =
                    i == rest.size() - 1
                            ? lastOperand(branch.queryTerm())
                            : term(branch.queryTerm());
            if (branch.INTERSECT() != null) {
                operands.add(
                        new QuerySyntax.SetOperation(
                                QuerySyntax.SetOperator.INTERSECT,
                                operands.removeLast(),
                                operand,
                                branch.ALL() == null,
                                first.position()));
            } else {
                operands.add(operand);
                operators.add(branch);
            }
        }
        List<QuerySyntax> branches = new ArrayList<>(operands.subList(0, 1));
        int distinct = 0;
        for (int i = 0; i < operators.size(); i++) {
            boolean all = operators.get(i).ALL() != null;
            if (operators.get(i).UNION() != null) {
                branches.add(operands.get(i + 1));
                distinct = all ? distinct : branches.size();
            } else {
                branches =
                        new ArrayList<>(
                                List.of(
                                        new QuerySyntax.SetOperation(
                                                QuerySyntax.SetOperator.EXCEPT,
                                                union(branches, distinct),
                                                operands.get(i + 1),
                                                !all,
                                                first.position())));
                distinct = 0;
            }
        }
        return union(branches, distinct);
    }

    /// A UNION DISTINCT removes the duplicates of all that stands left of it, so any chain is a
    /// distinct union of its first `distinct` branches, followed by branches that keep theirs.
    private static QuerySyntax union(List<QuerySyntax> branches, int distinct) {
        Position position = branches.getFirst().position();
        if (distinct > 0) {
            List<QuerySyntax> head = List.copyOf(branches.subList(0, distinct));
            branches.subList(1, distinct).clear();
            branches.set(0, new QuerySyntax.Union(head, true, position));
        }
        return branches.size() == 1
                ? branches.getFirst()
                : new QuerySyntax.Union(branches, false, position);
    }

    /// The clauses that cut rows off.
    private record Cut(
            QuerySyntax.@Nullable LimitBy by,
            @Nullable ExpressionSyntax count,
            @Nullable ExpressionSyntax offset) {}

    private Cut cut(SqlParser.@Nullable LimitContext limit, QuerySyntax.@Nullable LimitBy earlier) {
        if (limit == null) {
            return new Cut(earlier, null, null);
        }
        boolean offsetFirst = limit.countAfterOffset != null;
        SqlParser.ExpressionContext count =
                offsetFirst
                        ? limit.countAfterOffset
                        : limit.fetch() == null ? limit.count : limit.fetch().count;
        SqlParser.ExpressionContext skipped = offsetFirst ? limit.count : limit.offset;
        ExpressionSyntax offset = skipped == null ? null : expressions.build(skipped);
        if (limit.keys == null) {
            return new Cut(earlier, count == null ? null : expressions.build(count), offset);
        }
        if (earlier != null) {
            throw Lexemes.position(limit)
                    .error(
                            ErrorCode.SYNTAX_ERROR,
                            "A SELECT takes only one LIMIT BY or DISTINCT ON.");
        }
        return cut(
                limit.limit(),
                new QuerySyntax.LimitBy(
                        expressions.build(count), offset, expressions.list(limit.keys)));
    }

    /// @param ordered whether its ORDER BY, LIMIT and SETTINGS are its own
    private QuerySyntax select(SqlParser.SelectContext context, boolean ordered) {
        List<QuerySyntax.NamedQuery> withQueries = new ArrayList<>();
        List<ExpressionSyntax.Aliased> withValues = new ArrayList<>();
        for (SqlParser.WithItemContext item : context.withItem()) {
            String name = Lexemes.name(item.identifier());
            if (item.query() != null) {
                withQueries.add(
                        new QuerySyntax.NamedQuery(
                                name, renamed(query(item.query()), item.names())));
            } else {
                ExpressionSyntax value = expressions.build(item.expression());
                withValues.add(new ExpressionSyntax.Aliased(value, name, value.position()));
            }
        }
        List<ExpressionSyntax> items = new ArrayList<>();
        for (SqlParser.SelectItemContext item : context.selectItem()) {
            items.add(item(item));
        }
        Position position = Lexemes.position(context);
        Cut cut =
                cut(
                        ordered ? context.limit() : null,
                        context.distinctOn == null
                                ? null
                                : new QuerySyntax.LimitBy(
                                        new ExpressionSyntax.IntegerLiteral(
                                                BigInteger.ONE, position),
                                        null,
                                        expressions.list(context.distinctOn)));
        List<ExpressionSyntax> keys = expressions.list(context.groupBy);
        return new QuerySyntax.Select(
                withQueries,
                withValues,
                context.DISTINCT() != null && context.distinctOn == null,
                items,
                context.FROM() == null ? null : from(context),
                context.prewhere == null ? null : expressions.build(context.prewhere),
                context.where == null ? null : expressions.build(context.where),
                context.groupWith == null
                        ? keys
                        : List.of(expressions.call(context.groupWith.getText(), position, keys)),
                context.having == null ? null : expressions.build(context.having),
                context.namedWindow().stream()
                        .map(named ->
                                new WindowSyntax.Named(
                                        Lexemes.name(named.identifier()),
                                        WindowBuilder.build(named.window(), expressions)))
                        .toList(),
                context.qualify == null ? null : expressions.build(context.qualify),
                expressions.sortItems(ordered ? context.orderBy() : null),
                cut.by,
                cut.count,
                cut.offset,
                ordered ? settings(context) : List.of(),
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

    private QuerySyntax.From from(SqlParser.SelectContext context) {
        QuerySyntax.Source first = source(context.aliasedRelation());
        List<QuerySyntax.Addition> joins = new ArrayList<>();
        for (SqlParser.JoinContext join : context.join()) {
            joins.add(
                    join.ARRAY() != null
                            ? new QuerySyntax.ArrayJoin(
                                    expressions.list(join.expressions()), join.LEFT() != null)
                            : new QuerySyntax.Join(
                                    kind(join),
                                    strictness(join),
                                    source(join.aliasedRelation()),
                                    join.ON() == null ? null : expressions.build(join.expression()),
                                    Lexemes.names(join.identifier()),
                                    Lexemes.position(join)));
        }
        return new QuerySyntax.From(first, joins);
    }

    private static QuerySyntax.Strictness strictness(SqlParser.JoinContext join) {
        return join.strictness() == null
                ? QuerySyntax.Strictness.ALL
                : QuerySyntax.Strictness.valueOf(
                        join.strictness().getText().toUpperCase(Locale.ROOT));
    }

    private static QuerySyntax.JoinKind kind(SqlParser.JoinContext join) {
        if (join.ON() == null && join.USING() == null) {
            return QuerySyntax.JoinKind.CROSS;
        }
        if (join.OUTER() != null
                && (join.direction() == null || join.direction().INNER() != null)) {
            throw Lexemes.position(join)
                    .error(ErrorCode.SYNTAX_ERROR, "An OUTER JOIN is LEFT, RIGHT or FULL.");
        }
        if (join.direction() != null) {
            return QuerySyntax.JoinKind.valueOf(
                    join.direction().getText().toUpperCase(Locale.ROOT));
        }
        return strictness(join) == QuerySyntax.Strictness.SEMI
                        || strictness(join) == QuerySyntax.Strictness.ANTI
                ? QuerySyntax.JoinKind.LEFT
                : QuerySyntax.JoinKind.INNER;
    }

    private QuerySyntax.Source source(SqlParser.AliasedRelationContext context) {
        return new QuerySyntax.Source(
                relation(context.relation()),
                context.alias() == null ? null : Lexemes.name(name(context.alias())),
                Lexemes.names(context.names()),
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
        for (SqlParser.TableArgumentContext argument : context.tableArgument()) {
            ExpressionSyntax value = expressions.build(argument.aliased());
            arguments.add(
                    argument.identifier() == null
                            ? value
                            : expressions.named(argument.identifier(), value));
        }
        // TABLE(f(x)) is the standard's way to write f(x).
        return name.equalsIgnoreCase("table")
                        && arguments.size() == 1
                        && arguments.getFirst() instanceof ExpressionSyntax.Call call
                ? new Relation.TableFunction(call.name(), call.arguments(), position)
                : new Relation.TableFunction(name, arguments, position);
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
