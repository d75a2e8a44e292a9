package io.coppice.engine.relation;

import io.coppice.core.expression.Column;
import io.coppice.core.expression.Literal;
import io.coppice.engine.access.Grant;
import io.coppice.engine.catalog.Catalog;
import io.coppice.engine.catalog.Declarations;
import io.coppice.engine.catalog.Feed;
import io.coppice.engine.catalog.Traits;
import io.coppice.engine.settings.Settings;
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
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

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
        Literal time = pastTime();
        return new GuardedTables(context)
                .read(table.definition(), () -> time == null ? whole(table) : at(time, table));
    }

    /// The time of the setting `as_of`. A row policy is about the present, or going back would undo
    /// a loss of rights. So are the definitions of tables.
    @Nullable Literal pastTime() {
        return GuardedTables.isInPolicy() || context.needsOnlyColumns()
                ? null
                : context.settings().asOf();
    }

    private Environment.Stored at(Literal time, TableVersion table) {
        TableDefinition own = table.definition();
        if (Catalog.isTemporary(own.database())) {
            return whole(table);
        }
        if (Declarations.isView(own)
                && Declarations.feed(own) == null
                && Declarations.dictionary(own) == null) {
            if (Declarations.definer(own) != null) {
                // Inside, only the definer's right to the past is asked for.
                requireHistory(own);
            }
            return whole(table);
        }
        Environment.Stored found = findPast(table, Relation.Period.AS_OF, List.of(time));
        if (found == null) {
            throw Settings.withoutPast(own.qualifiedName());
        }
        return found;
    }

    Environment.Changed findChanges(String database, String name, Literal from, Literal to) {
        TableVersion table =
                context.catalog().tableOrView(new TableName(database, name, Position.START));
        List<String> key = new ArrayList<>();
        Environment.Stored versions =
                new GuardedTables(context)
                        .read(
                                table.definition(),
                                () -> {
                                    Environment.Changed found = findChanges(table, from, to);
                                    if (found == null) {
                                        throw Environment.withoutHistory(
                                                table.definition().database(),
                                                table.definition().name());
                                    }
                                    // Whether a row has changed depends on all its columns.
                                    context.rights()
                                            .require(
                                                    new Grant(
                                                            Right.SELECT,
                                                            table.definition().database(),
                                                            table.definition().name(),
                                                            null));
                                    key.addAll(found.key());
                                    return found.versions();
                                });
        return new Environment.Changed(versions, key);
    }

    private Environment.@Nullable Changed findChanges(
            TableVersion table, Literal from, Literal to) {
        Environment.Changed found =
                provided(
                        provider -> provider.readChanges(table, from, to, context),
                        table.definition());
        TableHistories own = found == null ? TableHistories.of(table, context) : null;
        return own == null ? found : own.changes(from.longValue(), to.longValue());
    }

    private Environment.@Nullable Stored findPast(
            TableVersion table, Relation.Period period, List<Literal> times) {
        Environment.Stored found =
                provided(
                        provider -> provider.readPast(table, period, times, context),
                        table.definition());
        TableHistories own = found == null ? TableHistories.of(table, context) : null;
        return own == null ? found : own.during(period, times);
    }

    private void requireHistory(TableDefinition table) {
        context.rights().require(new Grant(Right.HISTORY, table.database(), table.name(), null));
    }

    /// The first answer to a question about a table's past.
    private <T> @Nullable T provided(
            Function<TableProvider, @Nullable T> question, TableDefinition table) {
        requireHistory(table);
        for (TableProvider provider : context.services().extensions().tableProviders()) {
            T found = question.apply(provider);
            if (found != null) {
                return found;
            }
        }
        return null;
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
        Environment.Stored found =
                period.isMoment() && period != Relation.Period.AS_OF
                        ? findPast(
                                table,
                                Relation.Period.AS_OF,
                                List.of(Moments.time(period, times.getFirst(), context)))
                        : findPast(table, period, times);
        if (found == null) {
            throw Environment.withoutHistory(
                    table.definition().database(), table.definition().name());
        }
        return found;
    }
}
