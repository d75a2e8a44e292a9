package io.coppice.engine.dml;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Column;
import io.coppice.core.type.Field;
import io.coppice.core.vector.Batch;
import io.coppice.engine.pipeline.Sinks;
import io.coppice.engine.relation.StatementEnvironment;
import io.coppice.engine.schedule.MorselReader;
import io.coppice.engine.schedule.QueryContext;
import io.coppice.engine.schedule.Sink;
import io.coppice.engine.source.StreamSource;
import io.coppice.engine.spi.InputContexts;
import io.coppice.engine.spi.SuppliedRows;
import io.coppice.engine.statement.StatementContext;
import io.coppice.formats.input.InputFormat;
import io.coppice.formats.input.InputLayout;
import io.coppice.formats.input.Inputs;
import io.coppice.formats.input.RowConverter;
import io.coppice.sql.bind.Binder;
import java.util.BitSet;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;

/// The data that comes with an INSERT, as the table `input()`.
final class InsertedData extends StreamSource {
    private final String format;
    private final StatementContext statement;
    private final AtomicBoolean taken = new AtomicBoolean();

    InsertedData(List<Field> fields, String format, StatementContext statement) {
        super("input", fields);
        this.format = format;
        this.statement = statement;
    }

    /// One that knows this table.
    Binder binder() {
        return new Binder(new StatementEnvironment(statement, this));
    }

    @Override
    protected void read(List<Integer> wanted, QueryContext context, Supplier<Sink> sinks) {
        if (taken.getAndSet(true)) {
            throw new CoppiceException(
                    ErrorCode.BAD_ARGUMENTS,
                    "input() can be read only once. Insert the data into a temporary table first");
        }
        SuppliedRows decoded = statement.client().rows();
        if (decoded != null) {
            readDecoded(decoded, wanted, context, sinks);
            return;
        }
        drain(
                Inputs.open(
                        statement.client().data(),
                        "The data",
                        InputLayout.given(InputFormat.named(format), fields()),
                        wanted,
                        InputContexts.forInsert(statement, statement::binder)),
                context,
                sinks);
    }

    private void readDecoded(
            SuppliedRows rows, List<Integer> wanted, QueryContext context, Supplier<Sink> sinks) {
        List<Column> given =
                wanted.stream()
                        .map(i -> new Column(i, fields().get(i).name(), rows.types().get(i)))
                        .toList();
        List<Column> targets =
                wanted.stream()
                        .map(i -> new Column(i, fields().get(i).name(), fields().get(i).type()))
                        .toList();
        Supplier<MorselReader<Supplier<Batch>>> readers =
                () -> {
                    RowConverter converter =
                            new RowConverter(given, targets, true, context.functions());
                    return (piece, worker, sink) -> {
                        Batch all = piece.get();
                        context.countRead(all.rows(), all.byteSize());
                        Batch chosen =
                                new Batch(wanted.stream().map(all::column).toList(), all.rows());
                        Sinks.pushAll(
                                converter.convert(chosen, worker.scratch()).batch(), worker, sink);
                    };
                };
        context.run(() -> rows.next(new BitSet()), readers, sinks);
    }
}
