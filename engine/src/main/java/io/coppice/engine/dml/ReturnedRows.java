package io.coppice.engine.dml;

import static java.util.Objects.requireNonNull;

import io.coppice.core.type.Field;
import io.coppice.core.vector.Batch;
import io.coppice.engine.operator.Executor;
import io.coppice.engine.pipeline.Sinks;
import io.coppice.engine.schedule.QueryContext;
import io.coppice.engine.schedule.Reservation;
import io.coppice.engine.schedule.Sink;
import io.coppice.engine.source.PlainSource;
import io.coppice.engine.statement.StatementContext;
import io.coppice.sql.optimise.Optimiser;
import io.coppice.sql.plan.Plan;
import io.coppice.sql.plan.Plans;
import io.coppice.sql.plan.Query;
import io.coppice.sql.plan.Table;
import io.coppice.sql.syntax.Statement;
import io.coppice.storage.schema.TableDefinition;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/// The RETURNING of an INSERT: a query over the rows that it wrote, with their defaults and after
/// ON CONFLICT.
public final class ReturnedRows extends PlainSource {
    private final StatementContext context;
    private final List<Batch> written = new ArrayList<>();
    private final Reservation memory;
    private long bytes;
    private Query query;

    public ReturnedRows(
            Statement.InsertSelect insert, TableDefinition table, StatementContext context) {
        super(
                table.qualifiedName(),
                table.schema().columns().stream()
                        .map(column -> new Field(column.name(), column.type()))
                        .toList());
        this.context = context;
        this.memory = new Reservation(context.query().memory(), "RETURNING");
        this.query = context.binder().planReturning(insert, this);
    }

    public List<Field> returned() {
        return query.fields();
    }

    void add(Batch rows) {
        bytes += rows.byteSize();
        memory.update(bytes);
        written.add(rows.copy());
    }

    /// Computes the result, before the commit, which an error in it must prevent.
    void compute() {
        Table rows = requireNonNull(context.environment().hold(Optimiser.shared(query.plan())));
        query = new Query(Plans.scanOf(rows, query.plan().output()), query.names());
        written.clear();
        memory.close();
    }

    /// For an insert that turned out to repeat another, and wrote nothing.
    void forget() {
        query = new Query(new Plan.Limit(query.plan(), 0, 0), query.names());
    }

    void answer() {
        context.results()
                .answer(returned(), out -> new Executor(context.query()).stream(query.plan(), out));
    }

    @Override
    public long estimatedRows() {
        return Batch.ROWS;
    }

    @Override
    protected void read(List<Integer> wanted, QueryContext running, Supplier<Sink> sinks) {
        running.runEach(
                written,
                (rows, worker, sink) ->
                        Sinks.pushAll(
                                new Batch(wanted.stream().map(rows::column).toList(), rows.rows()),
                                worker,
                                sink),
                sinks);
    }
}
