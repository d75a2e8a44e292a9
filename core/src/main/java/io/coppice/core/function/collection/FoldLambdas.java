package io.coppice.core.function.collection;

import io.coppice.core.bounds.BoundsRule;
import io.coppice.core.expression.Call;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Evaluator;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Implementation;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.Bits;
import io.coppice.core.vector.ListVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.VectorBuilder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/// `arrayFold`. The lambda is evaluated once for each position, over the rows whose arrays reach
/// it.
///
/// A call's arguments are the first value, the arrays, and what the body takes from the row.
public final class FoldLambdas {
    public static final String NAME = "arrayFold";

    private final Expression closed;
    private final List<Column> layout;

    /// The first argument after the arrays.
    private final int end;

    private FoldLambdas(Expression closed, List<Column> layout, int end) {
        this.closed = closed;
        this.layout = layout;
        this.end = end;
    }

    /// The value that the body gives for the last elements.
    ///
    /// @param parameters the value so far, whose type the body has, and an element of each array
    /// @param given the first value, and the arrays
    public static Expression of(List<Column> parameters, Expression body, List<Expression> given) {
        Map<Expression, Column> inputs = new LinkedHashMap<>();
        parameters.forEach(parameter ->
                inputs.put(
                        parameter, new Column(inputs.size(), parameter.name(), parameter.type())));
        Expression closed = Lambdas.close(body, parameters, inputs);
        return new FoldLambdas(closed, List.copyOf(inputs.values()), given.size())
                .call(
                        Stream.concat(given.stream(), inputs.keySet().stream().skip(given.size()))
                                .toList());
    }

    /// The call that has this [Call#lambda] and these arguments.
    public static Expression restore(Expression closed, List<Expression> arguments) {
        // The body reads every argument after the arrays, and with its own type.
        int end = arguments.size();
        for (Column read : closed.columns()) {
            if (read.id() > 0
                    && read.type().bare().equals(arguments.get(read.id()).type().bare())) {
                end = Math.min(end, read.id());
            }
        }
        List<Column> layout = new ArrayList<>();
        for (int i = 0; i < arguments.size(); i++) {
            DataType type = i == 0 ? closed.type() : arguments.get(i).type();
            layout.add(new Column(i, "argument", i > 0 && i < end ? type.element() : type));
        }
        return new FoldLambdas(closed, layout, end).call(arguments);
    }

    private Expression call(List<Expression> arguments) {
        DataType own = layout.getFirst().type();
        boolean nullArrays =
                arguments.subList(1, end).stream().anyMatch(array -> array.type().nullable());
        Call call =
                new Call(
                        NAME,
                        arguments,
                        own.withNullable(own.nullable() || nullArrays),
                        new Implementation(
                                this::apply,
                                BoundsRule.UNKNOWN,
                                Implementation.Form.SEES_NULLS,
                                end > 2 || closed.mayThrow(),
                                closed.deterministic(),
                                100,
                                null,
                                null),
                        closed);
        return call.movable() && call.columns().isEmpty() ? Evaluator.constant(call) : call;
    }

    private Vector apply(Vector[] values, int rows, Scratch scratch) {
        Vector[] arrays = Arrays.copyOfRange(values, 1, end);
        long[] present = Lambdas.present(arrays, arrays.length, rows, scratch);
        List<ListVector> lists =
                Stream.of(arrays)
                        .map(array -> Lists.only(array.asList(scratch), present, scratch))
                        .toList();
        int[] offsets = Lists.sharedOffsets(lists, rows);
        Evaluator evaluator = new Evaluator(List.of(closed), layout);
        VectorBuilder finished = new VectorBuilder(layout.getFirst().type(), rows, scratch);
        int[] places = scratch.ints(rows);
        int[] active = IntStream.range(0, rows).toArray();
        Vector soFar = values[0].flat(scratch);
        for (int position = 0; active.length > 0; position++) {
            int[] kept = new int[active.length];
            int count = 0;
            for (int i = 0; i < active.length; i++) {
                int row = active[i];
                if (offsets[row] + position < offsets[row + 1]) {
                    kept[count++] = i;
                } else {
                    places[row] = finished.size();
                    finished.appendRow(soFar, i);
                }
            }
            int[] owners = new int[count];
            int[] elements = new int[count];
            for (int i = 0; i < count; i++) {
                owners[i] = active[kept[i]];
                elements[i] = offsets[owners[i]] + position;
            }
            active = owners;
            if (count == 0) {
                break;
            }
            // The scratch would keep every step's vectors until the batch ends.
            Vector[] step = new Vector[values.length];
            step[0] = soFar.gather(kept, count, Scratch.HEAP);
            for (int i = 1; i < step.length; i++) {
                step[i] =
                        i < end
                                ? lists.get(i - 1).elements().gather(elements, count, Scratch.HEAP)
                                : values[i].gather(owners, count, Scratch.HEAP);
            }
            soFar =
                    evaluator
                            .evaluate(index -> step[index], count, Scratch.HEAP)
                            .column(0)
                            .flat(Scratch.HEAP);
        }
        Vector results = finished.build().gather(places, rows, scratch).flat(scratch);
        return results.withValidity(Bits.both(results.validity(), present, rows, scratch), scratch);
    }
}
