package io.coppice.core.function.comparison;

import io.coppice.core.expression.Column;
import io.coppice.core.expression.Evaluator;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.declaration.CallSite;
import io.coppice.core.function.kernel.Exact;
import io.coppice.core.function.kernel.RowKernels;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Kind;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.Bits;
import io.coppice.core.vector.ListVector;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.TupleVector;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.VectorBuilder;
import io.coppice.core.vector.Vectors;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/// Takes the items of an IN list to the type of the value tested, by what they mean.
public final class Items {
    private Items() {}

    /// A flat vector of `target`'s lane with a row for each item, which is NULL where no value of
    /// the type equals it.
    static Vector matching(DataType target, DataType source, Vector items, CallSite call) {
        if (source.bare().equals(target.bare()) && source.kind() != Kind.TUPLE) {
            return items;
        }
        DataType nullable = target.withNullable(true);
        int count = items.size();
        if (source.kind() == Kind.NOTHING) {
            return Vectors.defaults(nullable, count, Scratch.HEAP);
        }
        if (target.kind() == Kind.TUPLE
                && source.kind() == Kind.TUPLE
                && source.elements().size() == target.elements().size()) {
            return matchingTuples(target, source, (TupleVector) items, call);
        }
        if (target.isInteger() && source.isInteger()) {
            long[] values = ((LongVector) items).values();
            long top = source.ordersUnsigned() == target.ordersUnsigned() ? 0 : Long.MIN_VALUE;
            long min = target.minValue();
            long span = target.maxValue() - min;
            long[] fits =
                    RowKernels.truths(
                                    count,
                                    Scratch.HEAP,
                                    row ->
                                            (values[row] & top) == 0
                                                    && Long.compareUnsigned(values[row] - min, span)
                                                            <= 0)
                            .bits();
            return items.withValidity(
                    Bits.both(fits, items.validity(), count, Scratch.HEAP), Scratch.HEAP);
        }
        if (ConstantPlace.exists(target, source)) {
            long[] valid = new long[Bits.words(count)];
            return Exact.vector(
                            target,
                            count,
                            Scratch.HEAP,
                            row -> {
                                ConstantPlace place =
                                        items.isNull(row)
                                                ? null
                                                : ConstantPlace.of(
                                                        target, source, items, row, call);
                                if (place == null || !place.isValueOf(target)) {
                                    return BigInteger.ZERO;
                                }
                                Bits.set(valid, row);
                                return place.floor();
                            })
                    .withValidity(valid, Scratch.HEAP);
        }
        return matchingByCast(target, source, items, call);
    }

    private static Vector matchingTuples(
            DataType target, DataType source, TupleVector items, CallSite call) {
        List<Vector> fields = new ArrayList<>();
        long[] valid = items.validity();
        for (int i = 0; i < target.elements().size(); i++) {
            Vector field =
                    matching(
                            target.elements().get(i),
                            source.elements().get(i),
                            items.fields().get(i),
                            call);
            valid = Bits.both(valid, field.validity(), items.size(), Scratch.HEAP);
            fields.add(field);
        }
        return new TupleVector(fields, items.size(), valid);
    }

    /// Converts the items, and keeps those that still equal what they were.
    private static Vector matchingByCast(
            DataType target, DataType source, Vector items, CallSite call) {
        if (items.size() == 0) {
            return new VectorBuilder(target, 0).build();
        }
        Column item = new Column(0, "item", source.withNullable(true));
        if (target.kind() == Kind.ARRAY
                && source.kind() == Kind.ARRAY
                && source.element().nullable()
                && !target.element().nullable()) {
            // An array with a NULL equals none without.
            ListVector lists = (ListVector) items;
            long[] whole =
                    RowKernels.truths(
                                    lists.size(),
                                    Scratch.HEAP,
                                    row ->
                                            !lists.isNull(row)
                                                    && IntStream.range(
                                                                    lists.offsets()[row],
                                                                    lists.offsets()[row + 1])
                                                            .noneMatch(lists.elements()::isNull))
                            .bits();
            items = items.withValidity(whole, Scratch.HEAP);
        }
        Expression converted = call.cast(item, target);
        Expression kept =
                source.kind() == Kind.STRING
                        ? call.call("isNotNull", item)
                        : call.call("equals", item, converted);
        if (source.isFloat()) {
            kept = call.call("or", kept, call.call("notEquals", item, item));
        }
        Batch both =
                new Evaluator(List.of(converted, kept), List.of(item))
                        .evaluate(new Batch(List.of(items), items.size()), Scratch.HEAP);
        return both.column(0)
                .flat(Scratch.HEAP)
                .withValidity(Vectors.trueRows(both.column(1), Scratch.HEAP), Scratch.HEAP);
    }

    /// The rows of a flat vector that are not NULL.
    static Vector present(Vector items) {
        if (items.validity() == null) {
            return items;
        }
        int[] rows = new int[items.size()];
        return items.gather(
                        rows, Bits.positions(items.validity(), items.size(), rows), Scratch.HEAP)
                .withValidity(null, Scratch.HEAP);
    }

    /// A flat vector as one constant array.
    public static Literal asArray(DataType itemType, Vector items) {
        return new Literal(
                DataType.array(itemType),
                new ListVector(items, new int[] {0, items.size()}, 1, null));
    }

    /// The elements of a constant array.
    public static Vector of(Literal array) {
        ListVector list = (ListVector) array.value();
        return list.elements().slice(0, list.length(0), Scratch.HEAP);
    }
}
