package io.coppice.engine.insert;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Field;
import io.coppice.core.vector.Batch;
import io.coppice.engine.catalog.ColumnRules;
import io.coppice.engine.operator.Executor;
import io.coppice.engine.pipeline.Sinks;
import io.coppice.engine.schedule.MorselReader;
import io.coppice.engine.schedule.QueryContext;
import io.coppice.engine.schedule.Sink;
import io.coppice.engine.schedule.Worker;
import io.coppice.engine.spi.SuppliedRows;
import io.coppice.formats.input.Input;
import io.coppice.formats.input.InputContext;
import io.coppice.formats.input.InputFormat;
import io.coppice.formats.input.InputLayout;
import io.coppice.formats.input.Inputs;
import io.coppice.formats.input.ParsedRows;
import io.coppice.formats.input.RowConverter;
import io.coppice.sql.bind.InsertedValues;
import io.coppice.sql.plan.Assignment;
import io.coppice.sql.plan.Plan;
import io.coppice.sql.plan.StateArguments;
import io.coppice.storage.schema.TableDefinition;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.IntPredicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/// One INSERT. Rows are parsed or computed on all threads, and reach the table in their source's
/// order. They are staged in the transaction, which the caller commits.
public final class Insertion {
    private static final long SLICE_VALUES =
            Math.min(1 << 21, Runtime.getRuntime().maxMemory() / 1024);

    private final QueryContext context;
    private final Destination destination;
    private final ArrivalOrder ordered;
    private final TableDefinition table;
    private final List<Column> listed;
    private final Map<Column, Expression> defaults;
    private final ColumnRules rules;
    private final @Nullable Expression constraints;
    private final Map<Column, DataType> limited = new LinkedHashMap<>();
    private final boolean nullAsDefault;

    /// @param listed the columns that the rows give, in order
    /// @param defaults over the table's columns, and of their column's type
    /// @param nullAsDefault whether a query's NULL asks for the default of a column that has no NOT
    ///   NULL
    public Insertion(
            QueryContext context,
            Destination destination,
            TableDefinition table,
            List<Column> listed,
            Map<Column, Expression> defaults,
            ColumnRules rules,
            @Nullable Expression constraints,
            boolean nullAsDefault) {
        this.constraints = constraints;
        this.context = context;
        this.destination = destination;
        this.ordered = new ArrivalOrder(context, destination::adopt);
        this.table = table;
        this.listed = listed;
        this.defaults = defaults;
        this.rules = rules;
        this.nullAsDefault = nullAsDefault;
        for (Column column : listed) {
            DataType declared = rules.declared(column);
            if (declared.limitsLength() && rules.definition(column).origin().isStored()) {
                limited.put(column, declared);
            }
        }
    }

    /// The types of the columns that the rows give.
    public List<DataType> types() {
        return listed.stream().map(Column::type).toList();
    }

    /// The same as values are converted to them.
    public List<DataType> targetTypes() {
        return targets().stream().map(Column::type).toList();
    }

    /// The same insert of at most so many of its first columns.
    public Insertion ofFirst(int count) {
        return count >= listed.size()
                ? this
                : new Insertion(
                        context,
                        destination,
                        table,
                        listed.subList(0, count),
                        defaults,
                        rules,
                        constraints,
                        nullAsDefault);
    }

