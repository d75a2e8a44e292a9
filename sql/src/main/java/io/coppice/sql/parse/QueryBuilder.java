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
import org.antlr.v4.runtime.ParserRuleContext;
import org.antlr.v4.runtime.Token;
import org.jspecify.annotations.Nullable;

/// Builds the syntax of a query.
final class QueryBuilder {
    private final ExpressionBuilder expressions = new ExpressionBuilder(this);
    private final FromBuilder tables = new FromBuilder(this);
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
        QuerySyntax first = term(context.with(), context.select(), context.enclosed());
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

    QuerySyntax select(SqlParser.SelectContext context) {
        return select(context, true);
    }

    private QuerySyntax term(SqlParser.QueryTermContext context) {
        return term(context.with(), context.select(), context.enclosed());
    }

    private QuerySyntax term(
            SqlParser.@Nullable WithContext with,
            SqlParser.@Nullable SelectContext select,
            SqlParser.EnclosedContext enclosed) {
        if (select != null) {
            return after(with, select(select, true));
        }
        QuerySyntax query = finished(query(enclosed.query()), enclosed.orderBy(), enclosed.limit());
        return with == null
                ? query
                : after(
                        with,
                        QuerySyntax.Select.allOf(new Relation.Derived(query, query.position())));
    }

    /// A SELECT with the WITH clause that stands before it.
    QuerySyntax.Select after(SqlParser.@Nullable WithContext with, QuerySyntax.Select select) {
        if (with == null) {
            return select;
        }
        List<QuerySyntax.NamedQuery> queries = new ArrayList<>();
        List<ExpressionSyntax.Aliased> values = new ArrayList<>();
        for (SqlParser.WithItemContext item : with.withItem()) {
            String name = Lexemes.name(item.identifier());
            if (item.query() != null) {
                queries.add(
                        new QuerySyntax.NamedQuery(
                                name,
                                Lexemes.names(item.names()),
                                query(item.query()),
                                with.RECURSIVE() != null,
                                item.MATERIALIZED() != null && item.NOT() == null));
            } else {
                ExpressionSyntax value = expressions.build(item.expression());
                values.add(new ExpressionSyntax.Aliased(value, name, value.position()));
            }
        }
        return select.completed(queries, values, select.withTies());
    }

