package io.coppice.engine.dml;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Column;
import io.coppice.core.vector.Batch;
import io.coppice.engine.catalog.ColumnRules;
import io.coppice.engine.catalog.Constraints;
import io.coppice.engine.catalog.Declarations;
import io.coppice.engine.catalog.Defaults;
import io.coppice.engine.catalog.Sharding;
import io.coppice.engine.catalog.TableEngines;
import io.coppice.engine.catalog.TableSettings;
import io.coppice.engine.insert.Conflicts;
import io.coppice.engine.insert.Destination;
import io.coppice.engine.insert.Fingerprint;
import io.coppice.engine.insert.Insertion;
import io.coppice.engine.schedule.Reservation;
import io.coppice.engine.settings.KnownSettings;
import io.coppice.engine.spi.ExternalRows;
import io.coppice.engine.spi.InputContexts;
import io.coppice.engine.spi.SuppliedRows;
import io.coppice.engine.statement.ExternalTables;
import io.coppice.engine.statement.StatementContext;
import io.coppice.engine.statement.Structures;
import io.coppice.sql.bind.Binder;
import io.coppice.sql.parse.Script;
import io.coppice.sql.plan.Plan;
import io.coppice.sql.plan.Query;
import io.coppice.sql.syntax.Statement;
import io.coppice.sql.syntax.TableName;
import io.coppice.sql.syntax.TableSyntax;
import io.coppice.storage.file.ByteSink;
import io.coppice.storage.schema.TableDefinition;
import io.coppice.storage.schema.TableSchema;
import io.coppice.storage.table.Change;
import io.coppice.storage.table.InsertTokens;
import io.coppice.storage.table.TableLock;
import io.coppice.storage.table.TableVersion;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.ToLongFunction;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// INSERT, of data or of a query's rows.
public final class Inserts {
    private Inserts() {}

    static void insertData(Statement.InsertData insert, StatementContext context) {
        if (insertExternally(insert, insert.table(), context)) {
            return;
        }
        TableVersion table = context.lock(insert.table(), Inserts::locks);
        InputStream data = context.client().data();
        Statement.OnConflict onConflict = insert.onConflict();
        if (onConflict == null
                && insert.through() == null
                && insert.format().equals("Values")
                && !table.schema().uniqueKey().isEmpty()) {
            // A long list comes as a stream, and its clause only at the end.
            byte[] all = readAll(data, context);
            Script.Values values = Script.values(all);
            data = new ByteArrayInputStream(all, 0, values.length());
            onConflict = values.onConflict();
        }
        InputStream rows = data;
        run(
                table,
                Assignments.names(insert.columns(), table.definition(), context),
                conflicts(onConflict, table.definition(), insert.alias(), context),
                null,
                context,
                insertion -> fromClient(insertion, rows, insert, context));
    }

    private static long fromClient(
            Insertion insertion,
            InputStream data,
            Statement.InsertData insert,
            StatementContext context) {
        Statement.InputQuery through = insert.through();
        if (through != null) {
            return insertion.fromQuery(
                    new InsertedData(Structures.of(through.structure()), insert.format(), context)
                            .binder()
                            .planInto(context.settings().cut(through.query()), insertion.types()));
        }
        SuppliedRows decoded = context.client().rows();
        return decoded != null
                ? insertion.fromSupplied(decoded)
                : insertion.fromData(
                        data, insert.format(), InputContexts.forInsert(context, context::binder));
    }

    private static byte[] readAll(InputStream data, StatementContext context) {
        ByteSink all = new ByteSink();
        Reservation memory =
                new Reservation(context.query().memory(), "VALUES for a table with a PRIMARY KEY");
        try {
            for (byte[] piece = data.readNBytes(1 << 20);
                    piece.length > 0;
                    piece = data.readNBytes(1 << 20)) {
                memory.update(2L * all.size());
                all.writeRaw(piece, 0, piece.length);
            }
        } catch (IOException failure) {
            throw new CoppiceException(
                    ErrorCode.NETWORK_ERROR,
                    "Cannot read the data: " + failure.getMessage() + ". Nothing was inserted",
                    failure);
        }
        return all.toArray();
    }

