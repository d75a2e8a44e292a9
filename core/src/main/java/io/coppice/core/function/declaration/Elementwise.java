package io.coppice.core.function.declaration;

import io.coppice.core.bounds.Bounds;
import io.coppice.core.bounds.Range;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Evaluator;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Kernel;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.ListVector;
import io.coppice.core.vector.TupleVector;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;

/// Applies expressions inside arrays, maps and tuples.
public final class Elementwise {
    private Elementwise() {}

    /// A column for each of the types inside one.
    public static List<Column> columns(DataType type) {
        return IntStream.range(0, type.elements().size())
                .mapToObj(i -> new Column(i, "element", type.elements().get(i)))
                .toList();
    }

    /// The kernel that gives its first argument with other elements or fields.
    ///
    /// @param results over the type's [#columns]
    public static Kernel kernel(DataType type, List<Expression> results) {
        List<Column> columns = columns(type);
        return (arguments, rows, scratch) -> {
            Evaluator evaluator = new Evaluator(results, columns);
            if (type.kind() == Kind.TUPLE) {
                Batch fields = new Batch(arguments[0].asTuple(scratch).fields(), rows);
                return new TupleVector(
                        evaluator.evaluate(fields, scratch).flat(scratch).columns(), rows, null);
            }
            ListVector list = arguments[0].asList(scratch);
            int count = list.offsets()[rows];
            Batch elements = new Batch(List.of(list.elements().slice(0, count, scratch)), count);
            return new ListVector(
                    evaluator.evaluate(elements, scratch).column(0).flat(scratch),
                    list.offsets(),
                    rows,
                    null);
        };
    }

    /// Binds a call that changes each element or field of its first argument.
    public static Expression bind(CallSite call, Function<Column, Expression> change) {
        DataType type = call.type(0);
        List<Expression> results = columns(type).stream().map(change).toList();
        call.sessionZoneFor(type);
        results.forEach(result -> call.sessionZoneFor(result.type()));
        return call.returns(type.withElements(results.stream().map(Expression::type).toList()))
                .computes(kernel(type, results))
                .mayThrow(results.stream().anyMatch(Expression::mayThrow))
                .costs(20)
                .bounds(arguments ->
                        Bounds.of(
                                arguments[0].range() instanceof Range.Lists lists
                                        ? lists.withElements(null)
                                        : Range.ANY,
                                false));
    }
}
