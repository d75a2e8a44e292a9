package io.coppice.engine.rollup;

import io.coppice.core.expression.Call;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.hash.RowBytes;
import io.coppice.core.vector.Scratch;
import io.coppice.sql.plan.AggregateCall;
import io.coppice.sql.plan.Assignment;
import io.coppice.sql.plan.Plan;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;

/// A digest of all that a view's stored groups depend on: its tables and columns by their ids, and
/// every expression with its types. Names, and columns that nothing reads, do not count.
final class Fingerprint {
    private final List<Shape.Input> inputs;
    private final Map<Column, Expression> definitions = new HashMap<>();
    private final Map<Expression, Integer> numbers = new HashMap<>();
    private final StringBuilder text = new StringBuilder();

    Fingerprint(List<Shape.Input> inputs) {
        this.inputs = inputs;
    }

    String of(Plan rows, List<Assignment> keys, List<Measures.Measure> measures, boolean global) {
        inputs.forEach(input -> text.append("table ").append(input.table().id()).append('\n'));
        describe(rows);
        line(global ? "all" : "keys", Assignment.values(keys));
        for (Measures.Measure measure : measures) {
            AggregateCall call = measure.call();
            line(
                    measure.rule() + " " + call.function().name() + " " + call.arguments().size(),
                    call.inputs());
        }
        try {
            return HexFormat.of()
                    .formatHex(
                            MessageDigest.getInstance("SHA-256")
                                    .digest(text.toString().getBytes(StandardCharsets.UTF_8)),
                            0,
                            16);
        } catch (NoSuchAlgorithmException impossible) {
            throw new IllegalStateException(impossible);
        }
    }

    /// The stored columns of an input that [#of] has come upon.
    List<Column> used(Shape.Input input) {
        return input.stored().entrySet().stream()
                .filter(entry -> numbers.containsKey(entry.getKey()))
                .map(Map.Entry::getValue)
                .distinct()
                .toList();
    }

    private void describe(Plan plan) {
        plan.inputs().forEach(this::describe);
        switch (plan) {
            case Plan.Project project -> define(project.assignments());
            case Plan.Join join -> {
                line("join " + join.leftKeys().size(), join.expressions());
                define(join.outputs());
            }
            case Plan.Filter filter -> line("filter", filter.conjuncts());
            default -> {}
        }
    }

    private void define(List<Assignment> assignments) {
        assignments.stream()
                .filter(one -> !one.target().equals(one.value()))
                .forEach(one -> definitions.put(one.target(), one.value()));
    }

    private void line(String what, List<Expression> values) {
        List<Integer> parts = values.stream().map(this::number).toList();
        text.append(what).append(parts).append('\n');
    }

    /// Each expression is written once, and then stands as its number.
    private int number(Expression value) {
        Integer known = numbers.get(value);
        if (known != null) {
            return known;
        }
        String meaning = meaning(value);
        numbers.put(value, numbers.size());
        text.append(meaning).append(' ').append(value.type()).append('\n');
        return numbers.size() - 1;
    }

    private String meaning(Expression value) {
        return switch (value) {
            case Literal literal ->
                    literal.isNull()
                            ? "null"
                            : HexFormat.of()
                                    .formatHex(
                                            RowBytes.encode(
                                                            literal.value().flat(Scratch.HEAP),
                                                            Scratch.HEAP)
                                                    .get(0));
            case Call call ->
                    call.storedName()
                            + call.arguments().stream().map(this::number).toList()
                            + call.lambda()
                            + call.implementation().sessionZone();
            case Column column when definitions.containsKey(column) ->
                    "as " + number(definitions.get(column));
            case Column column -> source(column);
        };
    }

    private String source(Column column) {
        for (int i = 0; i < inputs.size(); i++) {
            Column stored = inputs.get(i).stored().get(column);
            if (stored != null && stored.id() >= 0) {
                return "column " + i + " " + stored.id();
            }
        }
        throw new NotIncremental(
                "it reads " + column.name() + ", which changes while the rows do not");
    }
}
