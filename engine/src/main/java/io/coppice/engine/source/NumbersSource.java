package io.coppice.engine.source;

import io.coppice.core.type.DataType;
import io.coppice.core.type.Field;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.LongVector;
import io.coppice.engine.schedule.MorselReader;
import io.coppice.engine.schedule.QueryContext;
import io.coppice.engine.schedule.Sink;
import io.coppice.sql.bind.Generators;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.LongStream;

/// `numbers(first, count)`: one column, counting up. `generator(count)` is the same with the column
/// hidden, and `zeros(count)` with a step of 0.
public final class NumbersSource extends PlainSource {
    private final long first;
    private final long count;
    private final long step;

    public NumbersSource(long first, long count) {
        this(first, count, 1);
    }

    public NumbersSource(long first, long count, long step) {
        this("numbers", new Field("number", DataType.UINT64), first, count, step);
    }

    public static NumbersSource zeros(long count) {
        return new NumbersSource("zeros", new Field("zero", DataType.UINT8), 0, count, 0);
    }

    /// Rows that show no column, and hide their number.
    public static NumbersSource generator(long count) {
        return new NumbersSource(
                "generator", new Field(Generators.ROW_NUMBER, DataType.INT64), 0, count, 1);
    }

    @Override
    protected boolean isHidden(Field field) {
        return field.name().equals(Generators.ROW_NUMBER);
    }

    private NumbersSource(String name, Field column, long first, long count, long step) {
        super(name, List.of(column));
        this.first = first;
        this.count = count;
        this.step = step;
    }

    @Override
    public long estimatedRows() {
        return count;
    }

    @Override
    protected void read(List<Integer> wanted, QueryContext context, Supplier<Sink> sinks) {
        context.expectRows(count);
        Iterator<Long> offsets =
                LongStream.range(0, Math.ceilDiv(count, Batch.ROWS))
                        .map(batch -> batch * Batch.ROWS)
                        .iterator();
        MorselReader<Long> reader =
                (offset, worker, sink) -> {
                    int rows = (int) Math.min(Batch.ROWS, count - offset);
                    long next = first + offset * step;
                    long[] values = worker.scratch().longs(rows);
                    for (int i = 0; i < rows; i++) {
                        values[i] = next;
                        next += step;
                    }
                    context.countRead(rows, 8L * rows);
                    sink.accept(
                            new Batch(
                                    Collections.nCopies(
                                            wanted.size(), new LongVector(values, rows)),
                                    rows),
                            worker);
                };
        context.scan(
                () -> offsets.hasNext() ? offsets.next() : null, Batch.ROWS, () -> reader, sinks);
    }
}
