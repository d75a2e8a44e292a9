package io.coppice.engine.statement;

import io.coppice.core.error.ErrorCode;
import io.coppice.engine.catalog.Declarations;
import io.coppice.engine.catalog.TableEngines;
import io.coppice.engine.spi.ExternalRows;
import io.coppice.engine.spi.TableProvider;
import io.coppice.sql.syntax.Statement;
import io.coppice.sql.syntax.TableName;
import io.coppice.storage.table.TableVersion;
import org.jspecify.annotations.Nullable;

/// Finds the [ExternalRows] behind a table's name, for the handlers of statements about rows.
public final class ExternalTables {

    private ExternalTables() {}

    /// Null for a table with parts of its own, and for a name that does not exist.
    public static @Nullable ExternalRows rowsOf(TableName name, StatementContext context) {
        TableVersion table = context.catalog().find(name).orElse(null);
        if (table != null) {
            for (TableProvider provider : context.services().extensions().tableProviders()) {
                ExternalRows rows = provider.externalRows(table.definition());
                if (rows != null) {
                    return rows;
                }
            }
        }
        return null;
    }

    /// Refuses a statement that works on a table's parts, if the table's rows are elsewhere.
    public static void refuse(Statement statement, TableName name, StatementContext context) {
        ExternalRows rows = rowsOf(name, context);
        if (rows != null) {
            throw rows.refusal(statement);
        }
        String engine =
                context.catalog()
                        .find(name)
                        .map(table -> Declarations.engine(table.definition()))
                        .orElse("");
        if (TableEngines.isComputed(engine) && !(statement instanceof Statement.Optimize)) {
            throw name.position()
                    .error(
                            ErrorCode.NOT_IMPLEMENTED,
                            name
                                    + " has the engine "
                                    + engine
                                    + ", and no rows of its own. Change the tables that hold them.");
        }
    }
}