    static void insertSelect(Statement.InsertSelect insert, StatementContext context) {
        if (insertExternally(insert, insert.table(), context)) {
            return;
        }
        TableVersion table = context.lock(insert.table(), Inserts::locks);
        ReturnedRows returned =
                insert.returning().isEmpty()
                        ? null
                        : new ReturnedRows(insert, table.definition(), context);
        run(
                table,
                Assignments.names(insert.columns(), table.definition(), context),
                conflicts(insert.onConflict(), table.definition(), insert.alias(), context),
                returned,
                context,
                insertion -> select(insertion, insert, context));
        if (returned != null) {
            returned.answer();
        }
    }

    private static long select(
            Insertion insertion, Statement.InsertSelect insert, StatementContext context) {
        if (insert.values() != null) {
            return insertion.fromValues(context.binder().values(insert, insertion.targetTypes()));
        }
        Plan query =
                context.binder()
                        .planInto(context.settings().cut(insert.query()), insertion.types());
        // To the standard, a query may fill just the first columns.
        boolean mayBeShort =
                insert.columns().isEmpty() && context.settings().dialect().isStandard();
        return (mayBeShort ? insertion.ofFirst(query.output().size()) : insertion).fromQuery(query);
    }

    /// Gives the rows to the table's provider, if they are stored elsewhere. Returns whether it
    /// did.
    private static boolean insertExternally(
            Statement insert, TableName name, StatementContext context) {
        ExternalRows external = ExternalTables.rowsOf(name, context);
        if (external != null
                && insert instanceof Statement.InsertSelect select
                && !select.returning().isEmpty()) {
            throw new CoppiceException(
                    ErrorCode.NOT_IMPLEMENTED,
                    "RETURNING needs a table whose rows this server stores");
        }
        if (external != null) {
            TableDefinition table = context.catalog().table(name).definition();
            external.insert(
                    (taker, shards) -> divert(insert, table, shards, context, taker), context);
        }
        return external != null;
    }

    private static long divert(
            Statement insert,
            TableDefinition table,
            @Nullable TableDefinition shards,
            StatementContext context,
            Consumer<Batch> taker) {
        List<String> names =
                Assignments.names(
                        insert instanceof Statement.InsertSelect select
                                ? select.columns()
                                : ((Statement.InsertData) insert).columns(),
                        table,
                        context);
        checkWritable(table, names, context);
        // A NULL that became a default here would pass the shards' NOT NULL, and a fraction that
        // was cut here would escape their rounding.
        ColumnRules rules =
                shards == null
                        ? ColumnRules.of(table)
                        : ColumnRules.of(table).inFrontOf(ColumnRules.of(shards));

        try (Destination destination =
                new Destination(context.writes().work(), table, false, null, taker)) {
            if (insert instanceof Statement.InsertSelect select) {
                Conflicts _ = conflicts(select.onConflict(), table, null, context);
                return select(into(destination, table, names, rules, context), select, context);
            }
            Statement.InsertData data = (Statement.InsertData) insert;
            Conflicts _ = conflicts(data.onConflict(), table, null, context);
            return fromClient(
                    into(destination, table, names, rules, context),
                    context.client().data(),
                    data,
                    context);
        }
    }

    static Set<TableLock> locks(TableSchema schema) {
        return schema.uniqueKey().isEmpty()
                ? Set.of(TableLock.INSERT)
                : Set.of(TableLock.INSERT, TableLock.MARK);
    }

