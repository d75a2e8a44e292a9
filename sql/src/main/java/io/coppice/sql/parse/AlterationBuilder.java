package io.coppice.sql.parse;

import io.coppice.core.error.ErrorCode;
import io.coppice.sql.grammar.SqlParser;
import io.coppice.sql.syntax.Alteration;
import io.coppice.sql.syntax.ColumnAssignment;
import io.coppice.sql.syntax.ExpressionSyntax;
import io.coppice.sql.syntax.PartChoice;
import io.coppice.sql.syntax.Position;
import io.coppice.sql.syntax.Statement;
import io.coppice.sql.syntax.TableSyntax;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.antlr.v4.runtime.tree.TerminalNode;
import org.jspecify.annotations.Nullable;

/// Builds the actions of ALTER TABLE, and the clauses that other statements share with them.
record AlterationBuilder(QueryBuilder queries, ExpressionBuilder expressions, TableBuilder tables) {
    AlterationBuilder(QueryBuilder queries, TableBuilder tables) {
        this(queries, queries.expressions(), tables);
    }

    /// An action on a Nested column is one for each of its arrays.
    Stream<Alteration> build(SqlParser.ActionContext action) {
        List<Alteration> built = new ArrayList<>();
        switch (action.alteration()) {
            case SqlParser.AddColumnContext add -> {
                Alteration.Placement placement = placement(add.placement());
                for (TableSyntax.ColumnDefinition column : tables.loneColumn(add.column(), true)) {
                    built.add(
                            new Alteration.AddColumn(
                                    column,
                                    add.ifNotExists() != null,
                                    !column.name()
                                            .equals(Lexemes.columnName(add.column().columnName())),
                                    placement));
                    placement = placement == null ? null : new Alteration.Placement(column.name());
                }
            }
            case SqlParser.ModifyColumnContext modify ->
                    tables.loneColumn(modify.column(), false)
                            .forEach(column ->
                                    built.add(
                                            new Alteration.ModifyColumn(
                                                    column,
                                                    modify.ifExists() != null,
                                                    placement(modify.placement()))));
            default -> built.add(single(action.alteration()));
        }
        tables.takeConstraints()
                .forEach(rule -> built.add(new Alteration.AddConstraint(rule, false)));
        return built.stream();
    }

