package io.coppice.sql.bind;

import io.coppice.core.aggregate.AggregateRegistry;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.Casts;
import io.coppice.core.type.DataType;
import io.coppice.sql.plan.AggregateCall;
import io.coppice.sql.plan.Assignment;
import io.coppice.sql.plan.Frame;
import io.coppice.sql.plan.Plan;
import io.coppice.sql.plan.Plans;
import io.coppice.sql.plan.Query;
import io.coppice.sql.plan.WindowCall;
import io.coppice.sql.syntax.Position;
import io.coppice.sql.syntax.QuerySyntax;
import java.util.ArrayList;
import java.util.List;

/// Binds a query: a SELECT, or a set operation on queries.
final class QueryBinder {
    /// Some queries, converted to the same types.
    private record Aligned(List<Plan> plans, List<Column> output, List<String> names) {}

    private QueryBinder() {}

    static Query bind(QuerySyntax syntax, Binding binding, Surroundings surroundings) {
        binding.enterQuery(1, syntax.position());
        Query query =
                switch (syntax) {
                    case QuerySyntax.Select select ->
                            SelectBinder.bind(
                                    select,
                                    binding,
                                    surroundings.withSettings(select.settings()).with(select));
                    case QuerySyntax.Union union -> {
                        Aligned branches =
                                align(union, union.branches(), "UNION", binding, surroundings);
                        Plan plan = new Plan.Union(branches.plans, branches.output);
                        boolean keepsAll =
                                !union.distinct()
                                        || (!union.stated()
                                                && surroundings.settings().has(Quirk.UNION_ALL));
                        yield new Query(keepsAll ? plan : distinct(plan), branches.names);
                    }
                    case QuerySyntax.SetOperation operation -> {
                        Aligned sides =
                                align(
                                        operation,
                                        List.of(operation.left(), operation.right()),
                                        operation.operator().name(),
                                        binding,
                                        surroundings);
                        QuerySettings settings = surroundings.settings();
                        boolean keepsAll =
                                (operation.stated() || binding.dialect().isStandard())
                                        ? !operation.distinct()
                                        : settings.has(
                                                operation.operator()
                                                                == QuerySyntax.SetOperator.EXCEPT
                                                        ? Quirk.EXCEPT_ALL
                                                        : Quirk.INTERSECT_ALL);
                        yield new Query(compare(operation, !keepsAll, sides, binding), sides.names);
                    }
                };
        binding.leaveQuery(1);
        return query;
    }

    static Plan distinct(Plan plan) {
        plan.output().forEach(column -> column.type().checkComparable("DISTINCT"));
        return plan.output().isEmpty()
                ? new Plan.Limit(plan, 0, 1)
                : new Plan.Aggregate(plan, Assignment.identities(plan.output()), List.of());
    }

