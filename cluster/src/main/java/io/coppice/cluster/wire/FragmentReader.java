package io.coppice.cluster.wire;

import static java.util.Objects.requireNonNull;

import io.coppice.core.aggregate.AggregateRegistry;
import io.coppice.core.aggregate.BoundAggregate;
import io.coppice.core.aggregate.Phase;
import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.Casts;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Field;
import io.coppice.core.vector.BatchBuilder;
import io.coppice.core.vector.Scratch;
import io.coppice.engine.schedule.Reservation;
import io.coppice.engine.source.BatchSource;
import io.coppice.engine.spi.PlanningContext;
import io.coppice.sql.bind.Environment;
import io.coppice.sql.plan.AggregateCall;
import io.coppice.sql.plan.Assignment;
import io.coppice.sql.plan.Plan;
import io.coppice.sql.plan.Plans;
import io.coppice.sql.plan.Rewrites;
import io.coppice.sql.plan.SortKey;
import io.coppice.sql.plan.Table;
import io.coppice.storage.encoding.Batches;
import io.coppice.storage.file.ByteSource;
import io.coppice.storage.schema.TypeCodec;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/// Reads what [FragmentWriter] wrote, as a plan over this server's tables. Those are found as a
/// query's are, with its user's rights.
public final class FragmentReader {
    private final ByteSource source;
    private final Literal shardNumber;
    private final PlanningContext context;
    private final Expressions.Reader expressions;

    // Below the ids that the asking server makes up.
    private int nextId = -100_000_000;

    private FragmentReader(ByteSource source, int shard, PlanningContext context) {
        this.source = source;
        this.context = context;
        shardNumber = Literal.of(Fragment.SHARD_NUMBER.type(), shard + 1);
        expressions = new Expressions.Reader(source, shardNumber, context.environment());
    }

    public static Fragment read(WireFrame frame, int shard, PlanningContext context) {
        FragmentReader reader = new FragmentReader(frame.body(), shard, context);
        return new Fragment(
                reader.plan(), frame.body().readList(reader::plan), reader.expressions.readAll());
    }

    private Plan plan() {
        Fragment.Node node = Fragment.Node.valueOf(source.readString());
        List<Plan> inputs = source.readList(this::plan);
        return switch (node) {
            case SHARD_TABLE -> scan();
            case SENT_ROWS -> sentRows();
            case FILTER -> new Plan.Filter(inputs.getFirst(), expressions.readAll());
            case PROJECT -> new Plan.Project(inputs.getFirst(), assignments());
            case AGGREGATE ->
                    new Plan.Aggregate(
                            inputs.getFirst(), assignments(), source.readList(this::call));
            case JOIN ->
                    new Plan.Join(
                            Plan.Join.Kind.valueOf(source.readString()),
                            inputs.get(0),
                            inputs.get(1),
                            expressions.readAll(),
                            expressions.readAll(),
                            source.readOptional(expressions::read),
                            assignments());
            case SORT ->
                    new Plan.Sort(
                            inputs.getFirst(),
                            source.readList(() ->
                                    new SortKey(
                                            expressions.read(),
                                            source.readBoolean(),
                                            source.readBoolean())),
                            source.readNumber());
            case LIMIT ->
                    new Plan.Limit(inputs.getFirst(), source.readNumber(), source.readNumber());
            case UNNEST ->
                    new Plan.Unnest(
                            inputs.getFirst(),
                            columns(),
                            assignments(),
                            source.readBoolean(),
                            source.readBoolean());
            case EXPAND ->
                    new Plan.Expand(
                            inputs.getFirst(), source.readList(expressions::readAll), columns());
            case UNION -> new Plan.Union(inputs, columns());
        };
    }

    private List<Column> columns() {
        return source.readList(expressions::column);
    }

    private List<Assignment> assignments() {
        return source.readList(() -> new Assignment(expressions.column(), expressions.read()));
    }

    private AggregateCall call() {
        Column target = expressions.column();
        BoundAggregate whole =
                AggregateRegistry.bind(requireNonNull(TypeCodec.read(source).aggregate()));
        return new AggregateCall(
                target,
                source.readBoolean() ? new Phase(whole, true) : whole,
                expressions.readAll(),
                source.readOptional(expressions::read));
    }

    private Plan sentRows() {
        List<Column> output = columns();
        List<DataType> types = output.stream().map(Column::type).toList();
        BatchBuilder rows = new BatchBuilder(types, 0);
        Reservation memory =
                new Reservation(context.query().memory(), "The rows that were sent for a join");
        while (source.readBoolean()) {
            rows.append(Batches.read(types, source, Scratch.HEAP), Scratch.HEAP);
            memory.update(rows.byteSize());
        }
        return Plans.scanOf(
                new BatchSource(
                        "sent rows",
                        output.stream()
                                .map(column -> new Field(column.name(), column.type()))
                                .toList(),
                        rows.build()),
                output);
    }

    private Plan scan() {
        Table table = table(source.readString(), source.readString(), source.readBoolean());
        Map<Column, Integer> sources = new HashMap<>();
        // What stands for each column that is not simply the table's.
        Map<Column, Expression> derived = new HashMap<>();
        for (int left = source.readSize(); left > 0; left--) {
            Column column = expressions.column();
            String name = source.readOptional(source::readString);
            if (name == null) {
                derived.put(column, shardNumber);
                continue;
            }
            int place = place(table, name);
            DataType type = table.columns().get(place).type();
            Column stored =
                    type.bare().equals(column.type().bare())
                                    && type.nullable() == column.type().nullable()
                            ? column
                            : new Column(nextId--, name, type);
            sources.put(stored, place);
            if (!stored.equals(column)) {
                derived.put(column, Casts.assign(stored, column.type(), context.functionContext()));
            }
        }
        List<Column> output = columns();
        List<Expression> conjuncts = expressions.readAll();
        if (derived.isEmpty()) {
            return new Plan.Scan(table, output, sources, conjuncts);
        }
        List<Assignment> values =
                output.stream()
                        .map(column -> new Assignment(column, derived.getOrDefault(column, column)))
                        .toList();
        return new Plan.Project(
                new Plan.Scan(
                        table,
                        List.copyOf(Rewrites.columns(Assignment.values(values))),
                        sources,
                        conjuncts.stream()
                                .map(conjunct ->
                                        conjunct.substitute(
                                                column -> derived.getOrDefault(column, column)))
                                .toList()),
                values);
    }

    private Table table(String database, String name, boolean isFinal) {
        if (!(context.environment().find(database, name)
                        instanceof Environment.StoredTable(Table table, _))
                || table.placement() != null) {
            throw new CoppiceException(
                    ErrorCode.NOT_IMPLEMENTED,
                    database
                            + "."
                            + name
                            + " is a view or a Distributed table. A shard's table must hold its rows");
        }
        Table read = isFinal ? table.asFinal() : table;
        if (read == null) {
            throw new CoppiceException(
                    ErrorCode.ILLEGAL_FINAL,
                    "The engine of " + table.name() + " merges no rows, so it takes no FINAL");
        }
        return read;
    }

    private static int place(Table table, String name) {
        int place = table.columns().stream().map(Table.TableColumn::name).toList().indexOf(name);
        if (place < 0) {
            throw new CoppiceException(
                    ErrorCode.NO_SUCH_COLUMN_IN_TABLE,
                    table.name() + " has no column " + name + ", as the Distributed table has");
        }
        return place;
    }
}