    private Alteration single(SqlParser.AlterationContext context) {
        return switch (context) {
            case SqlParser.CopyPartitionContext copy ->
                    new Alteration.CopyPartition(
                            parts(copy.partition(), null),
                            Lexemes.tableName(copy.tableName()),
                            copy.REPLACE() != null);
            case SqlParser.MovePartitionContext move ->
                    new Alteration.MovePartition(
                            parts(move.partition(), null), Lexemes.tableName(move.tableName()));
            case SqlParser.MoveToDiskContext move ->
                    new Alteration.MoveToDisk(
                            parts(move.partition(), move.STRING()),
                            TableBuilder.destination(move.destination()).name());
            case SqlParser.ModifyOrderContext order ->
                    new Alteration.ModifyOrder(expressions.build(order.expression()));
            case SqlParser.ModifySampleContext sample ->
                    new Alteration.ModifySample(
                            sample.expression() == null
                                    ? null
                                    : expressions.build(sample.expression()));
            case SqlParser.ModifyCommentContext comment ->
                    new Alteration.ModifyComment(Lexemes.text(comment.STRING()));
            case SqlParser.ModifyQueryContext modify ->
                    new Alteration.ModifyQuery(queries.query(modify.query()));
            case SqlParser.ModifyRefreshContext modify ->
                    new Alteration.ModifyRefresh(DefinitionBuilder.refresh(modify.refresh()));
            case SqlParser.SetRetentionContext set ->
                    new Alteration.ModifySettings(List.of(Periods.retention(set.retention())));
            case SqlParser.UnsetRetentionContext _ ->
                    new Alteration.ResetSettings(List.of(TableSyntax.HISTORY_RETENTION));
            case SqlParser.ResetSettingsContext reset ->
                    new Alteration.ResetSettings(Lexemes.names(reset.identifier()));
            case SqlParser.AddConstraintContext add ->
                    new Alteration.AddConstraint(
                            tables.constraint(add.constraint()),
                            add.constraint().ifNotExists() != null);
            case SqlParser.DropConstraintContext drop ->
                    new Alteration.DropConstraint(
                            Lexemes.name(drop.identifier()), drop.ifExists() != null);
            case SqlParser.AddProjectionContext add ->
                    new Alteration.AddProjection(
                            tables.projection(add.projection()), add.ifNotExists() != null);
            case SqlParser.DropProjectionContext drop ->
                    new Alteration.DropProjection(
                            Lexemes.name(drop.identifier()), drop.ifExists() != null);
            case SqlParser.KeepDerivedContext keep ->
                    new Alteration.KeepDerived(
                            Lexemes.name(keep.identifier()),
                            keep.INDEX() != null,
                            keep.MATERIALIZE() == null,
                            keep.ifExists() != null,
                            parts(keep.partition(), null));
            case SqlParser.RefillColumnContext refill ->
                    new Alteration.RefillColumn(
                            Lexemes.columnName(refill.columnName()),
                            refill.MATERIALIZE() == null,
                            refill.ifExists() != null,
                            parts(refill.partition(), null));
            case SqlParser.CommentColumnContext comment ->
                    new Alteration.ModifyColumn(
                            new TableSyntax.ColumnDefinition(
                                    Lexemes.columnName(comment.columnName()),
                                    null,
                                    TableSyntax.Nullability.UNSTATED,
                                    null,
                                    Lexemes.text(comment.STRING()),
                                    List.of(),
                                    Lexemes.position(comment)),
                            comment.ifExists() != null,
                            null);
            case SqlParser.RemovePropertyContext remove ->
                    new Alteration.RemoveProperty(
                            Lexemes.columnName(remove.columnName()),
                            remove.property.getText().toUpperCase(Locale.ROOT),
                            remove.ifExists() != null);
            case SqlParser.DeleteRowsContext delete ->
                    new Alteration.DeleteRows(
                            parts(delete.partition(), null),
                            expressions.build(delete.expression()));
            case SqlParser.UpdateRowsContext update ->
                    new Alteration.UpdateRows(
                            assignments(update.assignments()),
                            parts(update.partition(), null),
                            expressions.build(update.expression()));
            case SqlParser.AddIndexContext add ->
                    new Alteration.AddIndex(tables.index(add.index()), add.ifNotExists() != null);
            case SqlParser.DropIndexContext drop ->
                    new Alteration.DropIndex(
                            Lexemes.name(drop.identifier()), drop.ifExists() != null);
            case SqlParser.MaterializeIndexContext index ->
                    new Alteration.MaterializeIndex(
                            Lexemes.name(index.identifier()), index.ifExists() != null);
            case SqlParser.DropColumnContext drop ->
                    new Alteration.DropColumn(
                            Lexemes.columnName(drop.columnName()), drop.ifExists() != null);
            case SqlParser.RenameColumnContext rename ->
                    new Alteration.RenameColumn(
                            Lexemes.columnName(rename.columnName(0)),
                            Lexemes.columnName(rename.columnName(1)),
                            rename.ifExists() != null);
            case SqlParser.RetypeColumnContext retype ->
                    new Alteration.ModifyColumn(
                            new TableSyntax.ColumnDefinition(
                                    Lexemes.name(retype.identifier()),
                                    TypeBuilder.build(retype.type()),
                                    TableSyntax.Nullability.UNSTATED,
                                    null,
                                    null,
                                    List.of(),
                                    Lexemes.position(retype.identifier())),
                            false,
                            null,
                            retype.expression() == null
                                    ? null
                                    : expressions.build(retype.expression()));
            case SqlParser.RedefineColumnContext change -> redefined(change);
            case SqlParser.MovePartsContext move -> {
                PartChoice parts = parts(move.partition(), move.STRING());
                yield move.DROP() != null
                        ? new Alteration.DropParts(parts)
                        : move.DETACH() != null
                                ? new Alteration.DetachParts(parts)
                                : new Alteration.AttachParts(parts);
            }
            case SqlParser.DropDetachedContext drop ->
                    new Alteration.DropDetached(parts(drop.partition(), drop.STRING()));
            case SqlParser.FreezeContext freeze ->
                    new Alteration.Freeze(
                            parts(freeze.partition(), null),
                            freeze.STRING() == null ? null : Lexemes.text(freeze.STRING()));
            case SqlParser.ClusterByContext cluster ->
                    new Alteration.ClusterBy(expressions.build(cluster.expression()));
            case SqlParser.DropClusteringKeyContext _ -> new Alteration.ClusterBy(null);
            case SqlParser.ReclusterContext recluster ->
                    recluster.SUSPEND() == null && recluster.RESUME() == null
                            ? new Alteration.Recluster()
                            : new Alteration.SuspendRecluster(recluster.SUSPEND() != null);
            case SqlParser.ModifyTtlContext modify ->
                    new Alteration.ModifyTtl(tables.ttl(modify.expiry()));
            case SqlParser.MaterializeTtlContext _ -> new Alteration.MaterializeTtl();
            case SqlParser.ModifySettingsContext modify ->
                    new Alteration.ModifySettings(QueryBuilder.settings(modify.setting()));
            default -> throw new IllegalStateException("No builder for " + context.getClass());
        };
    }

