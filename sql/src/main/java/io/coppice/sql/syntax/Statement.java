package io.coppice.sql.syntax;

import java.util.List;
import org.jspecify.annotations.Nullable;

/// A statement as written.
public sealed interface Statement {
    record Select(QuerySyntax query) implements Statement {}

    /// At most one of `asSelect` and `asTable` is present.
    record CreateTable(
            TableName name,
            boolean orReplace,
            boolean ifNotExists,
            TableSyntax definition,
            @Nullable QuerySyntax asSelect,
            @Nullable TableName asTable)
            implements Statement {}

    record CreateDatabase(
            String name,
            boolean ifNotExists,
            TableSyntax.@Nullable Engine engine,
            List<Setting> settings)
            implements Statement {}

    /// Without a `target`, the view holds its rows itself, as `definition` says.
    record CreateMaterializedView(
            TableName name,
            boolean ifNotExists,
            @Nullable TableName target,
            TableSyntax definition,
            boolean populate,
            boolean empty,
            @Nullable String dialect,
            QuerySyntax query,
            @Nullable Refresh refresh,
            ViewSecurity security)
            implements Statement {}

    /// The query is in the dialect that is named after DIALECT, else in the session's.
    record CreateView(
            TableName name,
            @Nullable String comment,
            boolean orReplace,
            boolean ifNotExists,
            @Nullable String dialect,
            QuerySyntax query,
            ViewSecurity security)
            implements Statement {}

    /// DROP TABLE, which drops views too, or DROP VIEW.
    ///
    /// @param purges whether it is for good, so that UNDROP cannot bring them back
    record DropTable(List<TableName> names, boolean ifExists, boolean viewsOnly, boolean purges)
            implements Statement {}

    /// Brings back a dropped table.
    ///
    /// @param uuid chooses among those of this name; without it, the last that was dropped
    record UndropTable(TableName name, @Nullable String uuid, @Nullable TableName as)
            implements Statement {}

    /// Without a UUID, it is for all dropped tables of this name.
    record PurgeTable(TableName name, @Nullable String uuid) implements Statement {}

    record UndropDatabase(String name) implements Statement {}

    record PurgeDatabase(String name) implements Statement {}

    /// `CREATE TABLE name CLONE source`.
    ///
    /// @param past the source at an earlier time, if that is what is cloned
    record CloneTable(
            TableName name,
            boolean orReplace,
            boolean ifNotExists,
            TableName source,
            Relation.@Nullable Versioned past)
            implements Statement {}

    /// PostgreSQL's DROP SCHEMA without CASCADE is `onlyEmpty`.
    record DropDatabase(String name, boolean ifExists, boolean onlyEmpty, boolean purges)
            implements Statement {}

    /// `CREATE TYPE name AS ENUM (labels)`.
    record CreateType(TableName name, List<String> labels) implements Statement {}

    /// `ALTER TYPE name ADD VALUE label`. Without a neighbour, it goes to the end.
    record AddLabel(
            TableName type,
            boolean ifNotExists,
            String label,
            @Nullable String neighbour,
            boolean before)
            implements Statement {}

    record DropType(List<TableName> names, boolean ifExists) implements Statement {}

    /// PostgreSQL's CREATE INDEX, which makes nothing.
    record CreatePlainIndex(TableName table, List<ExpressionSyntax> keys) implements Statement {}

    record DropPlainIndex() implements Statement {}

    record TruncateTable(TableName name, boolean ifExists) implements Statement {}

    record TruncateDatabase(String name, boolean ifExists, boolean purges) implements Statement {}

    record RenameTable(List<Renaming> renamings) implements Statement {}

    record Renaming(TableName from, TableName to) {}

    record RenameDatabase(String from, String to) implements Statement {}

    /// An INSERT of data that follows the statement. VALUES is the format `Values`. No columns
    /// means all of them.
    record InsertData(
            TableName table,
            @Nullable String alias,
            List<ExpressionSyntax> columns,
            String format,
            @Nullable OnConflict onConflict,
            @Nullable InputQuery through)
            implements Statement {
        public InsertData(
                TableName table,
                @Nullable String alias,
                List<ExpressionSyntax> columns,
                String format,
                @Nullable OnConflict onConflict) {
            this(table, alias, columns, format, onConflict, null);
        }
    }

    /// A query that reads an INSERT's data as `input(structure)`, and gives the rows to insert.
    record InputQuery(QuerySyntax query, String structure) {}

    /// `INSERT INTO FUNCTION`.
    ///
    /// @param query null if data follows, in the format
    record InsertIntoFunction(
            Relation.TableFunction target,
            @Nullable ExpressionSyntax partitionBy,
            @Nullable QuerySyntax query,
            String format)
            implements Statement {}

