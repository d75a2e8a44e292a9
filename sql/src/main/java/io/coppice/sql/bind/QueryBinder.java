package io.coppice.sql.bind;

import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Column;
import io.coppice.core.function.Casts;
import io.coppice.core.type.DataType;
import io.coppice.sql.plan.Assignment;
import io.coppice.sql.plan.Plan;
import io.coppice.sql.plan.Query;
import io.coppice.sql.syntax.QuerySyntax;
import java.util.ArrayList;
import java.util.List;

/// Binds a query: a SELECT, or a union of queries.
final class QueryBinder {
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
                    case QuerySyntax.Union union -> union(union, binding, surroundings);
                };
        binding.leaveQuery(1);
        return query;
    }

    static Plan distinct(Plan plan) { plan.output().forEach(column -> column.type().checkComparable("DISTINCT"));
        return new Plan.Aggregate(
                plan, plan.output().stream().map(Assignment::identity).toList(), List.of());
    }

    private static Query union(
            QuerySyntax.Union union, Binding binding, Surroundings surroundings) {
        // The WITH of the first SELECT serves all branches.
        Surroundings later = surroundings.with(firstSelect(union));
        List<Query> branches = new ArrayList<>();
        for (QuerySyntax syntax : union.branches()) {
            Query branch = bind(syntax, binding, branches.isEmpty() ? surroundings : later);
            branches.add(branch);
            int wanted = branches.getFirst().names().size();
            if (branch.names().size() != wanted) {
                throw syntax.position()
                        .error(
                                ErrorCode.TYPE_MISMATCH,
                                "This branch of the UNION has "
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
        for (String name : names) {
            List<DataType> types =
                    outputs.stream()
                            .map(columns -> columns.get(output.size()).type())
                            .distinct()
                            .toList();
            DataType common =
                    types.size() == 1
                            ? types.getFirst()
                            : Failures.at(union.position(), () -> Casts.commonType(types));
            output.add(binding.column(name, common));
        }
        List<Plan> inputs = new ArrayList<>();
        for (Query branch : branches) {
            List<Assignment> casts = new ArrayList<>();
            for (Column column : branch.plan().output()) {
                DataType type = output.get(casts.size()).type();
                casts.add(
                        binding.assign(
                                column.name(), binding.cast(column, type, union.position())));
            }
            inputs.add(new Plan.Project(branch.plan(), casts));
        }
        Plan plan = new Plan.Union(inputs, output);
        return new Query(union.distinct() ? distinct(plan) : plan, names);
    }

    private static QuerySyntax.Select firstSelect(QuerySyntax query) {
        return switch (query) {
            case QuerySyntax.Select select -> select;
            case QuerySyntax.Union union -> firstSelect(union.branches().getFirst());
        };
    }
}