    PartChoice parts(SqlParser.@Nullable PartitionContext partition, @Nullable TerminalNode name) {
        if (partition == null) {
            return name == null ? new PartChoice.All() : new PartChoice.ByName(Lexemes.text(name));
        }
        if (partition.ID() != null) {
            return new PartChoice.ById(Lexemes.text(partition.STRING()));
        }
        return partition.expression().getText().equalsIgnoreCase("ALL")
                ? new PartChoice.All()
                : new PartChoice.ByValue(expressions.build(partition.expression()));
    }

    List<ColumnAssignment> assignments(SqlParser.AssignmentsContext list) {
        return list.assignment().stream().flatMap(this::assignments).toList();
    }

    /// `(a, b) = (x, y)` and `(a, b) = (SELECT ...)` are several.
    private Stream<ColumnAssignment> assignments(SqlParser.AssignmentContext context) {
        Position at = Lexemes.position(context);
        ExpressionSyntax value = expressions.build(context.expression());
        if (context.names() == null) {
            return Stream.of(
                    new ColumnAssignment(Lexemes.columnName(context.columnName()), value, at));
        }
        List<String> names = Lexemes.names(context.names());
        List<ExpressionSyntax> values =
                value instanceof ExpressionSyntax.Call row && row.name().matches("tuple|row")
                        ? row.arguments()
                        : value instanceof ExpressionSyntax.Subquery && names.size() > 1
                                ? IntStream.rangeClosed(1, names.size())
                                        .mapToObj(place ->
                                                expressions.call(
                                                        "tupleElement",
                                                        at,
                                                        value,
                                                        new ExpressionSyntax.IntegerLiteral(
                                                                BigInteger.valueOf(place), at)))
                                        .toList()
                                : List.of(value);
        if (values.size() != names.size()) {
            throw at.error(
                    ErrorCode.NUMBER_OF_COLUMNS_DOESNT_MATCH,
                    "SET names "
                            + names.size()
                            + " columns, and gives "
                            + values.size()
                            + " values.");
        }
        return IntStream.range(0, names.size())
                .mapToObj(i -> new ColumnAssignment(names.get(i), values.get(i), at));
    }

    Statement.OnConflict onConflict(SqlParser.OnConflictContext clause) {
        return new Statement.OnConflict(
                Lexemes.names(clause.names()),
                clause.assignments() == null ? List.of() : assignments(clause.assignments()),
                clause.expression() == null ? null : expressions.build(clause.expression()),
                Lexemes.position(clause));
    }

    private static Alteration.@Nullable Placement placement(
            SqlParser.@Nullable PlacementContext placement) {
        return placement == null
                ? null
                : new Alteration.Placement(
                        placement.FIRST() != null
                                ? null
                                : Lexemes.columnName(placement.columnName()));
    }

    private Alteration redefined(SqlParser.RedefineColumnContext change) {
        Position at = Lexemes.position(change.identifier());
        return new Alteration.ModifyColumn(
                new TableSyntax.ColumnDefinition(
                        Lexemes.name(change.identifier()),
                        null,
                        change.NULL() == null
                                ? TableSyntax.Nullability.UNSTATED
                                : change.SET() != null
                                        ? TableSyntax.Nullability.NOT_NULL
                                        : TableSyntax.Nullability.NULL,
                        change.DEFAULT() == null
                                ? null
                                : change.SET() != null
                                        ? expressions.build(change.expression())
                                        : new ExpressionSyntax.NullLiteral(at),
                        null,
                        List.of(),
                        at),
                false,
                null);
    }
}