    private static Aligned align(
            QuerySyntax whole,
            List<QuerySyntax> operands,
            String operator,
            Binding binding,
            Surroundings surroundings) {
        // The WITH of the first SELECT serves all branches.
        Surroundings later = surroundings.with(firstSelect(whole));
        List<Query> branches = new ArrayList<>();
        for (QuerySyntax syntax : operands) {
            Query branch = bind(syntax, binding, branches.isEmpty() ? surroundings : later);
            branches.add(branch);
            int wanted = branches.getFirst().names().size();
            if (branch.names().size() != wanted) {
                throw syntax.position()
                        .error(
                                ErrorCode.TYPE_MISMATCH,
                                "This branch of the "
                                        + operator
                                        + " has "
                                        + branch.names().size()
                                        + " columns, and the first has "
                                        + wanted
                                        + ".");
            }
        }
        List<String> names = branches.getFirst().names();
        List<List<Column>> outputs =
                branches.stream().map(branch -> branch.plan().output()).toList();
        List<Column> output = new ArrayList<>();
        List<List<Assignment>> casts =
                outputs.stream().<List<Assignment>>map(_ -> new ArrayList<>()).toList();
        for (String name : names) {
            List<Column> given =
                    outputs.stream().map(columns -> columns.get(output.size())).toList();
            boolean standard = binding.dialect().isStandard();
            List<Expression> values =
                    standard
                            ? binding.unified(
                                    given.stream().map(binding::operand).toList(),
                                    operator,
                                    whole.position())
                            : binding.exact().meeting("coalesce", List.copyOf(given));
            Column column =
                    binding.column(
                            name, standard ? Binding.holding(values) : commonType(values, whole));
            for (int i = 0; i < values.size(); i++) {
                casts.get(i)
                        .add(
                                binding.assign(
                                        given.get(i).name(),
                                        binding.cast(
                                                values.get(i), column.type(), whole.position())));
            }
            List<Expression> exact = values.stream().map(binding.exact()::of).toList();
            if (column.type().isFloat()
                    && exact.stream().noneMatch(value -> value.type().isFloat())) {
                binding.exact()
                        .add(
                                column,
                                Casts.assign(column, commonType(exact, whole), binding.context()));
            }
            output.add(column);
        }
        List<Plan> inputs = new ArrayList<>();
        for (Query branch : branches) {
            inputs.add(new Plan.Project(branch.plan(), casts.get(inputs.size())));
        }
        return new Aligned(inputs, output, names);
    }

    private static DataType commonType(List<Expression> values, QuerySyntax whole) {
        List<DataType> types = values.stream().map(Expression::type).distinct().toList();
        return types.size() == 1
                ? types.getFirst()
                : ErrorPositions.at(whole.position(), () -> Casts.commonType(types));
    }

    /// INTERSECT or EXCEPT: groups the rows of both sides, and looks at which sides each group came
    /// from. With ALL, equal rows are numbered first, which makes them distinct.
    private static Plan compare(
            QuerySyntax.SetOperation operation, boolean distinct, Aligned sides, Binding binding) {
        Position position = operation.position();
        sides.output.forEach(column ->
                ErrorPositions.comparable(column.type(), operation.operator().name(), position));
        List<Plan> tagged = new ArrayList<>();
        for (Plan side : sides.plans) {
            Plan rows =
                    distinct
                            ? side
                            : new Plan.Window(
                                    side,
                                    List.copyOf(side.output()),
                                    List.of(),
                                    List.of(
                                            new WindowCall(
                                                    binding.column("copy", DataType.UINT64),
                                                    WindowCall.Ranking.ROW_NUMBER,
                                                    List.of(),
                                                    null,
                                                    Frame.WHOLE_PARTITION)));
            tagged.add(
                    Plans.extend(
                            rows,
                            List.of(
                                    binding.assign(
                                            "side",
                                            Literal.of(DataType.UINT8, tagged.size() + 1)))));
        }
        List<Column> keys =
                distinct
                        ? sides.output
                        : Plans.concat(
                                sides.output, List.of(binding.column("copy", DataType.UINT64)));
        Column side = binding.column("side", DataType.UINT8);
        AggregateCall seen =
                new AggregateCall(
                        binding.column("sides", DataType.UINT8),
                        AggregateRegistry.bind(
                                "groupBitOr", List.of(), List.of(side.type()), false),
                        List.of(side),
                        null);
        Plan groups =
                new Plan.Aggregate(
                        new Plan.Union(tagged, Plans.concat(keys, List.of(side))),
                        Assignment.identities(keys),
                        List.of(seen));
        Literal wanted =
                Literal.of(
                        DataType.UINT8,
                        operation.operator() == QuerySyntax.SetOperator.INTERSECT ? 0b11 : 0b01);
        return Plan.Project.keeping(
                new Plan.Filter(
                        groups, List.of(binding.call("equals", position, seen.target(), wanted))),
                sides.output);
    }

    static QuerySyntax.Select firstSelect(QuerySyntax query) {
        return switch (query) {
            case QuerySyntax.Select select -> select;
            case QuerySyntax.Union union -> firstSelect(union.branches().getFirst());
            case QuerySyntax.SetOperation operation -> firstSelect(operation.left());
        };
    }
}
