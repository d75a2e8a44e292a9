package io.coppice.capture.mirror;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coppice.capture.change.LogRows;
import io.coppice.capture.source.SourceTable;
import io.coppice.capture.state.CaptureSettings;
import io.coppice.capture.state.ColumnLayout;
import io.coppice.capture.value.ValueCodec;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.VectorBuilder;
import io.coppice.core.vector.Vectors;
import io.coppice.engine.catalog.Declarations;
import io.coppice.sql.bind.TypeResolver;
import io.coppice.sql.parse.Parser;
import io.coppice.sql.syntax.Quoting;
import io.coppice.sql.syntax.SqlText;
import io.coppice.sql.syntax.Statement;
import io.coppice.storage.schema.Clustering;
import io.coppice.storage.schema.TableDefinition;
import io.coppice.storage.schema.TableSchema;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/// The definitions of a capture's stored tables.
record Designs(String database, CaptureSettings settings) {
    static final String HISTORY_PREFIX = "_history_";

    /// The parts that a backlog writes are about this large, and so need no merge while it drains.
    private static final long PART_ROWS = 1 << 18;

    private static final Clustering BY_TIME = new Clustering(PART_ROWS, false, null);

    TableDefinition log(long id) {
        Expression month = Scans.call("toYYYYMM", LogRows.EVENT_TIME, Literal.of("UTC"));
        return define(
                id,
                LogRows.TABLE,
                LogRows.DECLARATION + move(LogRows.EVENT_TIME),
                new TableSchema(
                        LogRows.COLUMNS,
                        List.of(month),
                        ascending(List.of(LogRows.EVENT_TIME, LogRows.ORDINAL)),
                        List.of(),
                        TableSchema.DEFAULT_GRANULARITY,
                        LogRows.COLUMNS.size(),
                        List.of(),
                        null,
                        BY_TIME,
                        expiry(LogRows.EVENT_TIME, settings.logRetention()),
                        Map.of()));
    }

    /// Current rows are in the order of their key, and without one in that of their arrival.
    TableDefinition current(long id, String name, SourceTable source, ColumnLayout layout) {
        List<Integer> key =
                source.leaves().stream().findFirst().stream()
                        .flatMap(leaf -> leaf.key().stream())
                        .flatMap(number ->
                                layout.live().stream()
                                        .filter(held ->
                                                held.number() == number && !held.type().array()))
                        .map(ColumnLayout.Held::id)
                        .toList();
        return current(id, name, key, layout);
    }

    TableDefinition current(long id, String name, List<Integer> orderIds, ColumnLayout layout) {
        List<Column> columns = layout.stored(true);
        List<Column> order =
                byIds(
                        columns,
                        orderIds.isEmpty() ? List.of(ColumnLayout.Own.VALID_FROM.id()) : orderIds);
        return define(
                id,
                name,
                declaration(columns, order),
                new TableSchema(
                        columns,
                        List.of(),
                        ascending(order),
                        List.of(),
                        TableSchema.DEFAULT_GRANULARITY,
                        layout.nextId(),
                        byIds(columns, List.of(ColumnLayout.Own.KEY.id())),
                        null,
                        null,
                        null,
                        backfill(layout, true)));
    }

    /// Versions arrive in the order in which they end, and stay so.
    TableDefinition history(long id, long tableId, ColumnLayout layout) {
        List<Column> columns = layout.stored(false);
        List<Column> order = byIds(columns, List.of(ColumnLayout.Own.VALID_TO.id()));
        return define(
                id,
                HISTORY_PREFIX + tableId,
                declaration(columns, order) + move(order.getFirst()),
                new TableSchema(
                        columns,
                        List.of(),
                        ascending(order),
                        List.of(),
                        TableSchema.DEFAULT_GRANULARITY,
                        layout.nextId(),
                        List.of(),
                        null,
                        BY_TIME,
                        expiry(order.getFirst(), settings.historyRetention()),
                        backfill(layout, false)));
    }

    private static List<Column> byIds(List<Column> columns, List<Integer> ids) {
        return ids.stream()
                .flatMap(id -> columns.stream().filter(column -> column.id() == id))
                .toList();
    }

    private static List<TableSchema.SortKey> ascending(List<Column> columns) {
        return columns.stream().map(column -> new TableSchema.SortKey(column, false)).toList();
    }

    /// The clause that moves old rows to another disk, if there is one.
    private String move(Column time) {
        return settings.historyMove()
                .map(move ->
                        " TTL "
                                + quote(time)
                                + " + INTERVAL "
                                + move.age().toSeconds()
                                + " SECOND TO DISK "
                                + Quoting.string(move.disk()))
                .orElse("");
    }

    /// The second is rounded up, so that nothing goes early.
    private static @Nullable Expression expiry(Column time, Optional<Duration> retention) {
        return retention
                .map(span ->
                        Scans.call(
                                "plus",
                                Scans.call("toInt64", time),
                                Literal.of(DataType.INT64, span.toSeconds() + 1)))
                .orElse(null);
    }

    /// A version that ended before a column was added does not get its default.
    private static Map<Integer, Literal> backfill(ColumnLayout layout, boolean defaults) {
        Map<Integer, Literal> values = new HashMap<>();
        for (ColumnLayout.Held held : layout.columns()) {
            VectorBuilder value = new VectorBuilder(held.type().held(), 1);
            byte[] text =
                    defaults && held.missing() != null ? held.missing().getBytes(UTF_8) : null;
            if (text == null || !new ValueCodec(held.type()).read(text, 0, text.length, value)) {
                value.appendNull();
            }
            values.put(held.id(), new Literal(value.type(), value.build()));
        }
        for (Column column : layout.stored(false)) {
            if (column.id() == ColumnLayout.Own.LEAF.id()
                    || (column.id() > ColumnLayout.Own.KEY.id()
                            && !values.containsKey(column.id()))) {
                values.put(
                        column.id(),
                        new Literal(
                                column.type(),
                                Vectors.defaults(column.type(), 1, Scratch.HEAP)
                                        .flat(Scratch.HEAP)));
            }
        }
        return values;
    }

    private static String declaration(List<Column> columns, List<Column> order) {
        return columns.stream()
                        .map(column ->
                                quote(column)
                                        + " "
                                        + SqlText.of(TypeResolver.syntaxOf(column.type())))
                        .collect(Collectors.joining(", ", "(", ")"))
                + " ENGINE = MergeTree ORDER BY "
                + order.stream().map(Designs::quote).collect(Collectors.joining(", ", "(", ")"));
    }

    private static String quote(Column column) {
        return "`" + column.name().replace("\\", "\\\\").replace("`", "\\`") + "`";
    }

    private TableDefinition define(long id, String name, String declaration, TableSchema schema) {
        return new TableDefinition(
                id,
                database,
                name,
                schema,
                Declarations.ofTable(
                        ((Statement.CreateTable)
                                        Parser.command("CREATE TABLE t " + declaration).statement())
                                .definition()));
    }
}
