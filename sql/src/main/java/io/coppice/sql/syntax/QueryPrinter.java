package io.coppice.sql.syntax;

import java.util.ArrayList;
import java.util.List;

/// Prints a query in canonical SQL.
final class QueryPrinter {
    private QueryPrinter() {}

    static String print(QuerySyntax query) {
        return switch (query) {
            case QuerySyntax.Select select -> select(select);
            case QuerySyntax.Union union -> {
                List<String> branches = new ArrayList<>();
                union.branches()
                        .forEach(branch ->
                                branches.add(branches.isEmpty() ? print(branch) : operand(branch)));
                yield String.join(
                        !union.stated()
                                ? " UNION "
                                : union.distinct() ? " UNION DISTINCT " : " UNION ALL ",
                        branches);
            }
            case QuerySyntax.SetOperation operation -> {
                boolean leftBindsFirst =
                        operation.operator() == QuerySyntax.SetOperator.EXCEPT
                                || (operation.left() instanceof QuerySyntax.SetOperation left
                                        && left.operator() == operation.operator());
                yield (leftBindsFirst ? print(operation.left()) : operand(operation.left()))
                        + " "
                        + operation.operator()
                        + (!operation.stated()
                                ? " "
                                : operation.distinct() ? " DISTINCT " : " ALL ")
                        + operand(operation.right());
            }
        };
    }

    /// Set operators group to the left, so only a later operand needs its parentheses.
    private static String operand(QuerySyntax query) {
        return query instanceof QuerySyntax.Select ? print(query) : "(" + print(query) + ")";
    }

    private static String select(QuerySyntax.Select select) {
        List<String> with = new ArrayList<>();
        select.withValues().forEach(value -> with.add(ExpressionPrinter.item(value)));
        for (QuerySyntax.NamedQuery named : select.withQueries()) {
            with.add(
                    Quoting.name(named.name())
                            + names(named.columns())
                            + (named.materialized() ? " AS MATERIALIZED (" : " AS (")
                            + print(named.query())
                            + ")");
        }
        StringBuilder out = new StringBuilder();
        if (!with.isEmpty()) {
            out.append(
                            select.withQueries().stream()
                                            .anyMatch(QuerySyntax.NamedQuery::recursive)
                                    ? "WITH RECURSIVE "
                                    : "WITH ")
                    .append(String.join(", ", with))
                    .append(' ');
        }
        out.append(select.distinct() ? "SELECT DISTINCT " : "SELECT ");
        out.append(SqlText.joined(select.items(), ExpressionPrinter::item));
        if (select.from() != null) {
            out.append(" FROM ").append(from(select.from()));
        }
        SqlText.clause(out, " PREWHERE ", select.prewhere());
        SqlText.clause(out, " WHERE ", select.where());
        SqlText.clause(out, " GROUP BY ", select.groupBy(), ExpressionPrinter::item);
        out.append(select.totals() == QuerySyntax.Totals.WANTED ? " WITH TOTALS" : "");
        SqlText.clause(out, " HAVING ", select.having());
        SqlText.clause(
                out,
                " WINDOW ",
                select.windows(),
                named -> Quoting.name(named.name()) + " AS " + named.window().text());
        SqlText.clause(out, " QUALIFY ", select.qualify());
        SqlText.clause(out, " ORDER BY ", select.orderBy(), QueryPrinter::sortItem);
        if (select.limitBy() != null) {
            SqlText.clause(out, " LIMIT ", select.limitBy().count());
            SqlText.clause(out, " OFFSET ", select.limitBy().offset());
            SqlText.clause(out, " BY ", select.limitBy().keys(), ExpressionPrinter::item);
        }
        SqlText.clause(out, " LIMIT ", select.limit());
        SqlText.clause(out, " OFFSET ", select.offset());
        out.append(select.withTies() ? " WITH TIES" : "");
        SqlText.clause(out, " SETTINGS ", select.settings(), SqlText::setting);
        return out.toString();
    }

    private static String from(QuerySyntax.From from) {
        StringBuilder out = new StringBuilder(source(from.first()));
        from.joins().forEach(join -> join(out, join));
        return out.toString();
    }

    private static String call(Relation.TableFunction function) {
        return Quoting.name(function.name()) + row(function.arguments());
    }

    private static String row(List<ExpressionSyntax> values) {
        return "(" + SqlText.joined(values, ExpressionPrinter::item) + ")";
    }

    private static String call(Relation.DefinedCall defined) {
        String columns =
                SqlText.joined(
                        defined.columns(),
                        column -> Quoting.name(column.name()) + " " + SqlText.of(column.type()));
        return call(defined.call()) + (columns.isEmpty() ? "" : " AS (" + columns + ")");
    }

