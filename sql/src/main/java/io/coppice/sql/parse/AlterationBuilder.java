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
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.antlr.v4.runtime.tree.TerminalNode;
import org.jspecify.annotations.Nullable;

/// Builds the actions of ALTER TABLE, and the clauses that other statements share with them.
record AlterationBuilder(ExpressionBuilder expressions, TableBuilder tables) {

    Alteration build(SqlParser.AlterationContext context) {
        return switch (context) {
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
            case SqlParser.AddColumnContext add ->
                    new Alteration.AddColumn(
                            tables.loneColumn(add.column()),
                            add.ifNotExists() != null,
                            placement(add.placement()));
            case SqlParser.DropColumnContext drop ->
                    new Alteration.DropColumn(
                            Lexemes.name(drop.identifier()), drop.ifExists() != null);
            case SqlParser.RenameColumnContext rename ->
                    new Alteration.RenameColumn(
                            Lexemes.name(rename.identifier(0)),
                            Lexemes.name(rename.identifier(1)),
                            rename.ifExists() != null);
            case SqlParser.ModifyColumnContext modify ->
                    new Alteration.ModifyColumn(
                            tables.loneColumn(modify.column()),
                            modify.ifExists() != null,
                            placement(modify.placement()));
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
            return Stream.of(new ColumnAssignment(Lexemes.name(context.identifier()), value, at));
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
                        placement.FIRST() != null ? null : Lexemes.name(placement.identifier()));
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
