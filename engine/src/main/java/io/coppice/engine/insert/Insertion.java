package io.coppice.engine.insert;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.core.type.Field;
import io.coppice.core.vector.Batch;
import io.coppice.engine.operator.Executor;
import io.coppice.engine.schedule.MorselReader;
import io.coppice.engine.schedule.QueryContext;
import io.coppice.engine.schedule.Worker;
import io.coppice.formats.input.Input;
import io.coppice.formats.input.InputContext;
import io.coppice.formats.input.InputFormat;
import io.coppice.formats.input.Inputs;
import io.coppice.formats.input.Layout;
import io.coppice.formats.input.ParsedRows;
import io.coppice.formats.input.RowConverter;
import io.coppice.sql.plan.Plan;
import io.coppice.storage.schema.TableDefinition;
import java.io.InputStream;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/// One INSERT. Rows are parsed or computed on all threads, and reach the table in their source's
/// order. They are staged in the transaction, which the caller commits.
public final class Insertion {
    private final QueryContext context;
    private final Destination destination;
    private final TableDefinition table;
    private final List<Column> listed;
    private final Map<Column, Expression> defaults;
    private boolean enforcesNotNull;

    /// @param listed the columns that the rows give, in order
    /// @param defaults over the table's columns, and of their column's type
    public Insertion(
            QueryContext context,
            Destination destination,
            TableDefinition table,
            List<Column> listed,
            Map<Column, Expression> defaults) {
        this.context = context;
        this.destination = destination;
        this.table = table;
        this.listed = listed;
        this.defaults = defaults;
    }

    /// Treats NOT NULL as the standard does: a column that gets NULL, or no value and has no
    /// DEFAULT, is an error. Otherwise it gets its default, as in ClickHouse.
    public Insertion enforcingNotNull(boolean enforced) {
        enforcesNotNull = enforced;
        return this;
    }

    /// Returns the number of rows.
    public long fromQuery(Plan plan) {
        if (plan.output().size() != listed.size()) {
            throw new CoppiceException(
                    ErrorCode.NUMBER_OF_COLUMNS_DOESNT_MATCH,
                    "The query gives "
                            + plan.output().size()
                            + " columns, but the insert into "
                            + table.qualifiedName()
                            + " takes "
                            + listed.size());
        }
        Supplier<RowConverter> converters =
                () ->
                        new RowConverter(
                                plan.output(), listed, !enforcesNotNull, context.functions());
        // Types that cannot be converted are refused even if no row comes.
        RowConverter _ = converters.get();
        return write(() ->
                new Executor(context)
                        .run(
                                plan,
                                () -> {
                                    RowConverter converter = converters.get();
                                    RowCompleter completer = newCompleter();
                                    return (batch, worker) ->
                                            append(
                                                    converter.convert(batch, worker.scratch()),
                                                    completer,
                                                    worker);
                                }));
    }

    /// Returns the number of rows.
    public long fromData(InputStream data, String format, InputContext reading) {
        Layout layout =
                Layout.given(
                        InputFormat.named(format),
                        listed.stream()
                                .map(column -> new Field(column.name(), column.type()))
                                .toList());
        Supplier<MorselReader<Input.Piece>> readers =
                () -> {
                    RowCompleter completer = newCompleter();
                    return (piece, worker, _) ->
                            piece.read(
                                    worker.scratch(),
                                    (rows, bytes) -> {
                                        worker.checkAlive();
                                        context.countRead(rows.batch().rows(), bytes);
                                        append(rows, completer, worker);
                                    });
                };
        return write(() -> {
            try (Input input =
                    Inputs.open(
                            data,
                            "The data",
                            layout,
                            IntStream.range(0, listed.size()).boxed().toList(),
                            enforcesNotNull ? reading.refusingNulls() : reading)) {
                context.run(input::next, readers, () -> (_, _) -> {});
            }
        });
    }

    private RowCompleter newCompleter() {
        return new RowCompleter(table.schema().columns(), listed, defaults);
    }

    private void append(ParsedRows rows, RowCompleter completer, Worker worker) {
        if (rows.batch().rows() == 0) {
            return;
        }
        for (Column column : enforcesNotNull ? table.schema().columns() : List.<Column>of()) {
            int place = listed.indexOf(column);
            if (!column.type().nullable()
                    && column.type().elements().isEmpty()
                    && !defaults.containsKey(column)
                    && (place < 0 || !rows.omitted().get(place).isEmpty())) {
                throw new CoppiceException(
                        ErrorCode.CANNOT_INSERT_NULL_IN_ORDINARY_COLUMN,
                        "A row has no value for the column "
                                + column.name()
                                + ", which is NOT NULL and has no DEFAULT");
            }
        }
        // Flattening is the costly part of the copy to come, and here it need not wait its turn.
        Batch whole =
                completer
                        .complete(rows.batch(), rows.omitted(), worker.scratch())
                        .flat(worker.scratch());
        worker.awaitTurn();
        destination.append(whole);
    }

    private long write(Runnable rows) {
        try {
            rows.run();
            return destination.finish();
        } catch (CoppiceException failure) {
            String message = failure.getMessage();
            throw new CoppiceException(
                    failure.code(),
                    message
                            + (message.endsWith(".") || message.endsWith("?") ? "" : ".")
                            + " Nothing was inserted",
                    failure);
        }
    }
}
