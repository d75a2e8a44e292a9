package io.coppice.engine.statement;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.FunctionContext;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Field;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.Vector;
import io.coppice.core.vector.VectorBuilder;
import io.coppice.engine.catalog.Catalog;
import io.coppice.engine.catalog.Declarations;
import io.coppice.engine.history.Outcome;
import io.coppice.engine.operator.Executor;
import io.coppice.engine.schedule.Progress;
import io.coppice.engine.schedule.QueryContext;
import io.coppice.engine.settings.Settings;
import io.coppice.engine.source.StoredSource;
import io.coppice.engine.system.SystemState;
import io.coppice.engine.system.SystemTables;
import io.coppice.formats.output.ResultWriter;
import io.coppice.sql.bind.Binder;
import io.coppice.sql.bind.Environment;
import io.coppice.sql.plan.Plan;
import io.coppice.sql.plan.Query;
import io.coppice.sql.plan.Table;
import io.coppice.sql.syntax.Position;
import io.coppice.sql.syntax.QuerySyntax;
import io.coppice.sql.syntax.TableName;
import io.coppice.storage.merge.Rewriter;
import io.coppice.storage.table.TableVersion;
import io.coppice.storage.table.Transaction;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/// One running statement: its settings, its transaction and its client. It is also what the binder
/// sees.
public final class StatementContext implements Environment, AutoCloseable {
    private static final long LOCK_POLL_MILLIS = 100;

    private final Services services;
    private final SessionState session;
    private final Settings settings;
    private final Client client;
    private final QueryContext query;
    private final List<Plan> subqueries = new ArrayList<>();
    private Transaction transaction;
    private @Nullable Semaphore rewriteLock;
    private long resultRows;
    private long writtenRows;

    public StatementContext(
            Services services,
            SessionState session,
            String database,
            Settings settings,
            Client client) {
        this.services = services;
        this.session = session;
        this.settings = settings;
        this.client = client;
        this.transaction = services.store().begin();
        String current =
                new Catalog(transaction.snapshot(), database)
                        .findDatabase(database)
                        .orElse(database);
        this.query =
                new QueryContext(
                        services.scheduler(),
                        services.store(),
                        settings.queryOptions(),
                        new FunctionContext(settings.zone(), Instant.now(), current));
    }

    Services services() {
        return services;
    }

    SessionState session() {
        return session;
    }

    Settings settings() {
        return settings;
    }

    Client client() {
        return client;
    }

    public QueryContext query() {
        return query;
    }

    /// A handler that stages changes also commits them.
    Transaction transaction() {
        return transaction;
    }

    public Catalog catalog() {
        return new Catalog(transaction.snapshot(), functionContext().database());
    }

    Binder binder() {
        return new Binder(this);
    }

    /// The plans of the subqueries that have run so far.
    List<Plan> subqueries() {
        return subqueries;
    }

    /// Makes the staged changes durable, unless the statement was cancelled.
    void commit() {
        query.checkAlive();
        transaction.commit();
    }

    /// Commits a new table or database. With IF NOT EXISTS, it is no error if another statement was
    /// faster.
    void commitCreation(boolean ifNotExists) {
        try {
            commit();
        } catch (CoppiceException failure) {
            if (!ifNotExists
                    || (failure.code() != ErrorCode.TABLE_ALREADY_EXISTS
                            && failure.code() != ErrorCode.DATABASE_ALREADY_EXISTS)) {
                throw failure;
            }
        }
    }

    /// Waits until nothing else rewrites the table, and starts the transaction anew, so that it
    /// sees the parts that the last rewrite left. The lock is held until the statement ends.
    TableVersion lockForRewrite(TableName name) {
        while (true) {
            long id = catalog().table(name).definition().id();
            Semaphore lock = services.store().rewriteLock(id);
            acquire(lock);
            rewriteLock = lock;
            transaction.close();
            transaction = services.store().begin();
            TableVersion table = catalog().table(name);
            if (table.definition().id() == id) {
                return table;
            }
            unlock();
        }
    }

    private void acquire(Semaphore lock) {
        try {
            while (!lock.tryAcquire(LOCK_POLL_MILLIS, TimeUnit.MILLISECONDS)) {
                query.checkAlive();
            }
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
            throw new CoppiceException(
                    ErrorCode.QUERY_WAS_CANCELLED, "The statement was interrupted", interrupted);
        }
    }

    private void unlock() {
        if (rewriteLock != null) {
            rewriteLock.release();
            rewriteLock = null;
        }
    }

    Rewriter rewriter(TableVersion table) {
        return new Rewriter(transaction, table, query, query::checkAlive);
    }

    /// Answers with the rows of a query.
    void answer(QuerySyntax syntax) {
        Query planned = binder().plan(syntax);
        answer(planned.fields(), rows -> new Executor(query).stream(planned.plan(), rows));
    }

    /// Answers with rows of strings.
    void answerText(List<String> names, List<List<String>> rows) {
        List<Vector> columns = new ArrayList<>();
        for (int i = 0; i < names.size(); i++) {
            VectorBuilder column = new VectorBuilder(DataType.STRING, rows.size());
            for (List<String> row : rows) {
                column.appendString(row.get(i));
            }
            columns.add(column.build());
        }
        answer(
                names.stream().map(name -> new Field(name, DataType.STRING)).toList(),
                out -> out.accept(new Batch(columns, rows.size())));
    }

    void answerValue(String name, Literal value) {
        answer(
                List.of(new Field(name, value.type())),
                out -> out.accept(new Batch(List.of(value.value()), 1)));
    }

    private void answer(List<Field> fields, Consumer<Consumer<Batch>> producer) {
        ResultWriter writer = client.result(fields, settings.formats());
        producer.accept(batch -> {
            resultRows += batch.rows();
            writer.write(batch);
        });
        Progress progress = query.progress();
        writer.finish(progress.elapsed(), progress.rowsRead(), progress.bytesRead());
    }

    void countWritten(long rows) {
        writtenRows += rows;
    }

    public Outcome outcome() {
        return new Outcome(query.progress(), resultRows, writtenRows, query.peakMemory());
    }

    @Override
    public Stored find(String database, String name) {
        Catalog catalog = catalog();
        TableName wanted = new TableName(database, name, Position.START);
        if (catalog.isSystem(wanted)) {
            return new StoredTable(
                    SystemTables.open(
                            name,
                            new SystemState(
                                    catalog, settings, services.log(), new ViewColumns(this)::of)));
        }
        TableVersion table = catalog.tableOrView(wanted);
        return Declarations.isView(table.definition())
                ? Declarations.view(table.definition())
                : new StoredTable(new StoredSource(table));
    }

    @Override
    public Table tableFunction(String name, List<Literal> arguments) {
        return TableFunctions.call(name, arguments, this);
    }

    @Override
    public FunctionContext functionContext() {
        return query.functions();
    }

    @Override
    public boolean joinUseNulls() {
        return settings.joinUseNulls();
    }

    @Override
    public Batch run(Plan plan) {
        subqueries.add(plan);
        return new Executor(query).collect(plan);
    }

    @Override
    public void close() {
        try (query) {
            transaction.close();
        } finally {
            unlock();
        }
    }
}