    record InsertSelect(
            TableName table,
            @Nullable String alias,
            List<ExpressionSyntax> columns,
            QuerySyntax query,
            @Nullable OnConflict onConflict,
            List<ExpressionSyntax> returning)
            implements Statement {
        /// The rows, if the query is nothing but VALUES. Each value then goes into its column by
        /// itself.
        public Relation.@Nullable Values values() {
            return query instanceof QuerySyntax.Select select
                            && select.from() != null
                            && select.from().first().relation() instanceof Relation.Values values
                            && select.completed(List.of(), List.of(), false)
                                    .equals(QuerySyntax.Select.allOf(values))
                    ? values
                    : null;
        }
    }

    /// `ON CONFLICT (key) DO UPDATE SET ... WHERE ...`. No assignments means DO NOTHING.
    record OnConflict(
            List<String> key,
            List<ColumnAssignment> assignments,
            @Nullable ExpressionSyntax where,
            Position position) {}

    record Update(
            TableName table,
            @Nullable String alias,
            List<ColumnAssignment> assignments,
            @Nullable ExpressionSyntax where)
            implements Statement {}

    record Delete(TableName table, @Nullable String alias, @Nullable ExpressionSyntax where)
            implements Statement {}

    /// MERGE, and the forms of UPDATE and DELETE that need a query to find their rows.
    ///
    /// @param source the tables after FROM or USING
    /// @param condition that of ON or WHERE
    record Merge(
            MergeCase.Verb verb,
            List<QuerySyntax.NamedQuery> with,
            TableName table,
            @Nullable String alias,
            QuerySyntax.@Nullable From source,
            @Nullable ExpressionSyntax condition,
            List<MergeCase> cases,
            List<ExpressionSyntax> returning)
            implements Statement {}

    /// OPTIMIZE TABLE.
    ///
    /// @param deduplicateBy the names after DEDUPLICATE BY, or a star and then those that it leaves
    ///   out; empty without DEDUPLICATE
    record Optimize(
            TableName table,
            PartChoice parts,
            boolean cleanup,
            List<ExpressionSyntax> deduplicateBy)
            implements Statement {}

    record ExchangeTables(TableName first, TableName second) implements Statement {}

    /// DETACH TABLE, or ATTACH TABLE.
    ///
    /// @param lenient whether it has IF EXISTS, or IF NOT EXISTS
    record SetDetached(TableName name, boolean detached, boolean lenient) implements Statement {}

    record CreateDictionary(
            TableName name, boolean orReplace, boolean ifNotExists, DictionarySyntax definition)
            implements Statement {}

    /// SYSTEM RELOAD DICTIONARY, or without a name all of them.
    record ReloadDictionary(@Nullable TableName name) implements Statement {}

    record CreateFunction(
            String name, boolean orReplace, boolean ifNotExists, ExpressionSyntax.Lambda definition)
            implements Statement {}

    record DropFunction(String name, boolean ifExists) implements Statement {}

    /// CREATE SETTINGS PROFILE, or ALTER SETTINGS PROFILE, which replaces all its settings.
    record SetProfile(
            String name,
            boolean alters,
            boolean orReplace,
            boolean ifNotExists,
            List<Setting> settings)
            implements Statement {}

    record DropProfile(String name, boolean ifExists) implements Statement {}

    /// CREATE DISK, or ALTER DISK with a place.
    record SetDisk(
            String name, boolean alters, boolean ifNotExists, Place place, List<Setting> settings)
            implements Statement {}

    record ClaimDisk(String name) implements Statement {}

    record DropDisk(String name, boolean ifExists) implements Statement {}

    /// SYSTEM DROP FILESYSTEM CACHE.
    record DropDiskCaches() implements Statement {}

    /// SYSTEM STOP or START MOVES.
    record SystemMoves(boolean start, @Nullable TableName table) implements Statement {}

    /// SYSTEM REFRESH VIEW.
    record RefreshView(TableName name) implements Statement {}

    /// SYSTEM STOP VIEW, or SYSTEM START VIEW.
    record PauseView(TableName name, boolean paused) implements Statement {}

    /// One that asks for what holds anyway, as SYSTEM FLUSH DISTRIBUTED does where inserts have no
    /// queue.
    record Settled() implements Statement {}

    record AlterTable(TableName table, List<Alteration> alterations) implements Statement {}

    record CheckTable(TableName table, PartChoice parts) implements Statement {}

    /// Without a query, which is the text after FOR, the logged ones count.
    record AdviseTable(TableName table, @Nullable String query) implements Statement {}

    /// BACKUP.
    ///
    /// @param base the backup whose parts this one need not hold again
    record Backup(List<BackupItem> items, Place place, @Nullable Place base, boolean withSecrets)
            implements Statement {}

    /// RESTORE.
    ///
    /// @param base where the backup's base lies now, if it has moved
    record Restore(List<BackupItem> items, Place place, @Nullable Place base)
            implements Statement {}