    /// Returns the number of rows.
    public long fromValues(InsertedValues values) {
        List<Column> given = new ArrayList<>();
        values.types()
                .forEach(type ->
                        given.add(new Column(given.size(), listed.get(given.size()).name(), type)));
        RowConverter converter = new RowConverter(given, targets(), true, context.functions());
        BiConsumer<ParsedRows, Worker> appender = newAppender();
        MorselReader<InsertedValues.Rows> reader =
                (rows, worker, _) -> {
                    ParsedRows converted = converter.convert(rows.batch(), worker.scratch());
                    List<BitSet> omitted =
                            converted.omitted().stream()
                                    .map(nulls -> (BitSet) nulls.clone())
                                    .toList();
                    IntStream.range(0, omitted.size())
                            .forEach(i -> omitted.get(i).andNot(rows.defaults().get(i)));
                    ParsedRows whole = refusingNulls(new ParsedRows(converted.batch(), omitted));
                    IntStream.range(0, omitted.size())
                            .forEach(i -> omitted.get(i).or(rows.defaults().get(i)));
                    appender.accept(whole, worker);
                };
        return write(() -> {
            // The values are computed on this thread, since a subquery among them runs a pipeline
            // of its own.

            for (InsertedValues.Rows rows = values.next(); rows != null; rows = values.next()) {
                context.runEach(List.of(rows), reader, () -> (_, _) -> {});
            }
        });
    }

    /// Returns the number of rows.
    public long fromSupplied(SuppliedRows rows) {
        List<Column> given =
                IntStream.range(0, listed.size())
                        .mapToObj(i -> new Column(i, listed.get(i).name(), rows.types().get(i)))
                        .toList();
        Supplier<MorselReader<Supplier<Batch>>> readers =
                () -> {
                    RowConverter converter =
                            new RowConverter(given, targets(), true, context.functions());
                    BiConsumer<ParsedRows, Worker> appender = newAppender();
                    return (piece, worker, _) -> {
                        Batch batch = piece.get();
                        context.countRead(batch.rows(), batch.byteSize());
                        appender.accept(
                                refusingNulls(converter.convert(batch, worker.scratch())), worker);
                    };
                };
        BitSet refusingNull = new BitSet();
        IntStream.range(0, listed.size())
                .filter(i -> rules.refusesNull(listed.get(i)))
                .forEach(refusingNull::set);
        return write(() -> context.run(() -> rows.next(refusingNull), readers, () -> (_, _) -> {}));
    }

    /// Those columns, with the types to convert to.
    private List<Column> targets() {
        return listed.stream()
                .map(column -> new Column(column.id(), column.name(), rules.target(column.type())))
                .toList();
    }

    /// Returns the number of rows.
    public long fromQuery(Plan query) {
        if (query.output().size() != listed.size()) {
            throw new CoppiceException(
                    ErrorCode.NUMBER_OF_COLUMNS_DOESNT_MATCH,
                    "The query gives "
                            + query.output().size()
                            + " columns, but the insert into "
                            + table.qualifiedName()
                            + " takes "
                            + listed.size());
        }
        Plan plan = StateArguments.fit(query, types(), context.functions());
        Supplier<RowConverter> converters =
                () -> new RowConverter(plan.output(), targets(), true, context.functions());
        // Types that cannot be converted are refused even if no row comes.
        RowConverter _ = converters.get();
        // The last step of the query is what makes rows wide, so it comes after the slicing.
        Plan narrow = plan instanceof Plan.Project project ? project.input() : plan;
        List<? extends Expression> values =
                plan instanceof Plan.Project project
                        ? Assignment.values(project.assignments())
                        : plan.output();
        Supplier<Sink> sinks =
                () -> {
                    RowConverter converter = converters.get();
                    BiConsumer<ParsedRows, Worker> appender = newAppender();
                    return inSlices(
                            Sinks.project(
                                    values,
                                    narrow.output(),
                                    (batch, worker) ->
                                            appender.accept(
                                                    refusingNulls(
                                                            converter.convert(
                                                                    batch, worker.scratch())),
                                                    worker)));
                };
        return write(() -> new Executor(context).run(narrow, sinks));
    }

    /// Cuts batches so that those of a table with very many columns stay small.
    private Sink inSlices(Sink sink) {
        int most = (int) Math.max(1, SLICE_VALUES / table.schema().columns().size());
        return (batch, worker) -> {
            for (int from = 0; from < batch.rows(); from += most) {
                int first = from;
                Sinks.push(
                        () ->
                                batch.slice(
                                        first,
                                        Math.min(most, batch.rows() - first),
                                        worker.scratch()),
                        worker,
                        sink);
            }
        };
    }

