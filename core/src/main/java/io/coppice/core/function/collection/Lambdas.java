package io.coppice.core.function.collection;

import io.coppice.core.bounds.Bounds;
import io.coppice.core.bounds.BoundsRule;
import io.coppice.core.bounds.Range;
import io.coppice.core.expression.Call;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Evaluator;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Implementation;
import io.coppice.core.expression.Kernel;
import io.coppice.core.expression.Literal;
import io.coppice.core.skipping.BoundsEvaluator;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.Bits;
import io.coppice.core.vector.ListVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// `arrayMap`. The lambda is evaluated once for a batch, over the elements of all its rows.
public final class Lambdas {
    private Lambdas() {}

    /// The array of the body's values, with each parameter standing for the elements of its array.
    public static Expression map(
            List<Column> parameters, Expression body, List<Expression> arrays) {
        // What the body takes from the row becomes further arguments, so plans need not look inside
        // it.
        Map<Expression, Column> inputs = new LinkedHashMap<>();
        parameters.forEach(parameter ->
                inputs.put(
                        parameter, new Column(inputs.size(), parameter.name(), parameter.type())));
        Expression closed = close(body, parameters, inputs);
        List<Column> layout = List.copyOf(inputs.values());
        List<Expression> arguments =
                Stream.concat(arrays.stream(), inputs.keySet().stream().skip(arrays.size()))
                        .toList();
        return of(closed, layout, arguments, arrays.size());
    }

    /// The call that has this [Call#lambda] and these arguments.
    public static Expression restore(Expression closed, List<Expression> arguments) {
        List<Column> layout = new ArrayList<>();
        // The arrays come first. The body reads every argument after them, and with its own type.
        int count = arguments.size();
        for (int i = 0; i < arguments.size(); i++) {
            layout.add(new Column(i, "argument", arguments.get(i).type()));
        }
        for (Column read : closed.columns()) {
            if (read.type().bare().equals(arguments.get(read.id()).type().bare())) {
                count = Math.min(count, read.id());
            }
        }
        for (int i = 0; i < count; i++) {
            layout.set(i, new Column(i, "element", arguments.get(i).type().element()));
        }
        return of(closed, layout, arguments, count);
    }

    private static Expression of(
            Expression closed, List<Column> layout, List<Expression> arguments, int count) {
        Kernel kernel =
                (values, rows, scratch) -> {
                    long[] present = present(values, count, rows, scratch);
                    List<ListVector> lists =
                            Stream.of(values)
                                    .limit(count)
                                    .map(array ->
                                            Lists.only(array.asList(scratch), present, scratch))
                                    .toList();
                    int[] offsets = Lists.sharedOffsets(lists, rows);
                    int[] owners = Lists.owners(offsets, rows, scratch);
                    Batch results =
                            new Evaluator(List.of(closed), layout)
                                    .evaluate(
                                            index ->
                                                    index < count
                                                            ? Lists.elements(
                                                                    lists.get(index), scratch)
                                                            : values[index].gather(
                                                                    owners, offsets[rows], scratch),
                                            offsets[rows],
                                            scratch);
                    return new ListVector(results.column(0).flat(scratch), offsets, rows, present);
                };
        Call call =
                new Call(
                        "arrayMap",
                        arguments,
                        DataType.array(closed.type().withLowCardinality(false))
                                .withNullable(
                                        arguments.stream()
                                                .limit(count)
                                                .anyMatch(array -> array.type().nullable())),
                        new Implementation(
                                kernel,
                                bounds(closed, layout, count),
                                Implementation.Form.SEES_NULLS,
                                count > 1 || closed.mayThrow(),
                                closed.deterministic(),
                                50,
                                null,
                                null),
                        closed);
        return call.movable() && call.columns().isEmpty() ? Evaluator.constant(call) : call;
    }

    /// The body is bounded as any expression is, over a zone whose rows are the arrays' elements.
    private static BoundsRule bounds(Expression closed, List<Column> layout, int count) {
        // A rule serves many threads, and an evaluator one.
        Queue<BoundsEvaluator> idle = new ConcurrentLinkedQueue<>();
        return arguments -> {
            if (!(arguments[0].range() instanceof Range.Lists lists)) {
                return Bounds.of(Range.ANY, true);
            }
            BoundsEvaluator evaluator =
                    Objects.requireNonNullElseGet(
                            idle.poll(), () -> new BoundsEvaluator(closed, List.of()));
            Bounds results =
                    evaluator.bounds(id ->
                            id < count
                                    ? ElementBounds.ofAny(layout.get(id).type(), arguments[id])
                                    : arguments[id]);
            idle.add(evaluator);
            return Bounds.of(lists.withElements(results), true);
        };
    }

    /// The rows in which none of the first `count` values is NULL, or `null` for all.
    static long @Nullable [] present(Vector[] values, int count, int rows, Scratch scratch) {
        long[] present = null;
        for (int i = 0; i < count; i++) {
            present = Bits.both(present, values[i].validity(), rows, scratch);
        }
        return present;
    }

    static Expression close(
            Expression part, List<Column> parameters, Map<Expression, Column> inputs) {
        if (part instanceof Literal) {
            return part;
        }
        if (part instanceof Call call
                && !(call.movable() && Collections.disjoint(parameters, call.columns()))) {
            return call.withArguments(
                    call.arguments().stream()
                            .map(argument -> close(argument, parameters, inputs))
                            .toList());
        }
        int next = inputs.size();
        return inputs.computeIfAbsent(
                part, _ -> new Column(next, "argument" + (next + 1), part.type()));
    }
}
