package io.coppice.capture.undo;

import io.coppice.capture.control.Captures;
import io.coppice.capture.source.SourceTable;
import io.coppice.capture.state.CaptureState;
import io.coppice.capture.state.ColumnLayout;
import io.coppice.capture.state.Coverage;
import io.coppice.capture.state.FollowedTable;
import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Field;
import io.coppice.core.type.Kind;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.VectorBuilder;
import io.coppice.engine.access.Grant;
import io.coppice.engine.source.BatchSource;
import io.coppice.engine.spi.PlanningContext;
import io.coppice.sql.bind.HistoryArguments;
import io.coppice.sql.dialect.Dialect;
import io.coppice.sql.parse.Parser;
import io.coppice.sql.plan.Table;
import io.coppice.sql.syntax.Position;
import io.coppice.sql.syntax.Right;
import io.coppice.sql.syntax.TableName;
import io.coppice.storage.schema.TableDefinition;
import io.coppice.storage.table.Transaction;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/// The table functions `undo_transaction` and `undo_since`. Each gives a script, a line in each
/// row.
public record UndoFunctions(Captures captures) {
    private static final long XID_MASK = 0xFFFF_FFFFL;

    /// The script is held twice more while it is written, and one vector must hold it.
    private static final long MOST_BYTES =
            Math.min(Runtime.getRuntime().maxMemory() / 6, Integer.MAX_VALUE);

    /// `undo_transaction(capture, xid [, commit time])`.
    public Table transaction(List<Literal> arguments, PlanningContext context) {
        return script(
                "undo_transaction",
                context,
                () -> {
                    String id =
                            arguments.size() < 2 || arguments.get(1).isNull()
                                    ? ""
                                    : digits(arguments.get(1));
                    if (arguments.size() > 3
                            || !id.matches("[0-9]{1,18}")
                            || !isText(arguments.getFirst())) {
                        throw usage("undo_transaction('capture', xid [, commit time])");
                    }
                    String name = context.catalog().database(arguments.getFirst().stringValue());
                    CaptureState before = stateOf(name, context);
                    if (before.tables().stream()
                            .noneMatch(table -> mayRead(name, table, context))) {
                        throw denied(name);
                    }
                    captures.catchUpIfConnected(name, context.query()::checkAlive);
                    CaptureState state = latest(before, context);
                    // pg_current_xact_id() counts the wraparounds above the 32 bits that the stream
                    // has.
                    long xid = Long.parseLong(id) & XID_MASK;
                    Commits.Commit commit =
                            Commits.find(
                                    state,
                                    xid,
                                    arguments.size() < 3
                                            ? OptionalLong.empty()
                                            : OptionalLong.of(
                                                    time(
                                                            arguments.get(2),
                                                            "undo_transaction()",
                                                            context)));
                    if (!commit.tables().stream()
                            .allMatch(table -> mayRead(name, table, context))) {
                        throw denied(name);
                    }
                    return undo(state, commit.tables(), commit.time() - 1, commit.time(), context)
                            .script(
                                    "Undoes transaction "
                                            + xid
                                            + ", which committed at "
                                            + Coverage.text(commit.time())
                                            + ", in the tables that the capture follows.",
                                    _ -> null);
                });
    }

    /// `undo_since(tables, time [, condition])`.
    public Table since(List<Literal> arguments, PlanningContext context) {
        return script(
                "undo_since",
                context,
                () -> {
                    if (arguments.size() < 2
                            || arguments.size() > 3
                            || !isText(arguments.getFirst())
                            || (arguments.size() > 2 && !isText(arguments.getLast()))) {
                        throw usage("undo_since('table, ...', time [, 'condition'])");
                    }
                    Dialect dialect = context.settings().dialect();
                    List<TableDefinition> named =
                            HistoryArguments.tables(
                                            arguments.getFirst(),
                                            "undo_since()",
                                            Position.START,
                                            dialect)
                                    .stream()
                                    .map(table -> definitionOf(table, context))
                                    .toList();
                    long time = time(arguments.get(1), "undo_since()", context);
                    String name = named.getFirst().database();
                    named.forEach(table -> requirePast(table.database(), table.name(), context));
                    CaptureState before = stateOf(name, context);
                    before.definition().checkRunning(name);
                    captures.catchUp(name, false, context.query()::checkAlive);
                    CaptureState state = latest(before, context);
                    if (time > state.checkpoint().verified()) {
                        throw new CoppiceException(
                                ErrorCode.BAD_ARGUMENTS,
                                "undo_since() takes a past time, and "
                                        + Coverage.text(time)
                                        + " is yet to come");
                    }
                    List<FollowedTable> tables = withChildren(state, named);
                    tables.forEach(table -> requirePast(name, table.name(), context));
                    return undo(state, tables, time, Coverage.NEVER - 1, context)
                            .script(
                                    "Puts rows back as they were at "
                                            + Coverage.text(time)
                                            + (arguments.size() > 2
                                                    ? ", where "
                                                            + Literals.of(
                                                                    arguments
                                                                            .getLast()
                                                                            .stringValue())
                                                    : "")
                                            + ".",
                                    table ->
                                            arguments.size() < 3
                                                    ? null
                                                    : condition(
                                                            arguments.getLast().stringValue(),
                                                            table,
                                                            context));
                });
    }