    /// A query gives a value for each listed column, so one that counts as omitted was NULL.
    private ParsedRows refusingNulls(ParsedRows rows) {
        for (int i = 0; i < listed.size(); i++) {
            Column column = listed.get(i);
            if (!rows.omitted().get(i).isEmpty() && (!nullAsDefault || rules.refusesNull(column))) {
                throw new CoppiceException(
                        ErrorCode.CANNOT_INSERT_NULL_IN_ORDINARY_COLUMN,
                        "Column "
                                + column.name()
                                + ": A value is NULL, but "
                                + (rules.refusesNull(column)
                                        ? "the column is NOT NULL"
                                        : "the column is not Nullable, and input_format_null_as_default is 0"));
            }
        }
        return rows;
    }

    /// Returns the number of rows.
    public long fromData(InputStream data, String format, InputContext reading) {
        InputLayout layout =
                InputLayout.given(
                        InputFormat.named(format),
                        targets().stream()
                                .map(column -> new Field(column.name(), column.type()))
                                .toList());
        Supplier<MorselReader<Input.Piece>> readers =
                () -> {
                    BiConsumer<ParsedRows, Worker> appender = newAppender();
                    return (piece, worker, _) ->
                            piece.read(
                                    worker.scratch(),
                                    (rows, bytes) -> {
                                        worker.checkAlive();
                                        context.countRead(rows.batch().rows(), bytes);
                                        appender.accept(rows, worker);
                                    });
                };
        return write(() -> {
            try (Input input =
                    Inputs.open(
                            data,
                            "The data",
                            layout,
                            IntStream.range(0, listed.size()).boxed().toList(),
                            reading.refusingNulls(
                                    listed.stream()
                                            .filter(rules::refusesNull)
                                            .map(Column::name)
                                            .collect(Collectors.toSet())))) {
                context.run(input::next, readers, () -> (_, _) -> {});
            }
        });
    }

    /// For one thread.
    private BiConsumer<ParsedRows, Worker> newAppender() {
        RowCompleter completer =
                new RowCompleter(
                        rules.inserted(), table.schema().columns().size(), listed, defaults);
        RowChecks checks =
                new RowChecks(table.schema().columns(), limited, constraints, context.functions());
        return (rows, worker) -> append(rows, completer, checks, worker);
    }

    /// The rows in which a column gets neither a value nor a DEFAULT.
    private IntPredicate unset(Column column, ParsedRows rows) {
        int place = listed.indexOf(column);
        return row ->
                !defaults.containsKey(column) && (place < 0 || rows.omitted().get(place).get(row));
    }

    private void append(ParsedRows rows, RowCompleter completer, RowChecks checks, Worker worker) {
        if (rows.batch().rows() == 0) {
            return;
        }
        for (Column column : rules.isStandard() ? table.schema().columns() : List.<Column>of()) {
            int place = listed.indexOf(column);
            if (!column.type().nullable()
                    && (column.type().elements().isEmpty() || rules.refusesNull(column))
                    && !defaults.containsKey(column)
                    && (place < 0 || !rows.omitted().get(place).isEmpty())) {
                throw new CoppiceException(
                        ErrorCode.CANNOT_INSERT_NULL_IN_ORDINARY_COLUMN,
                        "A row has no value for the column "
                                + column.name()
                                + ", which is NOT NULL and has no DEFAULT");
            }
        }
        // The rows are copied here, where that need not wait its turn.
        Batch whole =
                completer
                        .complete(rows.batch(), rows.omitted(), worker.scratch())
                        .flat(worker.scratch());
        Batch checked = checks.apply(whole, column -> unset(column, rows), worker.scratch());
        ordered.accept(destination.copy(checked, worker.scratch()), worker);
    }

    private long write(Runnable rows) {
        try (ordered) {
            rows.run();
            ordered.finish();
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