    private static void join(StringBuilder out, QuerySyntax.Addition addition) {
        switch (addition) {
            case QuerySyntax.ArrayJoin arrays ->
                    SqlText.clause(
                            out,
                            arrays.keepsEmpty() ? " LEFT ARRAY JOIN " : " ARRAY JOIN ",
                            arrays.arrays(),
                            ExpressionPrinter::item);
            case QuerySyntax.Join join -> {
                out.append(
                        join.strictness() == QuerySyntax.Strictness.UNSTATED
                                ? ""
                                : " " + join.strictness());
                out.append(join.natural() ? " NATURAL " : " ")
                        .append(join.kind())
                        .append(" JOIN ")
                        .append(source(join.right()));
                SqlText.clause(out, " ON ", join.on());
                out.append(join.using().isEmpty() ? "" : " USING" + names(join.using()));
                out.append(
                        join.usingAlias() == null ? "" : " AS " + Quoting.name(join.usingAlias()));
            }
        }
    }

    private static String names(List<String> names) {
        return names.isEmpty() ? "" : " (" + SqlText.joined(names, Quoting::name) + ")";
    }

    private static String source(QuerySyntax.Source source) {
        String relation =
                switch (source.relation()) {
                    case Relation.Named named -> named.name().toString();
                    case Relation.Versioned versioned ->
                            versioned.name() + " " + period(versioned.period(), versioned.times());
                    case Relation.VersionedCall past ->
                            call(past.call()) + " " + period(past.period(), past.times());
                    case Relation.TableFunction function -> call(function);
                    case Relation.RowsFrom rows ->
                            "ROWS FROM ("
                                    + SqlText.joined(rows.calls(), QueryPrinter::call)
                                    + (rows.numbered() ? ") WITH ORDINALITY" : ")");
                    case Relation.Values values ->
                            "(VALUES " + SqlText.joined(values.rows(), QueryPrinter::row) + ")";
                    case Relation.Lateral lateral -> "LATERAL (" + print(lateral.query()) + ")";
                    case Relation.Joined joined -> "(" + from(joined.from()) + ")";
                    case Relation.Derived derived -> "(" + print(derived.query()) + ")";
                };
        return relation
                + (source.alias() == null ? "" : " AS " + Quoting.name(source.alias()))
                + names(source.columns())
                + (source.isFinal() ? " FINAL" : "")
                + (source.sample() == null
                        ? ""
                        : " SAMPLE "
                                + source.sample().size()
                                + " OFFSET "
                                + source.sample().offset());
    }

    private static String period(Relation.Period period, List<ExpressionSyntax> given) {
        List<String> times = given.stream().map(time -> "(" + SqlText.of(time) + ")").toList();
        return switch (period) {
            case AS_OF -> "FOR SYSTEM_TIME AS OF " + times.getFirst();
            case BETWEEN -> "FOR SYSTEM_TIME BETWEEN " + String.join(" AND ", times);
            case FROM_TO -> "FOR SYSTEM_TIME FROM " + String.join(" TO ", times);
            case ALL -> "FOR SYSTEM_TIME ALL";
            case AT_OFFSET, AT_STATEMENT, BEFORE_TIMESTAMP, BEFORE_OFFSET, BEFORE_STATEMENT ->
                    period.name().replace('_', '(') + " => " + times.getFirst() + ")";
        };
    }

    static String sortItem(QuerySyntax.SortItem item) {
        return ExpressionPrinter.item(item.value())
                + (item.descending() ? " DESC" : " ASC")
                + (item.nullsFirst() ? " NULLS FIRST" : "")
                + (item.fill() == null ? "" : fill(item.fill()));
    }

    private static String fill(QuerySyntax.Fill fill) {
        List<QuerySyntax.Interpolated> carried = fill.carried();
        return " WITH FILL"
                + (fill.from() == null ? "" : " FROM " + ExpressionPrinter.item(fill.from()))
                + (fill.to() == null ? "" : " TO " + ExpressionPrinter.item(fill.to()))
                + (fill.step() == null ? "" : " STEP " + ExpressionPrinter.item(fill.step()))
                + (carried == null
                        ? ""
                        : " INTERPOLATE"
                                + (carried.isEmpty()
                                        ? ""
                                        : " ("
                                                + SqlText.joined(
                                                        carried,
                                                        column ->
                                                                Quoting.name(column.name())
                                                                        + (column.value() == null
                                                                                ? ""
                                                                                : " AS "
                                                                                        + ExpressionPrinter
                                                                                                .item(
                                                                                                        column
                                                                                                                .value())))
                                                + ")"));
    }
}
