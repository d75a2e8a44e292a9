package io.coppice.sql.bind;

import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.type.DataType;
import io.coppice.sql.plan.AggregateCall;
import io.coppice.sql.plan.Assignment;
import io.coppice.sql.plan.Frame;
import io.coppice.sql.plan.Plan;
import io.coppice.sql.plan.Plans;
import io.coppice.sql.plan.Query;
import io.coppice.sql.plan.Rewrites;
import io.coppice.sql.plan.WindowCall;
import io.coppice.sql.syntax.ExpressionSyntax;
import io.coppice.sql.syntax.Position;
import io.coppice.sql.syntax.QuerySyntax;
import io.coppice.sql.syntax.QuerySyntax.Select;
import io.coppice.sql.syntax.Relation;
import io.coppice.sql.syntax.TableName;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// `WITH TOTALS`. The row of totals is a query of its own, made from the one that was written. As
/// in ClickHouse, it passes up through the select lists and joins of queries that group nothing.
final class Totals {
    private Totals() {}

    /// The query for a query's totals, or null if it has none.
    static @Nullable QuerySyntax of(QuerySyntax query) {
        if (!(query instanceof Select select)) {
            List<QuerySyntax> branches =
                    query instanceof QuerySyntax.SetOperation both
                            ? List.of(both.left(), both.right())
                            : ((QuerySyntax.Union) query).branches();
            if (branches.stream().anyMatch(branch -> of(branch) != null)) {
                throw query.position()
                        .error(
                                ErrorCode.NOT_IMPLEMENTED,
                                "WITH TOTALS cannot be used in a branch of UNION, INTERSECT or EXCEPT. Group in a query around them.");
            }
            return null;
        }
        if (select.totals() == QuerySyntax.Totals.WANTED) {
            List<ExpressionSyntax> keys = select.groupBy().stream().flatMap(Totals::keys).toList();
            if (select.having() != null
                    && select.groupBy().stream().anyMatch(GroupingSets::isSet)) {
                throw select.position()
                        .error(
                                ErrorCode.NOT_IMPLEMENTED,
                                "WITH TOTALS cannot have both HAVING and grouping sets.");
            }
            return restated(select, select.from(), keys, QuerySyntax.Totals.ONLY);
        }
        QuerySyntax.From from = select.from();
        if (from == null
                || !select.groupBy().isEmpty()
                || select.items().stream().anyMatch(Aggregates::occurIn)) {
            return null;
        }
        QuerySyntax.Source first = of(from.first(), select);
        List<QuerySyntax.Addition> joins = new ArrayList<>();
        boolean any = first != null;
        for (QuerySyntax.Addition addition : from.joins()) {
            if (addition instanceof QuerySyntax.Join join) {
                QuerySyntax.Source right = of(join.right(), select);
                any |= right != null;
                joins.add(
                        new QuerySyntax.Join(
                                QuerySyntax.JoinKind.CROSS,
                                QuerySyntax.Strictness.ALL,
                                right != null ? right : blank(join.right()),
                                null,
                                join.using(),
                                join.usingAlias(),
                                join.natural(),
                                join.position()));
            } else {
                joins.add(
                        new QuerySyntax.ArrayJoin(
                                ((QuerySyntax.ArrayJoin) addition).arrays(), true));
            }
        }
        return any
                ? restated(
                        select,
                        new QuerySyntax.From(first != null ? first : blank(from.first()), joins),
                        List.of(),
                        QuerySyntax.Totals.NONE)
                : null;
    }

    private static Stream<ExpressionSyntax> keys(ExpressionSyntax key) {
        return GroupingSets.isSet(key)
                ? key.children().stream().flatMap(Totals::keys)
                : Stream.of(key);
    }

    private static QuerySyntax.@Nullable Source of(QuerySyntax.Source source, Select around) {
        QuerySyntax query =
                switch (source.relation()) {
                    case Relation.Derived derived -> derived.query();
                    case Relation.Named(TableName name) when name.database() == null ->
                            around.withQueries().stream()
                                    .filter(named ->
                                            named.name().equals(name.name()) && !named.recursive())
                                    .map(QuerySyntax.NamedQuery::query)
                                    .findAny()
                                    .orElse(null);
                    default -> null;
                };
        QuerySyntax totals = query == null ? null : of(query);
        return totals == null ? null : inPlaceOf(source, totals);
    }

