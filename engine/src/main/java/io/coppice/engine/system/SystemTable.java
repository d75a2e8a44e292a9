package io.coppice.engine.system;

import io.coppice.core.type.DataType;
import io.coppice.core.type.Field;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.VectorBuilder;
import io.coppice.engine.catalog.Catalog;
import io.coppice.engine.pipeline.Source;
import io.coppice.engine.schedule.MorselReader;
import io.coppice.engine.schedule.QueryContext;
import io.coppice.engine.schedule.Sink;
import io.coppice.engine.source.PlainSource;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;
import java.util.function.ToLongFunction;
import java.util.stream.Gatherers;

/// A table with one row for each `R`, declared a column at a time. A query computes only the
/// columns it reads.
public final class SystemTable<R> {
    private final String name;
    private final Function<SystemState, List<R>> rows;
    private final List<Field> fields = new ArrayList<>();
    private final List<BiConsumer<R, VectorBuilder>> cells = new ArrayList<>();

    public SystemTable(String name, Function<SystemState, List<R>> rows) {
        this.name = name;
        this.rows = rows;
    }

    /// For an extension, which needs only what the statement's user may see of the catalog.
    public static <R> SystemTable<R> ofCatalog(String name, Function<Catalog, List<R>> rows) {
        return new SystemTable<>(name, state -> rows.apply(state.catalog()));
    }

    public String name() {
        return name;
    }

    List<Field> fields() {
        return fields;
    }

    private SystemTable<R> column(String column, DataType type, BiConsumer<R, VectorBuilder> cell) {
        fields.add(new Field(column, type));
        cells.add(cell);
        return this;
    }

    public SystemTable<R> text(String column, Function<R, String> value) {
        return column(column, DataType.STRING, (row, out) -> out.appendString(value.apply(row)));
    }

    public SystemTable<R> optionalText(String column, Function<R, Optional<String>> value) {
        return column(
                column,
                DataType.STRING.withNullable(true),
                (row, out) -> value.apply(row).ifPresentOrElse(out::appendString, out::appendNull));
    }

    public SystemTable<R> number(String column, DataType type, ToLongFunction<R> value) {
        return column(column, type, (row, out) -> out.appendLong(value.applyAsLong(row)));
    }

    public SystemTable<R> optionalNumber(
            String column, DataType type, Function<R, Optional<Long>> value) {
        return column(
                column,
                type.withNullable(true),
                (row, out) -> value.apply(row).ifPresentOrElse(out::appendLong, out::appendNull));
    }

    /// A UUID that follows from a number, which is all zeros for 0.
    public SystemTable<R> uuid(String column, ToLongFunction<R> id) {
        return column(column, DataType.UUID, (row, out) -> out.appendWide(0, id.applyAsLong(row)));
    }

    public SystemTable<R> time(String column, Function<R, Instant> value) {
        return number(column, DataType.DATE_TIME, row -> value.apply(row).getEpochSecond());
    }

    public SystemTable<R> count(String column, ToLongFunction<R> value) {
        return number(column, DataType.UINT64, value);
    }

    public SystemTable<R> real(String column, ToDoubleFunction<R> value) {
        return column(
                column, DataType.FLOAT64, (row, out) -> out.appendDouble(value.applyAsDouble(row)));
    }

    public SystemTable<R> flag(String column, Predicate<R> value) {
        return number(column, DataType.UINT8, row -> value.test(row) ? 1 : 0);
    }

    public SystemTable<R> texts(String column, Function<R, List<String>> values) {
        return column(
                column,
                DataType.array(DataType.STRING),
                (row, out) -> {
                    values.apply(row).forEach(out.child(0)::appendString);
                    out.endRow();
                });
    }

    public SystemTable<R> counts(String column, Function<R, List<Long>> values) {
        return column(
                column,
                DataType.array(DataType.UINT64),
                (row, out) -> {
                    values.apply(row).forEach(out.child(0)::appendLong);
                    out.endRow();
                });
    }

    public Source open(SystemState state) {
        List<R> all = rows.apply(state);
        return new PlainSource(Catalog.SYSTEM + "." + name, fields) {
            @Override
            public long estimatedRows() {
                return all.size();
            }

            @Override
            protected void read(List<Integer> wanted, QueryContext context, Supplier<Sink> sinks) {
                Iterator<List<R>> chunks =
                        all.stream().gather(Gatherers.windowFixed(Batch.ROWS)).iterator();
                MorselReader<List<R>> reader =
                        (chunk, worker, sink) -> {
                            Batch batch =
                                    new Batch(
                                            wanted.stream()
                                                    .map(column -> vector(column, chunk))
                                                    .toList(),
                                            chunk.size());
                            context.countRead(batch.rows(), batch.byteSize());
                            sink.accept(batch, worker);
                        };
                context.run(() -> chunks.hasNext() ? chunks.next() : null, () -> reader, sinks);
            }
        };
    }

    private Vector vector(int column, List<R> chunk) {
        VectorBuilder values = new VectorBuilder(fields.get(column).type(), chunk.size());
        chunk.forEach(row -> cells.get(column).accept(row, values));
        return values.build();
    }
}