    private static void run(
            TableVersion table,
            List<String> names,
            Conflicts conflicts,
            @Nullable ReturnedRows returned,
            StatementContext context,
            ToLongFunction<Insertion> source) {
        checkWritable(table.definition(), names, context);
        int window = TableSettings.deduplicationWindow(table.definition());
        UnaryOperator<String> recent =
                text -> window == 0 || text.isEmpty() ? text : table.tokens().within(text, window);
        String token = recent.apply(context.settings().deduplicationToken());
        String retry = context.client().retryToken();
        checkQuorum(table.definition(), context);
        if (Stream.of(token, retry)
                .anyMatch(each -> !each.isEmpty() && table.tokens().contains(each))) {
            context.commit();
            return;
        }
        long rows;
        try (Destination destination =
                destination(table.definition(), conflicts, returned, context, 0)) {
            // In a block, one repeated insert would undo all others.
            Fingerprint content =
                    token.isEmpty()
                                    && (table.definition().isReplicated()
                                            ? context.settings().deduplicatesByContent()
                                            : window > 0
                                                    && context.settings().allowsDeduplication())
                                    && !context.writes().inBlock()
                            ? destination.fingerprint()
                            : null;
            rows = source.applyAsLong(into(destination, table.definition(), names, context));
            if (returned != null) {
                returned.compute();
            }
            token = content == null ? token : recent.apply(content.token());
            if (!token.isEmpty() && rows > 0) {
                context.transaction()
                        .stage(
                                new Change.RememberToken(
                                        table.id(),
                                        new InsertTokens.Token(token, destination.partitionIds())));
            }
            if (!retry.isEmpty() && rows > 0) {
                context.transaction()
                        .stage(
                                new Change.RememberToken(
                                        table.id(),
                                        InsertTokens.Token.ofRetry(
                                                retry, destination.partitionIds())));
            }
            if (destination.wroteFiles()) {
                context.commit();
                LockSupport.parkNanos(context.services().upkeep().delay(table).toNanos());
            } else if (returned != null) {
                context.commit();
            } else {
                context.writes().commitLater();
            }
        } catch (InsertTokens.Repeated _) {
            if (returned != null) {
                returned.forget();
            }
            return;
        }
        context.results().countWritten(rows);
    }

    private static void checkWritable(
            TableDefinition table, List<String> names, StatementContext context) {
        if (names.isEmpty() || context.settings().isOn(KnownSettings.INSERT_MATERIALIZED)) {
            return;
        }
        ColumnRules rules = ColumnRules.of(table);
        for (Column column : Assignments.inserted(table, names)) {
            if (rules.definition(column).origin() == TableSyntax.Origin.MATERIALIZED) {
                throw new CoppiceException(
                        ErrorCode.ILLEGAL_COLUMN,
                        "The column "
                                + column.name()
                                + " is MATERIALIZED, so it is computed. Leave it out, or set insert_allow_materialized_columns = 1");
            }
        }
    }

    /// What becomes of a row whose key is taken: a Set or a Join keeps the first.
    private static Conflicts forEngine(TableDefinition table, Conflicts asked) {
        TableSyntax.Engine engine = Declarations.syntax(table).engine();
        if (engine != null
                && TableEngines.isComputed(engine.name())
                && !engine.name().equals(TableEngines.BUFFER)) {
            throw new CoppiceException(
                    ErrorCode.NOT_IMPLEMENTED,
                    table.qualifiedName()
                            + " has the engine "
                            + engine.name()
                            + ", which takes no rows");
        }
        return engine != null && asked instanceof Conflicts.Refuse ? new Conflicts.Skip() : asked;
    }

    /// Refuses a quorum for a table that has only one copy. A replicated one does so when it is
    /// locked.
    private static void checkQuorum(TableDefinition table, StatementContext context) {
        int quorum = context.settings().quorum();
        if (quorum > 1 && !table.isReplicated() && Declarations.keepsRows(table)) {
            throw new CoppiceException(
                    ErrorCode.TOO_FEW_LIVE_REPLICAS,
                    "insert_quorum asks for "
                            + quorum
                            + " copies, and "
                            + table.qualifiedName()
                            + " is not replicated. Give it a Replicated engine, or leave the setting out. Nothing was inserted");
        }
    }

