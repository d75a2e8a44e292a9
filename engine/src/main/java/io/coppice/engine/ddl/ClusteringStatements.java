package io.coppice.engine.ddl;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.engine.catalog.TableProperties;
import io.coppice.engine.catalog.TableSettings;
import io.coppice.engine.relation.TextArguments;
import io.coppice.engine.statement.StatementContext;
import io.coppice.sql.syntax.Alteration;
import io.coppice.sql.syntax.Right;
import io.coppice.sql.syntax.Setting;
import io.coppice.sql.syntax.Statement;
import io.coppice.sql.syntax.TableName;
import io.coppice.storage.clustering.Curves;
import io.coppice.storage.schema.Clustering;
import io.coppice.storage.schema.TableSchema;
import io.coppice.storage.table.Change;
import io.coppice.storage.table.TableLock;
import io.coppice.storage.table.TableVersion;
import java.util.List;

/// The ALTER TABLE actions of Snowflake's clustering, and Hologres' `set_table_property`.
final class ClusteringStatements {

    private ClusteringStatements() {}

    /// It rewrites nothing. The background reclusters the table, or RECLUSTER does at once.
    static void clusterBy(
            Alteration.ClusterBy cluster, TableVersion table, StatementContext context) {
        Alterations.redefine(
                table,
                syntax -> {
                    if (cluster.key() == null && syntax.clusterBy() == null) {
                        throw new CoppiceException(
                                ErrorCode.BAD_ARGUMENTS,
                                "The table "
                                        + table.definition().qualifiedName()
                                        + " has no clustering key");
                    }
                    return TableProperties.withDefaultKey(
                            syntax.withClusterBy(cluster.key()), table.schema().columns());
                },
                context);
    }

    static void recluster(TableVersion table, StatementContext context) {
        Clustering _ = clustering(table);
        if (table.schema().curve() != null && table.liveRows() > 0) {
            Curves.learn(context.transaction(), table, context.query()::checkAlive);
        }
        context.writes()
                .rewriter(context.transaction().table(table.id()))
                .optimize(_ -> true, false, context.services().upkeep().watcher());
    }

    static void suspend(boolean suspended, TableVersion table, StatementContext context) {
        Clustering old = clustering(table);
        TableSchema schema =
                table.schema()
                        .withOrder(
                                table.schema().orderBy(),
                                new Clustering(old.targetRows(), suspended, old.curve()));
        context.transaction()
                .stage(
                        new Change.AlterTable(
                                table.definition(), table.definition().withSchema(schema)));
    }

    private static Clustering clustering(TableVersion table) {
        Clustering clustering = table.schema().clustering();
        if (clustering == null) {
            throw new CoppiceException(
                    ErrorCode.BAD_ARGUMENTS,
                    "The table "
                            + table.definition().qualifiedName()
                            + " has no clustering key. Give it one with ALTER TABLE CLUSTER BY");
        }
        return clustering;
    }

    static void call(Statement.CallProcedure call, StatementContext context) {
        if (!call.name().equalsIgnoreCase("set_table_property")) {
            throw call.position()
                    .error(
                            ErrorCode.UNKNOWN_FUNCTION,
                            "Unknown procedure " + call.name() + ". There is set_table_property.");
        }
        List<String> arguments =
                TextArguments.texts(
                        call.arguments().stream().map(context.binder()::constant).toList(),
                        3,
                        3,
                        "set_table_property('table', 'property', 'value')");
        TableName name = TextArguments.tableName(arguments.getFirst(), context);
        context.rights()
                .require(Right.ADMIN, context.catalog().tableOrView(name).definition().database());
        context.rights()
                .require(
                        Right.ADMIN,
                        context.readable(context.throughView(name)).definition().database());
        List<Setting> property =
                TableProperties.canonical(
                        List.of(new Setting(arguments.get(1), arguments.get(2), call.position())));
        boolean setsKey = property.getFirst().name().equals(TableProperties.EVENT_TIME);
        if (setsKey
                && context.transaction().base().table(context.catalog().table(name).id()) != null) {
            throw call.position()
                    .error(
                            ErrorCode.INVALID_TRANSACTION,
                            TableProperties.EVENT_TIME
                                    + " is set only in the transaction block that creates the table. To order an existing table otherwise, use ALTER TABLE CLUSTER BY.");
        }
        TableVersion table = context.lock(name, _ -> TableLock.MUTATION);
        Alterations.redefine(
                table,
                syntax -> {
                    var changed =
                            syntax.withProperties(
                                    TableSettings.merged(syntax.properties(), property));
                    if (setsKey && !context.settings().allowsNullableEventTime()) {
                        TableProperties.checkNotNull(changed, table.schema().columns());
                    }
                    return changed;
                },
                context);
        context.commit();
    }
}
