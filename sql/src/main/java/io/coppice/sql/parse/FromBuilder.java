package io.coppice.sql.parse;

import io.coppice.core.error.ErrorCode;
import io.coppice.sql.grammar.SqlParser;
import io.coppice.sql.syntax.ExpressionSyntax;
import io.coppice.sql.syntax.Position;
import io.coppice.sql.syntax.QuerySyntax;
import io.coppice.sql.syntax.Relation;
import io.coppice.sql.syntax.TableName;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/// Builds the syntax of a FROM clause.
final class FromBuilder {
    private final QueryBuilder queries;

    FromBuilder(QueryBuilder queries) {
        this.queries = queries;
    }

    /// To the standard, JOIN binds more tightly than a comma. To ClickHouse they are alike.
    QuerySyntax.From from(SqlParser.TablesContext context) {
        QuerySyntax.From first = from(context.joined(0));
        List<QuerySyntax.Addition> joins = new ArrayList<>(first.joins());
        List<SqlParser.JoinedContext> groups = context.joined();
        for (SqlParser.JoinedContext group : groups.subList(1, groups.size())) {
            QuerySyntax.From next = from(group);
            Position position = Lexemes.position(group);
            boolean nested =
                    queries.dialect().isStandard()
                            && next.joins().stream().allMatch(QuerySyntax.Join.class::isInstance);
            joins.add(
                    new QuerySyntax.Join(
                            QuerySyntax.JoinKind.CROSS,
                            QuerySyntax.Strictness.UNSTATED,
                            nested ? asOne(next, position) : next.first(),
                            null,
                            List.of(),
                            null,
                            false,
                            position));
            joins.addAll(nested ? List.of() : next.joins());
        }
        return new QuerySyntax.From(first.first(), joins);
    }

    private static QuerySyntax.Source asOne(QuerySyntax.From from, Position position) {
        return from.joins().isEmpty()
                ? from.first()
                : new QuerySyntax.Source(
                        new Relation.Joined(from, position), null, List.of(), false);
    }

    QuerySyntax.From from(SqlParser.JoinedContext context) {
        QuerySyntax.Source first = source(context.aliasedRelation());
        List<QuerySyntax.Addition> joins = new ArrayList<>();
        for (SqlParser.JoinContext join : context.join()) {
            Position position = Lexemes.position(join);
            joins.add(
                    join.ARRAY() != null
                            ? new QuerySyntax.ArrayJoin(
                                    queries.expressions().list(join.expressions()),
                                    join.LEFT() != null)
                            : new QuerySyntax.Join(
                                    kind(join),
                                    strictness(join),
                                    join.joined() == null
                                            ? source(join.aliasedRelation())
                                            : asOne(from(join.joined()), position),
                                    join.ON() == null
                                            ? null
                                            : queries.expressions().build(join.expression()),
                                    join.names() != null
                                            ? Lexemes.names(join.names())
                                            : Lexemes.names(join.listed),
                                    join.usingAlias == null ? null : Lexemes.name(join.usingAlias),
                                    join.NATURAL() != null,
                                    position));
        }
        return new QuerySyntax.From(first, joins);
    }

    private static QuerySyntax.Strictness strictness(SqlParser.JoinContext join) {
        return join.strictness() == null
                ? QuerySyntax.Strictness.UNSTATED
                : QuerySyntax.Strictness.valueOf(
                        join.strictness().getText().toUpperCase(Locale.ROOT));
    }