    private static QuerySyntax.Source blank(QuerySyntax.Source source) {
        Select all = Select.allOf(source, List.of(), null, null, null);
        return inPlaceOf(source, restated(all, all.from(), List.of(), QuerySyntax.Totals.BLANK));
    }

    private static QuerySyntax.Source inPlaceOf(QuerySyntax.Source source, QuerySyntax query) {
        String alias =
                source.alias() == null
                                && source.relation() instanceof Relation.Named(TableName name)
                        ? name.name()
                        : source.alias();
        return new QuerySyntax.Source(
                new Relation.Derived(query, query.position()), alias, source.columns(), false);
    }

    /// Nothing sorts or cuts the totals, and only the filters below the groups apply to them.
    private static Select restated(
            Select select,
            QuerySyntax.@Nullable From from,
            List<ExpressionSyntax> keys,
            QuerySyntax.Totals totals) {
        boolean groups = totals == QuerySyntax.Totals.ONLY;
        return new Select(
                select.withQueries(),
                select.withValues(),
                false,
                select.items(),
                from,
                groups ? select.prewhere() : null,
                groups ? select.where() : null,
                keys,
                totals,
                groups ? select.having() : null,
                select.windows(),
                null,
                List.of(),
                null,
                null,
                null,
                false,
                select.settings(),
                select.position());
    }

    /// Aggregates all rows of the groups that pass HAVING. Each key has its type's default.
    static void aggregate(
            Stages stages,
            List<Expression> keys,
            List<AggregateCall> written,
            @Nullable Expression having,
            Binding binding,
            Position position) {
        stages.unfold(keys, position);
        List<Expression> partition =
                keys.stream().map(key -> stages.current(key, position)).toList();
        List<AggregateCall> calls =
                written.stream()
                        .map(call -> call.map(input -> stages.current(input, position)))
                        .toList();
        if (having != null) {
            Map<Expression, Column> ofGroup = new HashMap<>();
            List<WindowCall> windows = new ArrayList<>();
            for (AggregateCall call : calls) {
                if (having.columns().contains(call.target())) {
                    Column target = binding.column(call.target().name(), call.target().type());
                    ofGroup.put(call.target(), target);
                    windows.add(
                            new WindowCall(
                                    target,
                                    new WindowCall.Aggregated(call.function()),
                                    call.arguments(),
                                    call.condition(),
                                    Frame.WHOLE_PARTITION));
                }
            }
            if (!windows.isEmpty()) {
                stages.add(new Plan.Window(stages.plan(), partition, List.of(), windows), Map.of());
            }
            stages.filter(Rewrites.replace(having, ofGroup), position);
        }
        Map<Expression, Column> targets = new HashMap<>();
        List<Assignment> defaults = new ArrayList<>();
        for (Expression key : partition) {
            if (!(key instanceof Literal)) {
                defaults.add(binding.assign("key", Literals.defaultOf(key.type())));
                targets.put(key, defaults.getLast().target());
            }
        }
        stages.add(
                Plans.extend(
                        calls.isEmpty()
                                ? new Plan.OneRow()
                                : new Plan.Aggregate(stages.plan(), List.of(), calls),
                        defaults),
                targets);
    }

    static Query blank(Query query) {
        return new Query(
                new Plan.Project(
                        new Plan.OneRow(),
                        query.plan().output().stream()
                                .map(column ->
                                        new Assignment(column, Literals.defaultOf(column.type())))
                                .toList()),
                query.names());
    }

    /// The rows, and then the totals, with one more column that tells which a row is.
    static Plan appended(Query rows, Query totals, Binding binding, Position position) {
        List<Column> output = rows.plan().output();
        List<Assignment> values = new ArrayList<>();
        for (Column column : totals.plan().output()) {
            values.add(
                    binding.assign(
                            column.name(),
                            binding.cast(column, output.get(values.size()).type(), position)));
        }
        values.add(binding.assign("totals", Literal.of(DataType.UINT8, 1)));
        Plan first =
                Plans.extend(
                        rows.plan(),
                        List.of(binding.assign("totals", Literal.of(DataType.UINT8, 0))));
        return new Plan.Union(
                List.of(first, new Plan.Project(totals.plan(), values)),
                first.output().stream()
                        .map(column -> binding.column(column.name(), column.type()))
                        .toList());
    }
}