    record CheckBackup(Place place, @Nullable Place base) implements Statement {}

    /// Where a backup lies: `File('path')`, or `Disk('backups', 'path')`.
    record Place(String kind, List<String> arguments, Position position) {}

    record CallProcedure(String name, List<ExpressionSyntax> arguments, Position position)
            implements Statement {}

    /// No tables means all of them.
    record CreateCapture(
            String name,
            boolean ifNotExists,
            String url,
            List<CaptureChange.SourceTable> tables,
            List<Setting> settings)
            implements Statement {}

    record AlterCapture(String name, CaptureChange change) implements Statement {}

    record DropCapture(String name, boolean ifExists, boolean force) implements Statement {}

    record CheckCapture(String name) implements Statement {}

    record SyncCapture(String name) implements Statement {}

    /// CREATE USER, or CREATE ROLE.
    record CreateUser(List<String> names, boolean isRole, boolean ifNotExists, UserOptions options)
            implements Statement {}

    record AlterUser(String name, boolean ifExists, UserOptions options) implements Statement {}

    record DropUser(List<String> names, boolean ifExists) implements Statement {}

    record Grant(List<Privilege> privileges, GrantScope scope, List<String> users)
            implements Statement {}

    record Revoke(List<Privilege> privileges, GrantScope scope, List<String> users)
            implements Statement {}

    record RenameRole(String name, boolean ifExists, String to) implements Statement {}

    /// GRANT of roles, or REVOKE.
    record GrantRoles(List<String> roles, List<String> users, boolean granted)
            implements Statement {}

    /// No choice means the user's default roles.
    record SetRole(@Nullable NameChoice roles) implements Statement {}

    record SetDefaultRoles(NameChoice roles, List<String> users) implements Statement {}

    /// CREATE ROW POLICY, or ALTER, in which what is absent stays as it is.
    ///
    /// @param lenient whether it has IF NOT EXISTS, or IF EXISTS
    record SetRowPolicy(
            String name,
            GrantScope scope,
            boolean alters,
            boolean orReplace,
            boolean lenient,
            @Nullable ExpressionSyntax condition,
            @Nullable Boolean restrictive,
            @Nullable NameChoice to)
            implements Statement {}

    record DropRowPolicy(List<String> names, GrantScope scope, boolean ifExists)
            implements Statement {}

    /// No user means the session's.
    record ShowGrants(@Nullable String user) implements Statement {}

    record ShowUsers() implements Statement {}

    /// SYSTEM START MERGES or SYSTEM STOP MERGES, for one table or for all.
    record SystemMerges(boolean start, @Nullable TableName table) implements Statement {}

    record SyncReplica(TableName table) implements Statement {}

    /// Forgets another replica of a table, which is gone for good.
    record DropReplica(String replica, TableName table) implements Statement {}

    /// Gives up the parts that no replica of a table has.
    record DropLostPartsOfReplica(TableName table) implements Statement {}

    record FlushLogs() implements Statement {}

    /// SYSTEM DROP QUERY CONDITION CACHE.
    record ForgetFilters() implements Statement {}

    record KillQuery(ExpressionSyntax where, boolean waits) implements Statement {}

    record ShowProcesses() implements Statement {}

    record ShowDatabases(@Nullable NameFilter filter) implements Statement {}

    /// SHOW FULL TABLES also gives each table's engine.
    record ShowTables(@Nullable String database, @Nullable NameFilter filter, boolean full)
            implements Statement {}

    /// `[NOT] LIKE pattern` or `[NOT] ILIKE pattern`.
    record NameFilter(String pattern, boolean negated, boolean ignoreCase) {}

    record ShowCreateTable(TableName name) implements Statement {}

    record ShowCreateDatabase(String name) implements Statement {}

    record ExistsTable(TableName name, boolean viewsOnly) implements Statement {}

    record ExistsDatabase(String name) implements Statement {}

    record Describe(Relation relation) implements Statement {}

    record Use(String database) implements Statement {}

    record SetSettings(List<Setting> settings) implements Statement {}

    record Begin() implements Statement {}

    record Commit() implements Statement {}

    record Rollback() implements Statement {}

    record Explain(QuerySyntax query, boolean analyze, boolean indexes, boolean estimate)
            implements Statement {}

    /// CREATE CLUSTER.
    ///
    /// @param shards the addresses of each one's replicas
    record CreateCluster(
            String name,
            boolean orReplace,
            boolean ifNotExists,
            List<List<String>> shards,
            String user,
            String password)
            implements Statement {}

    record DropCluster(String name, boolean ifExists) implements Statement {}

    /// A statement with ON CLUSTER.
    ///
    /// @param sql its text without that clause
    record OnCluster(String cluster, Statement statement, String sql) implements Statement {}
}
