package io.coppice.engine.source;

import static java.util.Objects.requireNonNull;

import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.core.simd.KernelChoice;
import io.coppice.core.type.StreamSet;
import io.coppice.core.vector.Batch;
import io.coppice.engine.pipeline.ScanHints;
import io.coppice.engine.pipeline.Source;
import io.coppice.engine.schedule.MorselReader;
import io.coppice.engine.schedule.QueryContext;
import io.coppice.engine.schedule.Sink;
import io.coppice.sql.plan.Plan;
import io.coppice.sql.plan.Plans;
import io.coppice.sql.plan.Table;
import io.coppice.storage.part.Part;
import io.coppice.storage.projection.Projection;
import io.coppice.storage.reduce.FinalRows;
import io.coppice.storage.scan.ExclusiveRanges;
import io.coppice.storage.scan.Facts;
import io.coppice.storage.scan.FilterMemory;
import io.coppice.storage.scan.Goal;
import io.coppice.storage.scan.GranuleReader;
import io.coppice.storage.scan.Morsel;
import io.coppice.storage.scan.ScanReport;
import io.coppice.storage.scan.ScanRequest;
import io.coppice.storage.scan.TableScan;
import io.coppice.storage.schema.TableDefinition;
import io.coppice.storage.schema.TableSchema;
import io.coppice.storage.table.TableVersion;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// A stored table, as of one snapshot. The virtual columns follow its own.
public final class StoredSource implements Source {
    // A scan this long earns back what warming the vector kernels costs.
    private static final int GRANULES_BEFORE_WARM_UP = 4096;

    private final TableVersion table;
    private final List<Column> columns;

    private final boolean isFinal;
    private final Map<Integer, StreamSet> streams;

    // Both are set only as the planner divides a scan between a projection and its table.
    private boolean isDivided;
    private String projection = "";

    public StoredSource(TableVersion table) {
        this(
                table,
                Plans.concat(table.schema().columns(), virtualColumns(table.schema())),
                false,
                Map.of());
    }

    /// The table with two last columns, without names, by which its rows can be marked: the part
    /// and the row's number.
    public static StoredSource withPlaces(TableVersion table) {
        return new StoredSource(
                table,
                Plans.concat(
                        new StoredSource(table).columns,
                        Stream.of(TableSchema.PART, TableSchema.ROW_NUMBER)
                                .map(column -> new Column(column.id(), "", column.type()))
                                .toList()),
                false,
                Map.of());
    }

    private StoredSource(
            TableVersion table,
            List<Column> columns,
            boolean isFinal,
            Map<Integer, StreamSet> streams) {
        this.streams = streams;
        this.table = table;
        this.isFinal = isFinal;
        this.columns = columns;
    }

    /// The hidden columns whose names a table has not taken.
    public static List<Column> virtualColumns(TableSchema schema) {
        return Stream.of(TableSchema.PART, TableSchema.PART_OFFSET)
                .filter(column ->
                        schema.columns().stream()
                                .noneMatch(taken -> taken.name().equals(column.name())))
                .toList();
    }

    public boolean isFinal() {
        return isFinal;
    }

    public TableVersion table() {
        return table;
    }

    /// Whether a projection could stand in for the table. It has no virtual columns.
    public boolean mayProject(Plan.Scan plan) {
        return !isFinal
                && plan.sources().values().stream().allMatch(place -> columns.get(place).id() >= 0);
    }

    /// Some parts of one of the table's projections. They count as a table that no catalog has, so
    /// what learns from scans does not take their columns for the table's.
    public StoredSource projected(String name, Projection held, List<Part> parts) {
        TableDefinition owner = table.definition();
        TableDefinition definition =
                new TableDefinition(
                        idOfProjections(owner.id()),
                        owner.database(),
                        owner.name(),
                        held.schema(owner.schema().granularity()),
                        Map.of());
        Map<Integer, StreamSet> needed = new HashMap<>();
        for (int place = 0; !held.isGrouped() && place < held.expressions().size(); place++) {
            if (held.expressions().get(place) instanceof Column column
                    && streams.containsKey(column.id())) {
                needed.put(place, streams.get(column.id()));
            }
        }
        StoredSource source =
                new StoredSource(TableVersion.of(definition, parts), held.columns(), false, needed);
        source.isDivided = true;
        source.projection = name;
        return source;
    }

    /// The table's rows that such parts do not stand for.
    public StoredSource leftOver(TableVersion rows) {
        StoredSource source = new StoredSource(rows, columns, false, streams);
        source.isDivided = true;
        return source;
    }

    public boolean isDivided() {
        return isDivided;
    }

    public boolean findsRowsToMark() {
        return columns.contains(TableSchema.ROW_NUMBER);
    }

    public static long idOfProjections(long tableId) {
        return -1 - tableId;
    }

    public boolean isProjection() {
        return !projection.isEmpty();
    }

    /// Restates a scan's expressions over the table's own columns.
    public UnaryOperator<Expression> toTable(Plan.Scan plan) {
        return expression ->
                expression.substitute(
                        column -> columns.get(requireNonNull(plan.sources().get(column))));
    }

