package io.coppice.engine.relation;

import io.coppice.core.expression.Column;
import io.coppice.core.expression.Literal;
import io.coppice.engine.access.Grant;
import io.coppice.engine.catalog.Catalog;
import io.coppice.engine.catalog.Declarations;
import io.coppice.engine.catalog.Feed;
import io.coppice.engine.catalog.Traits;
import io.coppice.engine.spi.TableProvider;
import io.coppice.engine.statement.StatementContext;
import io.coppice.sql.bind.Environment;
import io.coppice.sql.bind.TableTraits;
import io.coppice.sql.plan.Table;
import io.coppice.sql.syntax.Position;
import io.coppice.sql.syntax.Relation;
import io.coppice.sql.syntax.Right;
import io.coppice.sql.syntax.TableName;
import io.coppice.storage.schema.TableDefinition;
import io.coppice.storage.table.TableVersion;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/// What a statement's FROM can name: whatever a [TableProvider] finds, and the catalog's tables and
/// views, as far as [GuardedTables] lets the user read them.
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
        TableVersion table = catalog.tableOrView(wanted);
        return new GuardedTables(context).read(table.definition(), () -> whole(table));
    }

    private Environment.Stored whole(TableVersion table) {
        Feed feed = Declarations.feed(table.definition());
        if (feed != null && feed.target() != null) {
            // Its rows are those of another table, whose restrictions it cannot follow.
            TableDefinition target =
                    context.readable(context.catalog().table(feed.target())).definition();
            context.rights().requireUnfiltered(target.database(), target.name());
        }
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
                context.catalog().tableOrView(new TableName(database, name, Position.START));
        return new GuardedTables(context)
                .read(table.definition(), () -> past(table, period, times));
    }

    private Environment.Stored past(
            TableVersion table, Relation.Period period, List<Literal> times) {
        String database = table.definition().database();
        String name = table.definition().name();
        context.rights().require(new Grant(Right.HISTORY, database, name, null));
        for (TableProvider provider : context.services().extensions().tableProviders()) {
            Environment.Stored found = provider.readPast(table, period, times, context);
            if (found != null) {
                return found;
            }
        }
        throw Environment.withoutHistory(database, name);
    }
}
