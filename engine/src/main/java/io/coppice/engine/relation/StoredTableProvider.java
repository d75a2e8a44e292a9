package io.coppice.engine.relation;

import io.coppice.engine.catalog.Declarations;
import io.coppice.engine.catalog.Sharding;
import io.coppice.engine.source.StoredSource;
import io.coppice.engine.spi.PlanningContext;
import io.coppice.engine.spi.TableProvider;
import io.coppice.sql.bind.Environment;
import io.coppice.sql.syntax.Position;
import io.coppice.sql.syntax.TableName;
import io.coppice.storage.schema.TableDefinition;
import io.coppice.storage.table.TableVersion;
import java.util.Objects;

/// Reads the tables and views that no other provider takes: from their own parts, or by their
/// query.
final class StoredTableProvider implements TableProvider {

    @Override
    public Environment.Stored read(TableVersion table, PlanningContext context) {
        TableDefinition definition = table.definition();
        if (Sharding.isOf(definition)) {
            throw Sharding.refusal(definition, "only the coppice command can read");
        }
        if (Declarations.isView(definition) && Declarations.feed(definition) == null) {
            return Declarations.view(definition);
        }
        TableName name = new TableName(definition.database(), definition.name(), Position.START);
        TableVersion holder = context.throughView(name);
        return Objects.requireNonNullElseGet(
                new ComputedEngines().read(holder, context),
                () -> new Environment.StoredTable(new StoredSource(holder)));
    }
}
