package io.coppice.sql.optimise;

import static org.assertj.core.api.Assertions.assertThat;

import io.coppice.core.expression.Column;
import io.coppice.core.expression.Evaluator;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vectors;
import io.coppice.sql.plan.Assignment;
import io.coppice.sql.plan.Conjuncts;
import io.coppice.sql.plan.Plan;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;

/// Runs a plan without aggregate calls, sorts or limits, one row at a time, over tables of small
/// numbers.
final class RowInterpreter {
    private RowInterpreter() {}

    /// The rows as text, in sorted order.
    static List<String> answer(Plan plan) {
        return rows(plan).stream()
                .map(row -> plan.output().stream().map(row::get).toList().toString())
                .sorted()
                .toList();
    }

    private static List<Map<Column, Literal>> rows(Plan plan) {
        return switch (plan) {
            case Plan.Scan scan ->
                    scan(scan).stream().filter(row -> holds(scan.conjuncts(), row)).toList();
            case Plan.Filter filter ->
                    rows(filter.input()).stream()
                            .filter(row -> holds(filter.conjuncts(), row))
                            .toList();
            case Plan.Project project ->
                    rows(project.input()).stream()
                            .map(row -> assign(project.assignments(), row))
                            .toList();
            case Plan.Aggregate groups ->
                    rows(groups.input()).stream()
                            .map(row -> assign(groups.keys(), row))
                            .distinct()
                            .toList();
            case Plan.Join join -> join(join);
            default -> throw new IllegalArgumentException("cannot run " + plan);
        };
    }

    private static List<Map<Column, Literal>> scan(Plan.Scan scan) {
        List<Map<Column, Literal>> rows = new ArrayList<>();
        for (int i = 0; i < 4; i++) {
            Map<Column, Literal> row = new HashMap<>();
            for (Map.Entry<Column, Integer> source : scan.sources().entrySet()) {
                DataType type = source.getKey().type();
                int value =
                        new Random(
                                        scan.table().name().hashCode() * 7919L
                                                + source.getValue() * 104_729L
                                                + i * 1_299_709L)
                                .nextInt(5);
                row.put(
                        source.getKey(),
                        type.isInteger() && !(type.nullable() && i == 0)
                                ? Literal.of(type, value % 3)
                                : missing(type));
            }
            rows.add(row);
        }
        return rows;
    }

    private static List<Map<Column, Literal>> join(Plan.Join join) {
        List<Map<Column, Literal>> rights = rows(join.right());
        List<Map<Column, Literal>> pairs = new ArrayList<>();
        Set<Integer> matchedRights = new HashSet<>();
        for (Map<Column, Literal> left : rows(join.left())) {
            int before = pairs.size();
            for (int i = 0; i < rights.size(); i++) {
                Map<Column, Literal> pair = new HashMap<>(left);
                pair.putAll(rights.get(i));
                if (keysMatch(join, pair) && holds(Conjuncts.of(join.residual()), pair)) {
                    pairs.add(pair);
                    matchedRights.add(i);
                }
            }
            if (pairs.size() == before && join.kind().keepsLeft()) {
                pairs.add(left);
            }
        }
        for (int i = 0; i < rights.size(); i++) {
            if (join.kind().keepsRight() && !matchedRights.contains(i)) {
                pairs.add(rights.get(i));
            }
        }
        return pairs.stream().map(pair -> assign(join.outputs(), pair)).toList();
    }

    private static boolean keysMatch(Plan.Join join, Map<Column, Literal> pair) {
        return IntStream.range(0, join.leftKeys().size())
                .allMatch(i -> {
                    Literal left = value(join.leftKeys().get(i), pair);
                    Literal right = value(join.rightKeys().get(i), pair);
                    assertThat(left.type().bare()).isEqualTo(right.type().bare());
                    return !left.isNull()
                            && !right.isNull()
                            && left.longValue() == right.longValue();
                });
    }

    private static Map<Column, Literal> assign(
            List<Assignment> assignments, Map<Column, Literal> row) {
        Map<Column, Literal> result = new HashMap<>();
        for (Assignment assignment : assignments) {
            DataType type = assignment.target().type();
            boolean absent =
                    assignment.value() instanceof Column column && !row.containsKey(column);
            result.put(
                    assignment.target(),
                    absent
                            ? missing(type)
                            : new Literal(type, value(assignment.value(), row).value()));
        }
        return result;
    }

    private static Literal missing(DataType type) {
        return Literal.ofRow(type, Vectors.defaults(type, 1, Scratch.HEAP), 0);
    }

    private static boolean holds(List<Expression> conjuncts, Map<Column, Literal> row) {
        return conjuncts.stream()
                .map(conjunct -> value(conjunct, row))
                .allMatch(truth -> !truth.isNull() && truth.longValue() != 0);
    }

    private static Literal value(Expression expression, Map<Column, Literal> row) {
        return expression instanceof Column column
                ? row.get(column)
                : Evaluator.constant(expression.substitute(row::get));
    }
}
