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
            TableDefinition definition,
            @Nullable QuerySyntax asSelect,
            @Nullable TableName asTable)
            implements Statement {}

    record CreateDatabase(String name, boolean ifNotExists, TableDefinition.@Nullable Engine engine)
            implements Statement {}

    record CreateView(TableName name, boolean orReplace, boolean ifNotExists, QuerySyntax query)
            implements Statement {}

    /// DROP TABLE, which drops views too, or DROP VIEW.
    record DropTable(List<TableName> names, boolean ifExists, boolean viewsOnly)
            implements Statement {}

    record DropDatabase(String name, boolean ifExists) implements Statement {}

    record TruncateTable(TableName name, boolean ifExists) implements Statement {}

    record TruncateDatabase(String name, boolean ifExists) implements Statement {}

    record RenameTable(List<Renaming> renamings) implements Statement {}

    record Renaming(TableName from, TableName to) {}

    record RenameDatabase(String from, String to) implements Statement {}

    /// An INSERT of data that follows the statement. VALUES is the format `Values`. No columns
    /// means all of them.
    record InsertData(TableName table, List<String> columns, String format) implements Statement {}

    record InsertSelect(TableName table, List<String> columns, QuerySyntax query)
            implements Statement {}

    /// Names one partition by its value or by its id, or none.
    record Optimize(
            TableName table,
            @Nullable ExpressionSyntax partition,
            @Nullable String partitionId,
            boolean isFinal)
            implements Statement {}

    record AlterTable(TableName table, List<Alteration> alterations) implements Statement {}

    /// One action of an ALTER TABLE.
    sealed interface Alteration {}

    record DeleteRows(ExpressionSyntax where) implements Alteration {}

    record AddIndex(TableDefinition.IndexDefinition index, boolean ifNotExists)
            implements Alteration {}

    record DropIndex(String name, boolean ifExists) implements Alteration {}

    record MaterializeIndex(String name, boolean ifExists) implements Alteration {}

    /// SYSTEM START MERGES or SYSTEM STOP MERGES, for one table or for all.
    record SystemMerges(boolean start, @Nullable TableName table) implements Statement {}

    record FlushLogs() implements Statement {}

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

    record Explain(QuerySyntax query, boolean analyze, boolean indexes) implements Statement {}
}