    /// How many rows statistics leave a scan to read. It stops counting at `enough`.
    public long rowsToRead(Plan.Scan plan, ScanHints hints, long enough, QueryContext context) {
        if (plan.conjuncts().isEmpty() && hints.totals() == null) {
            return table.liveRows();
        }
        TableScan scan = new TableScan(request(plan, hints, true));
        long rows = 0;
        for (Morsel morsel = scan.next(); morsel != null && rows < enough; morsel = scan.next()) {
            context.checkAlive();
            rows += morsel.rows();
        }
        return rows;
    }

    /// The table's own columns, and then the virtual ones.
    public List<Column> storedColumns() {
        return columns;
    }

    @Override
    public String name() {
        return table.definition().qualifiedName()
                + (isFinal ? " FINAL" : projection.isEmpty() ? "" : " PROJECTION " + projection);
    }

    @Override
    public @Nullable Table asFinal() {
        return table.schema().reducer() == null
                ? null
                : new StoredSource(table, columns, true, Map.of());
    }

    @Override
    public Table reading(Map<Integer, StreamSet> needed) {
        Map<Integer, StreamSet> byId = new HashMap<>();
        needed.forEach((column, set) -> byId.put(columns.get(column).id(), set));
        // A reducer looks at whole values.
        return isFinal ? this : new StoredSource(table, columns, false, byId);
    }

    @Override
    public List<TableColumn> columns() {
        return columns.stream()
                .map(column -> new TableColumn(column.name(), column.type(), column.id() < 0))
                .toList();
    }

    @Override
    public List<Integer> uniqueKey() {
        return table.schema().uniqueKey().stream().map(columns::indexOf).toList();
    }

    @Override
    public long estimatedRows() {
        return table.liveRows();
    }

    @Override
    public void scan(Plan.Scan plan, ScanHints hints, QueryContext context, Supplier<Sink> sinks) {
        ScanRequest request = request(plan, hints, context.options().skipping());
        if (!isProjection()) {
            ForcedKeys.check(request, context.options().reads());
        }
        if (isFinal) {
            FinalScan.run(plan, request, context, sinks);
        } else {
            run(plan, request, context, sinks);
        }
    }

    static void run(
            Plan.Scan plan, ScanRequest request, QueryContext context, Supplier<Sink> sinks) {
        TableScan scan = new TableScan(request);
        // The projections of a table share its parts' ids.
        // So do the slices of a table's versions, in which one column has other values for each.
        if (context.options().remembersFilters()
                && !(plan.table() instanceof VersionsSource)
                && !(plan.table() instanceof StoredSource source && source.isProjection())) {
            scan.recallFrom(FilterMemory.SHARED);
        }
        context.addScan(plan, scan.report());
        context.scan(scan::next, request.table().schema().granularity(), () -> reader(scan), sinks);
        scan.remember();
    }

    @Override
    public @Nullable ExclusiveRanges exclusiveRanges(int column) {
        int id = columns.get(column).id();
        return isFinal || id < 0 || table.parts().isEmpty() ? null : new ExclusiveRanges(table, id);
    }

    @Override
    public Profile profile(int column) {
        return ColumnProfiles.of(table, columns.get(column));
    }

    /// What statistics alone say about a scan, without reading any column data: for EXPLAIN.
    public ScanReport survey(Plan.Scan plan, QueryContext context) {
        return survey(plan, context, _ -> {});
    }

    /// The same, which also hands over each granule that would be read, in order.
    public ScanReport survey(Plan.Scan plan, QueryContext context, Consumer<Morsel> selected) {
        ScanRequest request = request(plan, ScanHints.ALL, context.options().skipping());
        List<Expression> skipping =
                request.conjuncts().stream()
                        .filter(filter -> !isFinal || FinalRows.commutes(filter, table.schema()))
                        .toList();
        TableScan scan =
                new TableScan(
                        new ScanRequest(
                                table,
                                request.output(),
                                skipping,
                                List.of(),
                                request.skipping(),
                                request.goal()));
        for (Morsel morsel = scan.next(); morsel != null; morsel = scan.next()) {
            context.checkAlive();
            selected.accept(morsel);
        }
        return scan.report();
    }

    private ScanRequest request(Plan.Scan plan, ScanHints hints, boolean skipping) {
        Map<Column, Column> stored = new HashMap<>();
        plan.sources().forEach((column, index) -> stored.put(column, columns.get(index)));
        UnaryOperator<Expression> toTable = toTable(plan);
        ScanHints own = skipping ? hints.through(stored) : ScanHints.ALL;
        Goal goal = own.goal();
        if (skipping && hints.totals() != null) {
            Goal.Totals totals = hints.totals().goal(toTable, new Facts(table.schema()));
            goal = new Goal.Totals(totals.constants(), totals.answer(), goal.first());
        }
        List<Column> output =
                plan.output().stream().map(column -> requireNonNull(stored.get(column))).toList();
        return new ScanRequest(
                table,
                output,
                plan.conjuncts().stream().map(toTable).toList(),
                own.hints(),
                skipping,
                goal,
                streams);
    }

    private static MorselReader<Morsel> reader(TableScan scan) {
        GranuleReader reader = scan.newReader();
        return (morsel, worker, sink) -> {
            if (scan.report().readGranules() == GRANULES_BEFORE_WARM_UP) {
                KernelChoice.warmUpInBackground();
            }
            worker.setPosition(morsel.position());
            Batch batch = reader.read(morsel, worker.scratch());
            if (batch != null) {
                sink.accept(batch, worker);
            }
        };
    }
}