    private static Table script(
            String name, PlanningContext context, Supplier<List<String>> lines) {
        VectorBuilder text = new VectorBuilder(DataType.STRING, 0);
        if (!context.isDescribing() && !context.needsOnlyColumns()) {
            lines.get().forEach(text::appendString);
        }
        return new BatchSource(
                name,
                List.of(new Field("line", DataType.STRING)),
                new Batch(List.of(text.build()), text.size()));
    }

    private static Undo undo(
            CaptureState state,
            List<FollowedTable> tables,
            long after,
            long last,
            PlanningContext context) {
        long limit = context.query().options().maxMemoryBytes();
        return new Undo(
                state,
                tables,
                after,
                last,
                limit == 0 ? MOST_BYTES : Math.min(limit, MOST_BYTES),
                context.query()::checkAlive);
    }

    private static TableDefinition definitionOf(TableName table, PlanningContext context) {
        TableName place =
                context.environment()
                        .locate(
                                table,
                                context.catalog().current(),
                                false,
                                context.settings().dialect());
        return context.catalog().tableOrView(place).definition();
    }

    private static List<FollowedTable> withChildren(
            CaptureState state, List<TableDefinition> named) {
        Set<Long> oids =
                named.stream()
                        .map(table ->
                                state.table(table.name())
                                        .filter(_ -> table.database().equals(state.database()))
                                        .orElseThrow(() ->
                                                new CoppiceException(
                                                        ErrorCode.BAD_ARGUMENTS,
                                                        table.qualifiedName()
                                                                + " is not a table that the capture "
                                                                + state.database()
                                                                + " follows"))
                                        .source())
                        .flatMap(source ->
                                Stream.concat(
                                        Stream.of(source.oid()),
                                        source.leaves().stream()
                                                .filter(_ -> !source.partitioned())
                                                .map(SourceTable.Leaf::oid)))
                        .collect(Collectors.toSet());
        return state.tables().stream()
                .filter(table -> oids.contains(table.source().oid()))
                .toList();
    }

    private static Expression condition(String text, FollowedTable table, PlanningContext context) {
        ColumnLayout layout = table.stored().layout();
        List<Column> columns = layout.stored(false).subList(0, layout.live().size());
        Expression condition =
                context.binder()
                        .expression(
                                Parser.expression(
                                        text, Position.START, context.settings().dialect()),
                                columns);
        if (!condition.type().isInteger()) {
            throw new CoppiceException(
                    ErrorCode.ILLEGAL_TYPE_OF_ARGUMENT,
                    "undo_since() takes a condition, such as 'id = 7', and this one is "
                            + condition.type());
        }
        return condition;
    }

    private static CaptureState stateOf(String name, PlanningContext context) {
        return CaptureState.of(context.catalog().snapshot(), name)
                .orElseThrow(() ->
                        new CoppiceException(
                                ErrorCode.BAD_ARGUMENTS,
                                "The database "
                                        + name
                                        + " is not a capture's, so it has no source in which to undo anything"));
    }

    /// The capture as it is now, which may be further on than the statement's snapshot.
    private CaptureState latest(CaptureState before, PlanningContext context) {
        Transaction later = captures.store().begin();
        context.onClose(later::close);
        later.awaitSeen();
        return CaptureState.of(later.snapshot(), before.database()).orElse(before);
    }

    private static boolean mayRead(String database, FollowedTable table, PlanningContext context) {
        return context.rights().readsWhole(database, table.name())
                && context.rights().allows(new Grant(Right.HISTORY, database, table.name(), null));
    }

    private static void requirePast(String database, String table, PlanningContext context) {
        context.rights().requireWhole(database, table);
        context.rights().require(new Grant(Right.HISTORY, database, table, null));
    }

    /// It names no table, since the user may not know of it.
    private static CoppiceException denied(String database) {
        return new CoppiceException(
                ErrorCode.ACCESS_DENIED,
                "Undoing a transaction needs SELECT and HISTORY on all rows and columns of every table of "
                        + database
                        + " that it has changed");
    }

    private static long time(Literal given, String taker, PlanningContext context) {
        return HistoryArguments.time(given, taker, context.functionContext()).longValue();
    }

    private static boolean isText(Literal value) {
        return !value.isNull() && value.type().kind() == Kind.STRING;
    }

    private static String digits(Literal value) {
        return isText(value)
                ? value.stringValue()
                : value.type().isInteger() ? value.toString() : "";
    }

    private static CoppiceException usage(String form) {
        return new CoppiceException(ErrorCode.BAD_ARGUMENTS, "Write " + form);
    }
}
