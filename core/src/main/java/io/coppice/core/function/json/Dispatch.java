package io.coppice.core.function.json;

import io.coppice.core.expression.Column;
import io.coppice.core.expression.Evaluator;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Kernel;
import io.coppice.core.expression.Literal;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.core.value.DynamicValues;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.Pieces;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.VectorBuilder;
import io.coppice.core.vector.Vectors;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;

/// The kernel of a call with `Dynamic` arguments. It groups the rows by those arguments' types, and
/// binds and runs the call for each group.
final class Dispatch implements Kernel {
    private final List<Expression> arguments;
    private final DynamicCall function;
    private final ZoneId zone;
    private final Map<List<DataType>, Expression> bound = new ConcurrentHashMap<>();

    /// @param arguments the last of those that the kernel is given
    Dispatch(List<Expression> arguments, DynamicCall function, ZoneId zone) {
        this.arguments = arguments;
        this.function = function;
        this.zone = zone;
    }

    @Override
    public Vector apply(Vector[] given, int rows, Scratch scratch) {
        Vector[] inputs = Arrays.copyOfRange(given, given.length - arguments.size(), given.length);
        DynamicValues values = new DynamicValues(zone);
        for (int i = 0; i < inputs.length; i++) {
            inputs[i] = varies(i) ? inputs[i].flat(scratch) : inputs[i];
        }
        Map<List<DataType>, IntStream.Builder> groups = new LinkedHashMap<>();
        DataType[] types = arguments.stream().map(Expression::type).toArray(DataType[]::new);
        IntStream.Builder group = null;
        for (int row = 0; row < rows; row++) {
            for (int i = 0; i < inputs.length; i++) {
                DataType type = varies(i) ? values.typeOf((BytesVector) inputs[i], row) : types[i];
                group = type.equals(types[i]) ? group : null;
                types[i] = type;
            }
            group =
                    group != null
                            ? group
                            : groups.computeIfAbsent(List.of(types), _ -> IntStream.builder());
            group.add(row);
        }
        if (groups.size() == 1) {
            return run(List.of(types), inputs, IntStream.range(0, rows).toArray(), values, scratch);
        }
        Pieces results =
                new Pieces(
                        function.type(),
                        rows,
                        Vectors.defaults(function.type(), 1, scratch),
                        scratch);
        groups.forEach((key, members) -> {
            int[] places = members.build().toArray();
            results.add(places, run(key, inputs, places, values, scratch));
        });
        return results.build().flat(scratch);
    }

    private boolean varies(int argument) {
        return DynamicCall.hasOwnTypes(arguments.get(argument).type());
    }

    private Vector run(
            List<DataType> types,
            Vector[] inputs,
            int[] places,
            DynamicValues values,
            Scratch scratch) {
        List<Column> columns = new ArrayList<>();
        List<Vector> vectors = new ArrayList<>();
        List<Expression> typed = new ArrayList<>();
        for (int i = 0; i < inputs.length; i++) {
            DataType type = types.get(i);
            columns.add(new Column(i, "value", type));
            if (varies(i)) {
                VectorBuilder unwrapped = new VectorBuilder(type, places.length, scratch);
                for (int row : places) {
                    values.unwrap(type, (BytesVector) inputs[i], row, unwrapped);
                }
                vectors.add(unwrapped.build());
                typed.add(type.kind() == Kind.NOTHING ? Literal.nullOf(type) : columns.getLast());
            } else {
                vectors.add(inputs[i].gather(places, places.length, scratch));
                typed.add(
                        arguments.get(i) instanceof Literal literal ? literal : columns.getLast());
            }
        }
        Expression result = bound.computeIfAbsent(types, _ -> function.branch().apply(typed));
        return new Evaluator(List.of(result), columns)
                .evaluate(new Batch(vectors, places.length), scratch)
                .column(0);
    }
}