    private static QuerySyntax.JoinKind kind(SqlParser.JoinContext join) {
        if (join.CROSS() != null) {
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

    QuerySyntax.Source source(SqlParser.AliasedRelationContext context) {
        Relation relation = relation(context.relation(), context.definitions());
        if (context.definitions() != null && !(relation instanceof Relation.RowsFrom)) {
            throw Lexemes.position(context.definitions())
                    .error(
                            ErrorCode.SYNTAX_ERROR,
                            "Only the columns of a function can be given types.");
        }
        return new QuerySyntax.Source(
                relation,
                context.alias() == null ? null : Lexemes.name(QueryBuilder.name(context.alias())),
                Lexemes.names(context.names()),
                context.FINAL() != null,
                context.sample() == null
                        ? null
                        : new QuerySyntax.Sample(
                                ratio(context.sample().size),
                                context.sample().offset == null
                                        ? QuerySyntax.Ratio.ZERO
                                        : ratio(context.sample().offset)));
    }

    private static QuerySyntax.Ratio ratio(SqlParser.RatioContext context) {
        List<String> numbers =
                context.number().stream().map(number -> number.getText().replace("_", "")).toList();
        if (!numbers.stream()
                        .allMatch(number ->
                                number.matches(
                                        "(?=.*[0-9])[0-9]{0,40}\\.?[0-9]{0,40}([eE][-+]?[0-9]{1,2})?"))
                || (numbers.size() == 2 && new BigDecimal(numbers.getLast()).signum() == 0)) {
            throw Lexemes.position(context)
                    .error(
                            ErrorCode.SYNTAX_ERROR,
                            "SAMPLE takes a number such as 0.1, 1 / 10 or 10000.");
        }
        return new QuerySyntax.Ratio(
                new BigDecimal(numbers.getFirst()),
                numbers.size() == 2 ? new BigDecimal(numbers.getLast()) : BigDecimal.ONE);
    }

    /// @param definitions the columns that follow its alias, if they have types
    Relation relation(
            SqlParser.RelationContext context, SqlParser.@Nullable DefinitionsContext definitions) {
        Position position = Lexemes.position(context);
        if (context.bareQuery() != null) {
            QuerySyntax query = queries.query(context.bareQuery());
            if (context.LATERAL() != null) {
                return new Relation.Lateral(query, position);
            }
            return query instanceof QuerySyntax.Select select
                            && select.from() != null
                            && select.from().first().relation() instanceof Relation.Values values
                            && select.equals(QuerySyntax.Select.allOf(values))
                    ? values
                    : new Relation.Derived(query, position);
        }
        if (context.joined() != null) {
            return new Relation.Joined(from(context.joined()), position);
        }
        if (context.tableName() != null) {
            return table(Lexemes.tableName(context.tableName()), context.period());
        }
        boolean numbered = context.ORDINALITY() != null;
        if (context.tableCall() != null) {
            Relation.TableFunction call = call(context.tableCall());
            if (context.period() != null) {
                Relation.Versioned past =
                        Periods.versioned(
                                new TableName(null, call.name(), position),
                                context.period(),
                                queries.expressions());
                if (!past.period().isMoment() || definitions != null) {
                    throw position.error(
                            ErrorCode.NOT_IMPLEMENTED,
                            "A table function is read at one time, and with its own columns. Write FOR SYSTEM_TIME AS OF, AT or BEFORE.");
                }
                return new Relation.VersionedCall(call, past.period(), past.times());
            }
            return definitions == null && !numbered
                    ? call
                    : new Relation.RowsFrom(
                            List.of(defined(call, definitions)), numbered, position);
        }
        return new Relation.RowsFrom(
                context.definedCall().stream()
                        .map(each ->
                                defined(
                                        call(each.tableCall()),
                                        each.definitions() != null
                                                ? each.definitions()
                                                : definitions))
                        .toList(),
                numbered,
                position);
    }

    private static Relation.DefinedCall defined(
            Relation.TableFunction call, SqlParser.@Nullable DefinitionsContext columns) {
        return new Relation.DefinedCall(
                call,
                columns == null
                        ? List.of()
                        : IntStream.range(0, columns.type().size())
                                .mapToObj(i ->
                                        new Relation.Definition(
                                                Lexemes.name(columns.identifier(i)),
                                                TypeBuilder.build(columns.type(i))))
                                .toList());
    }

    private Relation table(TableName name, SqlParser.@Nullable PeriodContext period) {
        return period == null
                ? new Relation.Named(name)
                : Periods.versioned(name, period, queries.expressions());
    }

    Relation.TableFunction call(SqlParser.TableCallContext context) {
        Position position = Lexemes.position(context);
        String name =
                (context.database == null || Lexemes.name(context.database).equals("pg_catalog")
                                ? ""
                                : Lexemes.name(context.database) + ".")
                        + (context.name == null ? "null" : Lexemes.name(context.name));
        List<ExpressionSyntax> arguments = new ArrayList<>();
        for (SqlParser.TableArgumentContext argument : context.tableArgument()) {
            ExpressionSyntax value = queries.expressions().build(argument.aliased());
            arguments.add(
                    argument.identifier() == null
                            ? value
                            : queries.expressions().named(argument.identifier(), value));
        }
        // TABLE(f(x)) is the standard's way to write f(x).
        return name.equalsIgnoreCase("table")
                        && arguments.size() == 1
                        && arguments.getFirst() instanceof ExpressionSyntax.Call call
                ? new Relation.TableFunction(call.name(), call.arguments(), position)
                : new Relation.TableFunction(name, arguments, position);
    }
}
