package io.coppice.postgres.catalog;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.error.Suggestions;
import io.coppice.engine.catalog.Catalog;
import io.coppice.engine.spi.PlanningContext;
import io.coppice.engine.spi.TableProvider;
import io.coppice.engine.system.SystemTable;
import io.coppice.sql.bind.Environment;
import io.coppice.sql.dialect.Dialect;
import io.coppice.sql.syntax.TableName;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/// The schemas `pg_catalog`, `information_schema` and `hologres`. A stored database or table of the
/// same name wins.
public final class PostgresCatalog implements TableProvider {
    private static final String PG_CATALOG = CatalogObjects.PG_CATALOG;
    private static final Set<String> SCHEMAS = Set.of(PG_CATALOG, "information_schema", "hologres");

    /// Only a statement that reads the catalog pays for loading it.
    private static final class Contents {
        static final Map<String, String> VIEWS = Definitions.read("catalog.sql");
    }

    /// With their schemas, and sorted.
    static List<String> viewNames() {
        return Contents.VIEWS.keySet().stream().sorted().toList();
    }

    @Override
    public Environment.@Nullable Stored find(TableName name, PlanningContext context) {
        Catalog catalog = context.catalog();
        String database = name.databaseOr(catalog.current());
        String schema = database.toLowerCase(Locale.ROOT);
        boolean named = SCHEMAS.contains(schema) && catalog.findDatabase(database).isEmpty();
        if (!named
                && !(name.name().regionMatches(true, 0, "pg_", 0, 3)
                        && catalog.find(name).isEmpty())) {
            return null;
        }
        String wanted = (named ? schema : PG_CATALOG) + "." + name.name().toLowerCase(Locale.ROOT);
        SystemTable<?> table =
                wanted.startsWith(PG_CATALOG)
                        ? new CatalogSources(context).named(name.name().toLowerCase(Locale.ROOT))
                        : null;
        if (table != null) {
            return new Environment.StoredTable(context.open(table));
        }
        String view = Contents.VIEWS.get(wanted);
        if (view == null && named) {
            throw new CoppiceException(
                    ErrorCode.UNKNOWN_TABLE,
                    "The table "
                            + wanted
                            + " does not exist."
                            + Suggestions.hint(wanted, Contents.VIEWS.keySet()));
        }
        return view == null
                ? null
                : new Environment.StoredView(PG_CATALOG, view, Dialect.named(Dialect.STANDARD));
    }
}