    /// Where rows for a table go: into its parts, and on to its materialized views.
    ///
    /// @param depth how many materialized views the rows have come through
    public static Destination destination(
            TableDefinition table, Conflicts conflicts, StatementContext context, int depth) {
        return destination(table, conflicts, null, context, depth);
    }

    private static Destination destination(
            TableDefinition table,
            Conflicts conflicts,
            @Nullable ReturnedRows returned,
            StatementContext context,
            int depth) {
        if (Sharding.isOf(table)) {
            throw Sharding.refusal(table, "takes rows only by INSERT, in the coppice command");
        }
        checkQuorum(table, context);
        Consumer<Batch> views = ViewFeeds.feedOf(table, context, depth);
        return new Destination(
                context.writes().work(),
                table,
                Declarations.keepsRows(table),
                forEngine(table, conflicts),
                returned == null
                        ? views
                        : views == null ? returned::add : views.andThen(returned::add));
    }

    /// Completes rows with defaults, and checks them, on their way to a destination.
    ///
    /// @param names the columns that the rows give; none for all ordinary ones
    public static Insertion into(
            Destination destination,
            TableDefinition table,
            List<String> names,
            StatementContext context) {
        return into(destination, table, names, ColumnRules.of(table), context);
    }

    private static Insertion into(
            Destination destination,
            TableDefinition table,
            List<String> names,
            ColumnRules rules,
            StatementContext context) {
        return new Insertion(
                context.query(),
                destination,
                table,
                Assignments.inserted(table, names),
                Defaults.bind(rules, context.environment()),
                rules,
                Constraints.of(rules, context.environment()).ofRows(),
                context.settings().formats().nullAsDefault());
    }

    /// Stages a query's rows in a table that the statement has created or locked, without feeding
    /// its views. Returns their number.
    public static long fill(
            TableDefinition table, List<String> names, Query query, StatementContext context) {
        checkQuorum(table, context);
        try (Destination destination =
                new Destination(
                        context.writes().work(),
                        table,
                        Declarations.keepsRows(table),
                        forEngine(table, new Conflicts.Refuse()),
                        ViewFeeds.behindBuffer(table, context, 0))) {
            return into(destination, table, names, context).fromQuery(query.plan());
        }
    }

    private static Conflicts conflicts(
            Statement.@Nullable OnConflict clause,
            TableDefinition table,
            @Nullable String alias,
            StatementContext context) {
        if (clause == null) {
            return new Conflicts.Refuse();
        }
        List<Column> key = table.schema().uniqueKey();
        if (key.isEmpty()) {
            throw clause.position()
                    .error(
                            ErrorCode.BAD_ARGUMENTS,
                            "ON CONFLICT needs a unique PRIMARY KEY, and "
                                    + table.qualifiedName()
                                    + " has none. Only a table without ENGINE and ORDER BY can have one.");
        }
        if (!clause.key().isEmpty()
                && !Set.copyOf(Assignments.columns(table, clause.key())).equals(Set.copyOf(key))) {
            throw clause.position()
                    .error(
                            ErrorCode.BAD_ARGUMENTS,
                            "ON CONFLICT must name the columns of the unique PRIMARY KEY: "
                                    + key.stream()
                                            .map(Column::name)
                                            .collect(Collectors.joining(", "))
                                    + ".");
        }
        if (clause.assignments().isEmpty()) {
            return new Conflicts.Skip();
        }
        List<Column> columns = table.schema().columns();
        List<Column> excluded =
                columns.stream()
                        .map(column ->
                                new Column(
                                        table.schema().nextId() + column.id(),
                                        column.name(),
                                        column.type()))
                        .toList();
        List<Binder.Row> rows =
                List.of(
                        Assignments.row(table, alias, columns),
                        new Binder.Row(List.of(List.of("excluded")), excluded, true));
        return new Conflicts.Update(
                excluded,
                Assignments.bind(clause.assignments(), table, rows, context),
                clause.where() == null ? null : context.binder().condition(clause.where(), rows));
    }
}
