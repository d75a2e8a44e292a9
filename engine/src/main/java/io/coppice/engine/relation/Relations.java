package io.coppice.engine.relation;

import io.coppice.core.expression.Column;
import io.coppice.core.expression.Literal;
import io.coppice.engine.catalog.Catalog;
import io.coppice.engine.catalog.Declarations;
import io.coppice.engine.catalog.Traits;
import io.coppice.engine.spi.TableProvider;
import io.coppice.engine.statement.StatementContext;
import io.coppice.sql.bind.Environment;
import io.coppice.sql.bind.TableTraits;
import io.coppice.sql.plan.Table;
import io.coppice.sql.syntax.Position;
import io.coppice.sql.syntax.Relation;
import io.coppice.sql.syntax.TableName;
import io.coppice.storage.schema.TableDefinition;
import io.coppice.storage.table.TableVersion;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/// What a statement's FROM can name: whatever a [TableProvider] finds, and the catalog's tables and
/// views, which the user must have the right to read.
record Relations(StatementContext context) {

    private static final StoredTableProvider STORED = new StoredTableProvider();

    Environment.Stored find(String database, String name) {
        Catalog catalog = context.catalog();
        TableName wanted = new TableName(database, name, Position.START);
        for (TableProvider provider : context.services().extensions().tableProviders()) {
            Environment.Stored found = provider.find(wanted, context);
            if (found != null) {
                return found;
            }
        }
        TableVersion table = context.readable(catalog.tableOrView(wanted));
        for (TableProvider provider : context.services().extensions().tableProviders()) {
            Environment.Stored found = provider.read(table, context);
            if (found != null) {
                return withTraits(found, table);
            }
        }
        if (Declarations.engine(table.definition()).equals("Dictionary")) {
            return new Environment.StoredTable(new Dictionaries(context).table(table.definition()));
        }
        return withTraits(STORED.read(table, context), table);
    }

    private Environment.Stored withTraits(Environment.Stored found, TableVersion table) {
        TableDefinition own = table.definition();
        if (!(found instanceof Environment.StoredTable(Table rows, _))) {
            return found;
        }
        TableDefinition holder =
                Declarations.isView(own)
                        ? context.throughView(
                                        new TableName(own.database(), own.name(), Position.START))
                                .definition()
                        : own;
        TableTraits traits = Traits.of(holder, context.environment());
        Set<String> hidden =
                holder.id() == own.id()
                        ? traits.hidden()
                        : holder.schema().columns().stream()
                                .map(Column::name)
                                .filter(name ->
                                        traits.hidden().contains(name)
                                                || !Declarations.shows(own, name))
                                .collect(Collectors.toSet());
        return new Environment.StoredTable(
                rows,
                new TableTraits(
                        hidden,
                        traits.aliases(),
                        traits.samplingKey(),
                        traits.partitionKey(),
                        traits.textSearches()));
    }

    Environment.Stored findVersioned(
            String database, String name, Relation.Period period, List<Literal> times) {
        TableVersion table =
                context.readable(
                        context.catalog()
                                .tableOrView(new TableName(database, name, Position.START)));
        for (TableProvider provider : context.services().extensions().tableProviders()) {
            Environment.Stored found = provider.readPast(table, period, times, context);
            if (found != null) {
                return found;
            }
        }
        throw Environment.withoutHistory(database, name);
    }
}
