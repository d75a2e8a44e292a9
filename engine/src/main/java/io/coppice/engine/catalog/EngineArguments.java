package io.coppice.engine.catalog;

import io.coppice.sql.syntax.ExpressionSyntax;
import io.coppice.sql.syntax.Setting;
import io.coppice.sql.syntax.SqlText;
import io.coppice.sql.syntax.TableSyntax;
import java.util.List;
import java.util.stream.IntStream;

/// ClickHouse's first way to give keys: `MergeTree(day, [sampling key,] sort key, granularity,
/// ...)`, with a partition for each month.
public final class EngineArguments {
    private EngineArguments() {}

    /// The same table with clauses for its keys. One that has some, or no granularity among its
    /// arguments, stays as it is.
    public static TableSyntax asClauses(TableSyntax table) {
        TableSyntax.Engine engine = table.engine();
        if (engine == null
                || !engine.name().endsWith(TableEngines.MERGE_TREE)
                || ReplicaName.isIn(table)
                || table.orderBy() != null
                || table.primaryKey() != null
                || table.partitionBy() != null) {
            return table;
        }
        List<ExpressionSyntax> given = engine.arguments();
        int size =
                IntStream.range(2, Math.min(4, given.size()))
                        .filter(place ->
                                given.get(place) instanceof ExpressionSyntax.IntegerLiteral)
                        .findFirst()
                        .orElse(-1);
        if (size < 0) {
            return table;
        }
        return new TableSyntax(
                table.columns(),
                table.indexes(),
                new TableSyntax.Engine(
                        engine.name(), given.subList(size + 1, given.size()), engine.position()),
                new ExpressionSyntax.Call("toYYYYMM", List.of(given.getFirst()), engine.position()),
                null,
                given.get(size - 1),
                table.clusterBy(),
                table.ttl(),
                table.properties(),
                TableSettings.merged(
                        table.settings(),
                        List.of(
                                new Setting(
                                        TableSettings.GRANULARITY,
                                        SqlText.of(given.get(size)),
                                        engine.position()))),
                table.comment(),
                table.extras().withSampleBy(size == 3 ? given.get(1) : null));
    }
}
