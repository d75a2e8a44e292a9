package io.coppice.sql.bind;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.FunctionContext;
import io.coppice.core.type.DataType;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.VectorBuilder;
import io.coppice.sql.parse.Parser;
import io.coppice.sql.plan.Plan;
import io.coppice.sql.plan.PlanPrinter;
import io.coppice.sql.plan.Query;
import io.coppice.sql.plan.Table;
import io.coppice.sql.syntax.Statement;
import io.coppice.sql.syntax.TableSyntax;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/// A few tables without rows. Every subquery answers with the numbers in [#answer].
public final class FakeEnvironment implements Environment {
    private record FakeTable(String name, List<TableColumn> columns, long estimatedRows)
            implements Table {}

    private final Map<String, Stored> stored = new HashMap<>();
    long[] answer = {7};
    int runs;

    public FakeEnvironment() {
        table(
                "t (id Int64, k UInt32, weight Float64, s String, n Nullable(Int64), _part String)",
                1_000_000);
        table("u (id Int64, tag String, big UInt64)", 1000);
        table("w (k UInt32, size Int64)", 100);
        stored.put("v", new StoredView("default", "SELECT id + 1 AS next, s FROM t"));
        stored.put("loop", new StoredView("default", "SELECT * FROM loop"));
    }

    private void table(String definition, long rows) {
        Statement.CreateTable create =
                (Statement.CreateTable) Parser.command("CREATE TABLE " + definition).statement();
        List<Table.TableColumn> columns = new ArrayList<>();
        for (TableSyntax.ColumnDefinition column : create.definition().columns()) {
            DataType type =
                    TypeResolver.resolve(column.type(), TypeResolver.Usage.CLICKHOUSE_TABLE);
            columns.add(new Table.TableColumn(column.name(), type, column.name().startsWith("_")));
        }
        stored.put(
                create.name().name(),
                new StoredTable(new FakeTable(create.name().name(), columns, rows)));
    }

    public Query plan(String sql) {
        return new Binder(this).plan(Parser.query(sql));
    }

    public List<String> explain(String sql) {
        return PlanPrinter.lines(plan(sql).plan(), _ -> List.of()).stream()
                .map(String::strip)
                .toList();
    }

    @Override
    public Stored find(String database, String name) {
        if (!stored.containsKey(name)) {
            throw new CoppiceException(ErrorCode.UNKNOWN_TABLE, "Unknown table " + name + ".");
        }
        return stored.get(name);
    }

    @Override
    public Table tableFunction(String name, List<Literal> arguments) {
        return new FakeTable(
                name,
                List.of(new Table.TableColumn("number", DataType.UINT64, false)),
                arguments.getFirst().longValue());
    }

    @Override
    public FunctionContext functionContext() {
        return new FunctionContext(ZoneOffset.UTC, Instant.EPOCH, "default");
    }

    @Override
    public QuerySettings settings() {
        return withNulls(true);
    }

    private static QuerySettings withNulls(boolean inJoins) {
        return new QuerySettings(
                inJoins,
                true,
                true,
                false,
                Map.of(),
                Set.of(),
                Map.of(),
                clause ->
                        clause.getLast().name().equals("join_use_nulls")
                                ? withNulls(clause.getLast().value().equals("1"))
                                : QuerySettings.DEFAULT.with(clause));
    }

    @Override
    public Batch run(Plan plan) {
        runs++;
        VectorBuilder values = new VectorBuilder(DataType.INT64, answer.length);
        Arrays.stream(answer).forEach(values::appendLong);
        return new Batch(List.of(values.build()), answer.length);
    }
}
