package io.coppice.sql.optimise;

import io.coppice.core.expression.Call;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.core.type.StreamSet;
import io.coppice.sql.plan.Assignment;
import io.coppice.sql.plan.Plan;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/// Tells each scan which streams of its arrays, maps and tuples the plan looks at, so that `t.x`,
/// `length(a)` or `mapKeys(m)` reads only its own. The columns keep their types.
final class PruneStreams {
    private final Map<Column, StreamSet> needed = new HashMap<>();
    private final Set<Use> seen = new HashSet<>();

    private record Use(Call call, StreamSet streams) {}

    private PruneStreams() {}

    static Plan apply(Plan plan) {
        if (!scansComposite(plan)) {
            return plan;
        }
        PruneStreams rule = new PruneStreams();
        plan.output().forEach(rule::useWhole);
        rule.visit(plan);
        return rule.narrow(plan);
    }

    private static boolean scansComposite(Plan plan) {
        return plan instanceof Plan.Scan scan
                ? scan.sources().keySet().stream().anyMatch(column -> column.type().isComposite())
                : plan.inputs().stream().anyMatch(PruneStreams::scansComposite);
    }

    /// Every use of an operator's columns lies above it, and so is known when it is visited.
    private void visit(Plan plan) {
        Optimiser.checkAlive();
        switch (plan) {
            case Plan.Project project -> project.assignments().forEach(this::pass);
            case Plan.Join join -> {
                join.outputs().forEach(this::pass);
                join.expressions().forEach(this::useWhole);
            }
            case Plan.Unnest unnest ->
                    unnest.arrays()
                            .forEach(array -> use(array.value(), neededOf(array.target()).at(0)));
            case Plan.Scan _,
                    Plan.Filter _,
                    Plan.Aggregate _,
                    Plan.Sort _,
                    Plan.Limit _,
                    Plan.LimitBy _,
                    Plan.Window _,
                    Plan.Expand _ ->
                    plan.expressions().forEach(this::useWhole);
            default -> {
                plan.expressions().forEach(this::useWhole);
                plan.inputs().forEach(input -> input.output().forEach(this::useWhole));
            }
        }
        plan.inputs().forEach(this::visit);
    }

    private StreamSet neededOf(Column column) {
        return needed.getOrDefault(column, StreamSet.ALL);
    }

    private void pass(Assignment assignment) {
        use(assignment.value(), neededOf(assignment.target()));
    }

    private void useWhole(Expression value) {
        use(value, StreamSet.ALL);
    }

    private void use(Expression value, StreamSet streams) {
        if (value instanceof Column column) {
            needed.merge(column, streams, StreamSet::union);
        } else if (value instanceof Call call
                && !call.arguments().isEmpty()
                && seen.add(new Use(call, streams))) {
            use(call.arguments().getFirst(), ofFirstArgument(call, streams));
            call.arguments().stream().skip(1).forEach(this::useWhole);
        }
    }

    /// What a call needs of its first argument, to give these streams of its result.
    private static StreamSet ofFirstArgument(Call call, StreamSet streams) {
        DataType type = call.arguments().getFirst().type();
        if (!type.isComposite()) {
            return StreamSet.ALL;
        }
        StreamSet elements = streams.within(0);
        return switch (call.name()) {
            case "length", "isNull", "isNotNull" -> StreamSet.OWN;
            case "mapKeys" -> elements == null ? StreamSet.OWN : elements.at(0).at(0);
            case "mapValues" -> elements == null ? StreamSet.OWN : elements.at(1).at(0);
            case "arrayElement" -> type.kind() == Kind.ARRAY ? streams.at(0) : StreamSet.ALL;
            case "tupleElement" -> {
                int field =
                        !(call.arguments().getLast() instanceof Literal name)
                                ? -1
                                : name.type().isInteger()
                                        ? (int) name.longValue() - 1
                                        : type.fieldNames().indexOf(name.stringValue());
                yield field < 0 ? StreamSet.ALL : streams.at(field);
            }
            default -> StreamSet.ALL;
        };
    }

    private Plan narrow(Plan plan) {
        if (!(plan instanceof Plan.Scan scan)) {
            return plan.mapInputs(this::narrow);
        }
        Map<Integer, StreamSet> streams = new HashMap<>();
        scan.sources()
                .forEach((column, index) ->
                        streams.merge(index, neededOf(column), StreamSet::union));
        streams.values().removeIf(StreamSet::whole);
        return new Plan.Scan(
                scan.table().reading(streams), scan.output(), scan.sources(), scan.conjuncts());
    }
}
