package io.coppice.sql.syntax;

import java.util.List;
import org.jspecify.annotations.Nullable;

/// One action of an ALTER TABLE.
public sealed interface Alteration {
    record DeleteRows(PartChoice parts, ExpressionSyntax where) implements Alteration {}

    record UpdateRows(List<ColumnAssignment> assignments, PartChoice parts, ExpressionSyntax where)
            implements Alteration {}

    record AddIndex(TableSyntax.IndexDefinition index, boolean ifNotExists) implements Alteration {}

    record DropIndex(String name, boolean ifExists) implements Alteration {}

    record MaterializeIndex(String name, boolean ifExists) implements Alteration {}

    /// FIRST, or `AFTER name`.
    record Placement(@Nullable String after) {}

    /// ADD COLUMN.
    ///
    /// @param nested whether it is one of the arrays that a Nested column stands for
    record AddColumn(
            TableSyntax.ColumnDefinition column,
            boolean ifNotExists,
            boolean nested,
            @Nullable Placement placement)
            implements Alteration {}

    record DropColumn(String name, boolean ifExists) implements Alteration {}

    record RenameColumn(String from, String to, boolean ifExists) implements Alteration {}

    /// What `column` leaves out stays as it is.
    record ModifyColumn(
            TableSyntax.ColumnDefinition column,
            boolean ifExists,
            @Nullable Placement placement,
            @Nullable ExpressionSyntax using)
            implements Alteration {
        public ModifyColumn(
                TableSyntax.ColumnDefinition column,
                boolean ifExists,
                @Nullable Placement placement) {
            this(column, ifExists, placement, null);
        }
    }

    record DropParts(PartChoice parts) implements Alteration {}

    record DetachParts(PartChoice parts) implements Alteration {}

    record AttachParts(PartChoice parts) implements Alteration {}

    record DropDetached(PartChoice parts) implements Alteration {}

    record Freeze(PartChoice parts, @Nullable String name) implements Alteration {}

    /// CLUSTER BY, or without a key DROP CLUSTERING KEY.
    record ClusterBy(@Nullable ExpressionSyntax key) implements Alteration {}

    record Recluster() implements Alteration {}

    /// SUSPEND RECLUSTER or RESUME RECLUSTER.
    record SuspendRecluster(boolean suspended) implements Alteration {}

    /// MODIFY TTL, or without rules REMOVE TTL.
    record ModifyTtl(List<TableSyntax.Expiry> ttl) implements Alteration {}

    record MaterializeTtl() implements Alteration {}

    record MoveToDisk(PartChoice parts, String disk) implements Alteration {}

    record ModifySettings(List<Setting> settings) implements Alteration {}

    record ResetSettings(List<String> names) implements Alteration {}

    record ModifyOrder(ExpressionSyntax key) implements Alteration {}

    /// MODIFY SAMPLE BY, or without a key REMOVE SAMPLE BY.
    record ModifySample(@Nullable ExpressionSyntax key) implements Alteration {}

    record ModifyComment(String text) implements Alteration {}

    /// Gives a materialized view another query.
    record ModifyQuery(QuerySyntax query) implements Alteration {}

    record ModifyRefresh(Refresh refresh) implements Alteration {}

    record AddConstraint(TableSyntax.Constraint constraint, boolean ifNotExists)
            implements Alteration {}

    record DropConstraint(String name, boolean ifExists) implements Alteration {}

    record AddProjection(TableSyntax.Projection projection, boolean ifNotExists)
            implements Alteration {}

    record DropProjection(String name, boolean ifExists) implements Alteration {}

    /// CLEAR INDEX, and CLEAR or MATERIALIZE PROJECTION. None of them changes a result.
    record KeepDerived(
            String name, boolean isIndex, boolean clears, boolean ifExists, PartChoice parts)
            implements Alteration {}

    /// CLEAR COLUMN, or MATERIALIZE COLUMN.
    record RefillColumn(String name, boolean clears, boolean ifExists, PartChoice parts)
            implements Alteration {}

    /// `MODIFY COLUMN name REMOVE property`, with the property in upper case.
    record RemoveProperty(String column, String property, boolean ifExists) implements Alteration {}

    /// REPLACE PARTITION FROM, or ATTACH PARTITION FROM.
    record CopyPartition(PartChoice parts, TableName from, boolean replaces)
            implements Alteration {}

    record MovePartition(PartChoice parts, TableName to) implements Alteration {}
}
