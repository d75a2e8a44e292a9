package io.coppice.engine.catalog;

import io.coppice.core.expression.Column;
import io.coppice.sql.parse.Parser;
import io.coppice.sql.syntax.QuerySyntax;
import io.coppice.sql.syntax.Quoting;
import io.coppice.sql.syntax.Statement;
import io.coppice.sql.syntax.TableSyntax.ColumnDefinition;
import io.coppice.storage.repair.Repair;
import io.coppice.storage.schema.TableDefinition;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/// What a repair needs to know of the engine's tables.
public final class RepairCatalog implements Repair.Catalog {
    @Override
    public Map<String, String> declare(List<Column> columns) {
        String create =
                columns.stream()
                        .map(column -> Quoting.backticked(column.name()) + " " + column.type())
                        .collect(
                                Collectors.joining(
                                        ", ",
                                        "CREATE TABLE t (",
                                        ") ENGINE = MergeTree ORDER BY tuple()"));
        return Declarations.ofTable(
                ((Statement.CreateTable) Parser.command(create).statement()).definition());
    }

    /// A view that has its definer's rights, as every materialized one does, is never taken on such
    /// evidence.
    @Override
    public boolean isSound(TableDefinition table) {
        try {
            if (Declarations.feed(table) != null
                    || Declarations.isRollup(table)
                    || Declarations.definer(table) != null) {
                return false;
            }
            if (Declarations.isView(table)) {
                QuerySyntax _ = Parser.query(Declarations.view(table).query());
                return table.schema().columns().isEmpty();
            }
            var syntax = Declarations.syntax(table);
            return syntax.columns().stream()
                            .map(ColumnDefinition::name)
                            .toList()
                            .equals(table.schema().columns().stream().map(Column::name).toList())
                    && Schemas.revise(table.schema(), syntax).nextId() == table.schema().nextId();
        } catch (RuntimeException _) {
            return false;
        }
    }
}
