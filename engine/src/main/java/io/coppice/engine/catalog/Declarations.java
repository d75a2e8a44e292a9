package io.coppice.engine.catalog;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.sql.bind.Environment;
import io.coppice.sql.parse.Parser;
import io.coppice.sql.syntax.Command;
import io.coppice.sql.syntax.Position;
import io.coppice.sql.syntax.SqlText;
import io.coppice.sql.syntax.Statement;
import io.coppice.sql.syntax.TableName;
import io.coppice.storage.schema.TableDefinition;
import java.util.Map;

/// What the engine keeps in a table's properties. This is a stored format.
///
/// | key | in | value |
/// |---|---|---|
/// | `version` | both | `1` |
/// | `create` | a table | its canonical CREATE TABLE, under the name `t`, so that a rename leaves it alone |
/// | `query` | a view | its canonical SELECT |
/// | `database` | a view | the database of the names in that query that give none |
///
/// Types, keys and indexes act through the table's schema. `create` is read for the defaults, the
/// dialect, and to show the table.
public final class Declarations {
    private static final String VERSION = "version";
    private static final String CURRENT_VERSION = "1";
    private static final String CREATE = "create";
    private static final String QUERY = "query";
    private static final String DATABASE = "database";

    private Declarations() {}

    public static Map<String, String> ofTable(io.coppice.sql.syntax.TableDefinition syntax) {
        String create = SqlText.createTable(new TableName(null, "t", Position.START), syntax);
        // What is stored must parse again, or the table could never be written to.
        Command _ = Parser.command(create);
        return Map.of(VERSION, CURRENT_VERSION, CREATE, create);
    }

    public static Map<String, String> ofView(Environment.StoredView view) {
        return Map.of(VERSION, CURRENT_VERSION, QUERY, view.query(), DATABASE, view.database());
    }

    public static boolean isView(TableDefinition table) {
        return table.properties().containsKey(QUERY);
    }

    public static Environment.StoredView view(TableDefinition view) {
        return new Environment.StoredView(property(view, DATABASE), property(view, QUERY));
    }

    public static io.coppice.sql.syntax.TableDefinition syntax(TableDefinition table) {
        return ((Statement.CreateTable) Parser.command(property(table, CREATE)).statement())
                .definition();
    }

    public static String engine(TableDefinition table) {
        if (isView(table)) {
            return "View";
        }
        var engine = syntax(table).engine();
        return engine == null ? TableEngines.MERGE_TREE : engine.name();
    }

    /// The statement that SHOW CREATE gives.
    public static String createStatement(TableDefinition table) {
        TableName name = new TableName(table.database(), table.name(), Position.START);
        return isView(table)
                ? "CREATE VIEW " + name + "\nAS " + view(table).query()
                : SqlText.createTable(name, syntax(table));
    }

    private static String property(TableDefinition table, String key) {
        String version = table.properties().get(VERSION);
        String value = table.properties().get(key);
        if (!CURRENT_VERSION.equals(version) || value == null) {
            throw new CoppiceException(
                    ErrorCode.UNKNOWN_FORMAT_VERSION,
                    "The definition of "
                            + table.qualifiedName()
                            + " has version "
                            + version
                            + ", and this Coppice reads version "
                            + CURRENT_VERSION
                            + ". Use the release that created it");
        }
        return value;
    }
}