    /// ORDER BY and LIMIT after the parentheses of the last operand apply to the whole query. The
    /// dialect says whether those of a last operand without parentheses do.
    private QuerySyntax setOperation(QuerySyntax first, List<SqlParser.SetBranchContext> rest) {
        QuerySyntax whole = combine(first, rest);
        SqlParser.QueryTermContext last = rest.getLast().queryTerm();
        if (!endsWholeQuery(last)) {
            return last.enclosed() == null || last.with() != null
                    ? whole
                    : finished(whole, last.enclosed().orderBy(), last.enclosed().limit());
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
                ? after(context.with(), select(context.select(), !endsWholeQuery(context)))
                : context.with() != null ? term(context) : query(context.enclosed().query());
    }

    private static List<Setting> settings(SqlParser.SelectContext select) {
        return select.settings() == null ? List.of() : settings(select.settings().setting());
    }

    private QuerySyntax finished(
            QuerySyntax query,
            SqlParser.@Nullable OrderByContext order,
            SqlParser.@Nullable LimitContext limit) {
        return order == null && limit == null
                ? query
                : allOf(new Relation.Derived(query, query.position()), order, limit);
    }

    private QuerySyntax.Select allOf(
            Relation relation,
            SqlParser.@Nullable OrderByContext order,
            SqlParser.@Nullable LimitContext limit) {
        Cut cut = cut(limit, null);
        return QuerySyntax.Select.allOf(
                        new QuerySyntax.Source(relation, null, List.of(), false),
                        expressions.sortItems(order),
                        cut.by,
                        cut.count,
                        cut.offset)
                .completed(List.of(), List.of(), cut.withTies);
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
                                branch.ALL() != null || branch.DISTINCT() != null,
                                first.position()));
            } else {
                operands.add(operand);
                operators.add(branch);
            }
        }
        List<QuerySyntax> branches = new ArrayList<>(operands.subList(0, 1));
        int distinct = 0;
        int unstated = 0;
        for (int i = 0; i < operators.size(); i++) {
            boolean all = operators.get(i).ALL() != null;
            if (operators.get(i).UNION() != null) {
                branches.add(operands.get(i + 1));
                if (operators.get(i).DISTINCT() != null || (!all && dialect.isStandard())) {
                    distinct = branches.size();
                } else if (!all) {
                    unstated = branches.size();
                }
            } else {
                branches =
                        new ArrayList<>(
                                List.of(
                                        new QuerySyntax.SetOperation(
                                                QuerySyntax.SetOperator.EXCEPT,
                                                union(branches, distinct, unstated),
                                                operands.get(i + 1),
                                                !all,
                                                all || operators.get(i).DISTINCT() != null,
                                                first.position())));
                distinct = 0;
                unstated = 0;
            }
        }
        return union(branches, distinct, unstated);
    }

    /// A UNION DISTINCT removes the duplicates of all that stands left of it, so any chain is a
    /// distinct union of its first `distinct` branches, then a union of the first `unstated` that a
    /// setting decides on, and then branches that keep theirs.
    private static QuerySyntax union(List<QuerySyntax> branches, int distinct, int unstated) {
        join(branches, distinct, true, true);
        join(branches, unstated - Math.max(0, distinct - 1), true, false);
        join(branches, branches.size(), false, true);
        return branches.getFirst();
    }

    private static void join(
            List<QuerySyntax> branches, int count, boolean distinct, boolean stated) {
        if (count > 1) {
            List<QuerySyntax> head = List.copyOf(branches.subList(0, count));
            branches.subList(1, count).clear();
            branches.set(
                    0, new QuerySyntax.Union(head, distinct, stated, head.getFirst().position()));
        }
    }

    /// The clauses that cut rows off.
    private record Cut(
            QuerySyntax.@Nullable LimitBy by,
            @Nullable ExpressionSyntax count,
            @Nullable ExpressionSyntax offset,
            boolean withTies) {}

    private Cut cut(SqlParser.@Nullable LimitContext limit, QuerySyntax.@Nullable LimitBy earlier) {
        if (limit == null) {
            return new Cut(earlier, null, null, false);
        }
        boolean offsetFirst = limit.countAfterOffset != null;
        SqlParser.ExpressionContext count =
                offsetFirst
                        ? limit.countAfterOffset
                        : limit.fetch() == null ? limit.count : limit.fetch().count;
        SqlParser.ExpressionContext skipped = offsetFirst ? limit.count : limit.offset;
        ExpressionSyntax offset = skipped == null ? null : expressions.build(skipped);
        if (limit.keys == null) {
            SqlParser.FetchContext fetch = limit.fetch();
            ExpressionSyntax most =
                    count != null
                            ? (count.getText().equalsIgnoreCase("ALL") && dialect.isStandard()
                                    ? null
                                    : expressions.build(count))
                            : fetch == null
                                    ? null
                                    : new ExpressionSyntax.IntegerLiteral(
                                            BigInteger.ONE, Lexemes.position(limit));
            return new Cut(
                    earlier,
                    most,
                    offset,
                    limit.TIES() != null || (fetch != null && fetch.TIES() != null));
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
    private QuerySyntax.Select select(SqlParser.SelectContext context, boolean ordered) {
        Position position = Lexemes.position(context);
        if (context.SELECT() == null) {
            Relation relation =
                    context.VALUES() != null
                            ? new Relation.Values(
                                    context.row().stream()
                                            .map(row -> expressions.list(row.expressions()))
                                            .toList(),
                                    position)
                            : new Relation.Named(Lexemes.tableName(context.tableName()));
            return ordered
                    ? allOf(relation, context.orderBy(), context.limit())
                            .withSettings(settings(context))
                    : QuerySyntax.Select.allOf(relation);
        }
        List<ExpressionSyntax> items =
                context.NO_COLUMNS() != null
                        ? List.of(expressions.call(QuerySyntax.NO_COLUMNS, position))
                        : items(context.selectItem());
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
                List.of(),
                List.of(),
                context.DISTINCT() != null && context.distinctOn == null,
                items,
                context.FROM() == null ? null : from(context.tables()),
                context.prewhere == null ? null : expressions.build(context.prewhere),
                context.where == null ? null : expressions.build(context.where),
                context.groupWith == null
                        ? keys
                        : List.of(expressions.call(context.groupWith.getText(), position, keys)),
                context.TOTALS() == null ? QuerySyntax.Totals.NONE : QuerySyntax.Totals.WANTED,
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
                cut.withTies,
                ordered ? settings(context) : List.of(),
                Lexemes.position(context));
    }

    List<ExpressionSyntax> items(List<SqlParser.SelectItemContext> contexts) {
        List<ExpressionSyntax> items = new ArrayList<>();
        for (SqlParser.SelectItemContext item : contexts) {
            items.add(item(item));
        }
        return items;
    }

    private ExpressionSyntax item(SqlParser.SelectItemContext context) {
        ExpressionSyntax value = expressions.build(context.expression());
        return context.alias() == null
                ? value
                : context.alias().word != null
                        ? new ExpressionSyntax.Aliased(
                                value, context.alias().word.getText(), value.position())
                        : expressions.alias(value, name(context.alias()));
    }

    static ParserRuleContext name(SqlParser.AliasContext alias) {
        if (alias.word != null) {
            throw Lexemes.position(alias.word)
                    .error(
                            ErrorCode.SYNTAX_ERROR,
                            "A table cannot be named " + alias.word.getText() + ".");
        }
        return alias.identifier() != null ? alias.identifier() : alias.bareName();
    }

    QuerySyntax.From from(SqlParser.TablesContext context) {
        return tables.from(context);
    }

    Relation relation(SqlParser.RelationContext context) {
        return tables.relation(context, null);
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
                        default ->
                                context.textMap() != null
                                        ? context.textMap().getText()
                                        : last.getText();
                    };
            settings.add(
                    new Setting(
                            context.PROFILE_WORD() != null ? "profile" : Lexemes.name(context),
                            value,
                            Lexemes.position(context)));
        }
        return settings;
    }
}
