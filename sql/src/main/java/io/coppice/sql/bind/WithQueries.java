package io.coppice.sql.bind;

import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Field;
import io.coppice.sql.dialect.Operand;
import io.coppice.sql.dialect.Typing;
import io.coppice.sql.plan.Assignment;
import io.coppice.sql.plan.Plan;
import io.coppice.sql.plan.Plans;
import io.coppice.sql.plan.Query;
import io.coppice.sql.plan.Recursion;
import io.coppice.sql.plan.Table;
import io.coppice.sql.syntax.Position;
import io.coppice.sql.syntax.QuerySyntax;
import io.coppice.sql.syntax.TypeSyntax;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// Binds one mention of a WITH query. It is planned where it stands, so that filters reach its
/// tables, unless it must run only once or reads itself.
final class WithQueries {
    /// The types of a recursive query's columns widen for at most so many rounds.
    private static final int MOST_WIDENINGS = 8;

    private final Binding binding;
    private final QuerySyntax.NamedQuery named;
    private final Position position;
    private int ownMentions;

    private WithQueries(Binding binding, QuerySyntax.NamedQuery named) {
        this.binding = binding;
        this.named = named;
        this.position = named.query().position();
    }

    static Query bind(Surroundings.WithQuery with, Binding binding) {
        return with.ownRows() != null
                ? with.ownRows().get()
                : new WithQueries(binding, with.syntax()).bind(with.surroundings());
    }

    private Query bind(Surroundings surroundings) {
        Query recursive =
                named.recursive() && named.query() instanceof QuerySyntax.Union union
                        ? recursive(union, surroundings)
                        : null;
        if (recursive != null) {
            return recursive;
        }
        Query query = QueryBinder.bind(named.query(), binding, surroundings);
        Plan plan = query.plan();
        return new Query(isRandom(plan) ? once(plan) : plan, renamed(query.names()));
    }

    private static boolean isRandom(Plan plan) {
        return Plans.anyExpression(plan, expression -> !expression.deterministic());
    }

    private Plan once(Plan plan) {
        return (named.materialized() || binding.dialect().isStandard())
                        && !Subqueries.isCorrelated(plan)
                ? binding.materialized(named, plan)
                : plan;
    }

    private List<String> renamed(List<String> own) {
        List<String> given = named.columns();
        if (given.size() > own.size()) {
            throw position.error(
                    ErrorCode.NUMBER_OF_COLUMNS_DOESNT_MATCH,
                    "There is no column left to name " + given.get(own.size()) + ".");
        }
        return Plans.concat(given, own.subList(given.size(), own.size()));
    }

    /// Null if the last branch does not read the query itself.
    private @Nullable Query recursive(QuerySyntax.Union union, Surroundings surroundings) {
        List<QuerySyntax> starts = union.branches().subList(0, union.branches().size() - 1);
        Query first =
                QueryBinder.bind(
                        starts.size() == 1
                                ? starts.getFirst()
                                : new QuerySyntax.Union(
                                        starts, union.distinct(), union.stated(), position),
                        binding,
                        surroundings);
        List<String> names = renamed(first.names());
        List<DataType> types = first.plan().output().stream().map(Column::type).toList();
        long firstRows = RecursivePlans.rowsOf(first.plan());
        for (int round = 0; round < MOST_WIDENINGS; round++) {
            List<Field> fields = new ArrayList<>();
            types.forEach(type -> fields.add(new Field(names.get(fields.size()), type)));
            Recursion table = binding.environment().recursion(named.name(), fields, firstRows);
            ownMentions = 0;
            Plan step =
                    QueryBinder.bind(
                                    union.branches().getLast(),
                                    binding,
                                    surroundings
                                            .with(
                                                    named,
                                                    () -> {
                                                        ownMentions++;
                                                        return new Query(
                                                                Plans.scanOf(
                                                                        table.previous(),
                                                                        columnsOf(table)),
                                                                names);
                                                    })
                                            .with(QueryBinder.firstSelect(union)))
                            .plan();
            if (ownMentions == 0) {
                return null;
            }
            check(first.plan(), step);
            List<DataType> wider = widened(types, step.output());
            if (wider.equals(types)) {
                Plan rows =
                        new RecursivePlans(
                                        table,
                                        converted(first.plan(), types),
                                        converted(step, types),
                                        union.distinct())
                                .scan(columnsOf(table), binding, position);
                return new Query(
                        isRandom(first.plan()) || isRandom(step) ? once(rows) : rows, names);
            }
            types = wider;
        }
        throw position.error(
                ErrorCode.TYPE_MISMATCH,
                "The types of " + named.name() + " grow with each round. Cast its columns.");
    }

    private void check(Plan first, Plan step) {
        if (first.output().size() != step.output().size() || first.output().isEmpty()) {
            throw position.error(
                    ErrorCode.TYPE_MISMATCH,
                    "The branches of " + named.name() + " need the same number of columns.");
        }
    }

    private List<DataType> widened(List<DataType> types, List<Column> step) {
        Typing typing = binding.typing();
        List<DataType> wider = new ArrayList<>();
        for (Column column : step) {
            DataType before = types.get(wider.size());
            DataType common = Binding.holding(unified(before, column));
            // A decimal would gain digits in every round.
            DataType unlimited =
                    typing != null && common.isDecimal() && !common.bare().equals(before.bare())
                            ? typing.type(new TypeSyntax("numeric", List.of(), position))
                            : null;
            wider.add(unlimited == null ? common : unlimited.withNullable(common.nullable()));
        }
        return wider;
    }

    private List<Expression> unified(DataType type, Column column) {
        return binding.unified(
                List.of(Operand.of(binding.column("", type)), binding.operand(column)),
                "UNION",
                position);
    }

    private Plan converted(Plan plan, List<DataType> types) {
        List<Assignment> values = new ArrayList<>();
        for (Column column : plan.output()) {
            DataType type = types.get(values.size());
            values.add(
                    binding.assign(
                            column.name(),
                            binding.cast(unified(type, column).getLast(), type, position)));
        }
        return new Plan.Project(plan, values);
    }

    private List<Column> columnsOf(Table table) {
        return table.columns().stream()
                .map(column -> binding.column(column.name(), column.type()))
                .toList();
    }
}
