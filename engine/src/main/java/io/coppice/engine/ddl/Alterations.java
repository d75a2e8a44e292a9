package io.coppice.engine.ddl;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.error.Suggestions;
import io.coppice.core.expression.Expression;
import io.coppice.engine.catalog.Declarations;
import io.coppice.engine.catalog.DeclaredProjections;
import io.coppice.engine.catalog.Indexes;
import io.coppice.engine.catalog.MoveRules;
import io.coppice.engine.catalog.StoredExpressions;
import io.coppice.engine.catalog.TableDesign;
import io.coppice.engine.catalog.TableEngines;
import io.coppice.engine.catalog.TableSettings;
import io.coppice.engine.catalog.TextIndexes;
import io.coppice.engine.dml.Lapses;
import io.coppice.engine.dml.PartChoices;
import io.coppice.engine.dml.RowChanges;
import io.coppice.engine.projection.ProjectionStructure;
import io.coppice.engine.settings.KnownSettings;
import io.coppice.engine.statement.ExternalTables;
import io.coppice.engine.statement.StatementContext;
import io.coppice.engine.tune.IndexStructure;
import io.coppice.engine.tune.Structure;
import io.coppice.sql.syntax.Alteration;
import io.coppice.sql.syntax.ExpressionSyntax;
import io.coppice.sql.syntax.Setting;
import io.coppice.sql.syntax.Statement;
import io.coppice.sql.syntax.TableSyntax;
import io.coppice.sql.syntax.TableSyntax.Nullability;
import io.coppice.storage.merge.Expiry;
import io.coppice.storage.merge.Matches;
import io.coppice.storage.schema.SkipIndex;
import io.coppice.storage.schema.TableDefinition;
import io.coppice.storage.schema.TableSchema;
import io.coppice.storage.table.Change;
import io.coppice.storage.table.TableLock;
import io.coppice.storage.table.TableVersion;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/// ALTER TABLE. Each action sees those before it, and all are one commit.
final class Alterations {
    private Alterations() {}

    static void alter(Statement.AlterTable alter, StatementContext context) {
        if (alter.alterations().size() == 1
                && MaterializedViews.alter(
                        alter.alterations().getFirst(), alter.table(), context)) {
            return;
        }
        if (!alter.alterations().stream().allMatch(Alterations::isOfColumns)) {
            ExternalTables.refuse(alter, alter.table(), context);
        }
        Set<TableLock> locks = EnumSet.noneOf(TableLock.class);
        alter.alterations().forEach(alteration -> locks.addAll(locks(alteration)));
        TableVersion before = context.lock(alter.table(), _ -> locks);
        long id = before.id();
        alter.alterations().stream()
                .filter(alteration -> !ColumnChanges.addsKnownNested(alteration, before.schema()))
                .forEach(alteration -> {
                    TableVersion table = context.transaction().table(id);
                    apply(
                            StoredExpressions.storing(
                                            table.schema().columns(), context.environment())
                                    .restated(alteration),
                            table,
                            context);
                });
        Lapses.check(context.transaction().table(id).definition(), context);
        MoveRules.check(
                before.definition(),
                context.transaction().table(id).definition(),
                context.services().store().cold());
        context.commit();
    }

    /// The locks that an action needs.
    static Set<TableLock> locks(Alteration alteration) {
        boolean computesColumn =
                alteration instanceof Alteration.ModifyOrder
                        || alteration instanceof Alteration.AddConstraint
                        || (alteration instanceof Alteration.CopyPartition copy && copy.replaces())
                        || (alteration instanceof Alteration.ModifyColumn modify
                                && (modify.column().type() != null
                                        || modify.column().defaultValue() != null
                                        || modify.column().nullability() != Nullability.UNSTATED))
                        || (alteration instanceof Alteration.AddColumn add
                                && add.column().defaultValue() != null
                                && !(add.column().defaultValue()
                                        instanceof ExpressionSyntax.Constant));
        return alteration instanceof Alteration.Freeze
                ? Set.of()
                : alteration instanceof Alteration.MoveToDisk
                        ? Set.of(TableLock.REWRITE)
                        : computesColumn
                                ? Set.of(TableLock.MARK, TableLock.REWRITE, TableLock.FENCE)
                                : TableLock.MUTATION;
    }

    /// Stages one action on a table that is locked for it.
    static void apply(Alteration alteration, TableVersion table, StatementContext context) {
        switch (alteration) {
            case Alteration.DeleteRows delete -> RowChanges.deleteRows(delete, table, context);
            case Alteration.UpdateRows update -> RowChanges.updateRows(update, table, context);
            case Alteration.AddIndex add -> addIndex(add, table, context);
            case Alteration.DropIndex drop -> {
                if (liesBesideParts(drop.name(), table)
                        || findIndex(table.definition(), drop.name(), drop.ifExists())
                                .isPresent()) {
                    redefine(
                            table,
                            syntax ->
                                    syntax.withIndexes(
                                            syntax.indexes().stream()
                                                    .filter(index ->
                                                            !index.name().equals(drop.name()))
                                                    .toList()),
                            context);
                }
            }
            // A rewritten part gets all indexes, so the first of a name brings the others.
            case Alteration.MaterializeIndex materialize
                    when liesBesideParts(materialize.name(), table) ->
                    materialize(besideParts(materialize.name(), table), table, table, context);
            case Alteration.MaterializeIndex materialize ->
                    findIndex(table.definition(), materialize.name(), materialize.ifExists())
                            .ifPresent(context.writes().rewriter(table)::materialize);
            case Alteration.AddColumn add -> ColumnChanges.add(add, table, context);
            case Alteration.DropColumn drop -> ColumnChanges.drop(drop, table, context);
            case Alteration.RenameColumn rename -> ColumnChanges.rename(rename, table, context);
            case Alteration.ModifyColumn modify -> ColumnChanges.modify(modify, table, context);
            case Alteration.DropParts drop -> PartMoves.drop(drop.parts(), table, context);
            case Alteration.DetachParts detach -> PartMoves.detach(detach.parts(), table, context);
            case Alteration.AttachParts attach -> PartMoves.attach(attach.parts(), table, context);
            case Alteration.DropDetached drop ->
                    PartMoves.dropDetached(drop.parts(), table, context);
            case Alteration.Freeze freeze -> PartMoves.freeze(freeze, table, context);
            case Alteration.ClusterBy cluster ->
                    ClusteringStatements.clusterBy(cluster, table, context);
            case Alteration.Recluster _ -> ClusteringStatements.recluster(table, context);
            case Alteration.SuspendRecluster suspend ->
                    ClusteringStatements.suspend(suspend.suspended(), table, context);
            case Alteration.ModifyTtl modify -> {
                redefine(table, syntax -> syntax.withTtl(modify.ttl()), context);
                if (context.settings().isOn(KnownSettings.MATERIALIZE_TTL)) {
                    expire(context.transaction().table(table.id()), context);
                }
            }
            case Alteration.MaterializeTtl _ -> {
                expire(table, context);
                DiskMoves.byRules(context.transaction().table(table.id()), context);
            }
            case Alteration.MoveToDisk move -> DiskMoves.move(move, table, context);
            case Alteration.ResetSettings reset -> {
                if (reset.names().contains(TableSettings.GRANULARITY)) {
                    throw new CoppiceException(
                            ErrorCode.BAD_ARGUMENTS,
                            "A table gets its index_granularity when it is created");
                }
                redefine(
                        table,
                        syntax ->
                                syntax.withSettings(
                                        syntax.settings().stream()
                                                .filter(setting ->
                                                        !reset.names().contains(setting.name()))
                                                .toList()),
                        context);
            }
            case Alteration.ModifyComment comment ->
                    redefine(
                            table,
                            syntax ->
                                    syntax.withComment(
                                            comment.text().isEmpty() ? null : comment.text()),
                            context);
            case Alteration.ModifySample sample ->
                    redefine(
                            table,
                            syntax -> syntax.withExtras(syntax.extras().withSampleBy(sample.key())),
                            context);
            case Alteration.ModifyOrder order ->
                    RuleChanges.modifyOrder(order.key(), table, context);
            case Alteration.AddConstraint add -> RuleChanges.addConstraint(add, table, context);
            case Alteration.DropConstraint drop -> RuleChanges.dropConstraint(drop, table, context);
            case Alteration.AddProjection add -> RuleChanges.addProjection(add, table, context);
            case Alteration.DropProjection drop -> RuleChanges.dropProjection(drop, table, context);
            case Alteration.KeepDerived keep -> {
                RuleChanges.checkExists(keep, table);
                List<Structure> structures =
                        keep.isIndex()
                                ? besideParts(keep.name(), table)
                                : Stream.ofNullable(
                                                DeclaredProjections.of(table.definition())
                                                        .get(keep.name()))
                                        .<Structure>map(ProjectionStructure::new)
                                        .toList();
                TableVersion chosen = table.withParts(PartChoices.of(keep.parts(), table, context));
                if (keep.clears()) {
                    context.services().tuner().clear(chosen, structures);
                } else if (!structures.isEmpty()) {
                    materialize(structures, table, chosen, context);
                }
            }
            case Alteration.RefillColumn refill -> RowChanges.refill(refill, table, context);
            case Alteration.RemoveProperty remove ->
                    ColumnChanges.removeProperty(remove, table, context);
            case Alteration.CopyPartition copy -> PartitionCopies.copy(copy, table, context);
            case Alteration.MovePartition move -> PartitionCopies.move(move, table, context);
            case Alteration.ModifyQuery _, Alteration.ModifyRefresh _ ->
                    throw new CoppiceException(
                            ErrorCode.BAD_ARGUMENTS,
                            "MODIFY QUERY and MODIFY REFRESH are for a materialized view, each in a statement of its own");
            case Alteration.ModifySettings modify ->
                    modifySettings(modify.settings(), table, context);
        }
    }

    /// Stages a change of the definition that leaves the columns alone.
    static void redefine(
            TableVersion table, UnaryOperator<TableSyntax> edit, StatementContext context) {
        TableDefinition _ =
                redefine(
                        table,
                        table.schema(),
                        edit.apply(Declarations.syntax(table.definition())),
                        context);
    }

    /// Stages a new definition, whose columns are those of `schema`.
    static TableDefinition redefine(
            TableVersion table, TableSchema schema, TableSyntax syntax, StatementContext context) {
        TableDefinition old = table.definition();
        if (Declarations.engine(old).equals(TableEngines.SET)
                && !schema.columns().equals(old.schema().columns())) {
            throw new CoppiceException(
                    ErrorCode.NOT_IMPLEMENTED,
                    "The columns of a Set cannot change. Copy its rows to a new one");
        }
        TableDefinition changed =
                new TableDefinition(
                        old.id(),
                        old.database(),
                        old.name(),
                        TableDesign.revise(schema, syntax, context.environment()),
                        Declarations.redefined(old, syntax));
        context.transaction().stage(new Change.AlterTable(old, changed));
        return changed;
    }

    private static void addIndex(
            Alteration.AddIndex add, TableVersion table, StatementContext context) {
        if (!add.ifNotExists() || !isDeclared(add.index().name(), table)) {
            redefine(
                    table,
                    syntax ->
                            syntax.withIndexes(
                                    Stream.concat(syntax.indexes().stream(), Stream.of(add.index()))
                                            .toList()),
                    context);
        }
    }

    private static List<Structure> besideParts(String index, TableVersion table) {
        return IndexStructure.of(TextIndexes.besideParts(table.definition(), index::equals));
    }

    /// Memtables are written to files, which get the structures as any new part does.
    private static void materialize(
            List<Structure> structures,
            TableVersion table,
            TableVersion chosen,
            StatementContext context) {
        context.services().tuner().materialize(chosen, structures, context.query()::checkAlive);
        context.writes()
                .rewriter(table)
                .change(List.copyOf(chosen.memtables()), table.definition(), Map.of());
    }

    private static boolean isDeclared(String index, TableVersion table) {
        return Declarations.syntax(table.definition()).indexes().stream()
                .anyMatch(each -> each.name().equals(index));
    }

    private static boolean liesBesideParts(String index, TableVersion table) {
        return isDeclared(index, table) && Indexes.named(table.schema(), index).isEmpty();
    }

    private static Optional<SkipIndex> findIndex(
            TableDefinition table, String name, boolean ifExists) {
        Optional<SkipIndex> index = Indexes.named(table.schema(), name).stream().findFirst();
        if (index.isEmpty() && !ifExists) {
            List<String> known =
                    table.schema().indexes().stream()
                            .map(SkipIndex::name)
                            .filter(each -> !each.isEmpty())
                            .toList();
            throw new CoppiceException(
                    ErrorCode.BAD_ARGUMENTS,
                    "The table "
                            + table.qualifiedName()
                            + " has no index "
                            + name
                            + "."
                            + Suggestions.hint(name, known));
        }
        return index;
    }

    /// Marks the rows whose time has come, which needs no room on the disk.
    private static void expire(TableVersion table, StatementContext context) {
        Expression expired = Expiry.condition(table.schema(), context.functionContext().now());
        if (expired != null) {
            Matches.find(table, List.of(expired), context.query()::checkAlive)
                    .mark(context.transaction());
        }
        TableVersion _ = Lapses.apply(context.transaction().table(table.id()), context);
    }

    private static void modifySettings(
            List<Setting> settings, TableVersion table, StatementContext context) {
        for (Setting setting : settings) {
            if (setting.name().equals(TableSettings.GRANULARITY)) {
                throw setting.position()
                        .error(
                                ErrorCode.BAD_ARGUMENTS,
                                "A table gets its " + setting.name() + " when it is created.");
            }
        }
        redefine(
                table,
                syntax -> syntax.withSettings(TableSettings.merged(syntax.settings(), settings)),
                context);
    }

    private static boolean isOfColumns(Alteration change) {
        return change instanceof Alteration.ModifyComment
                || change instanceof Alteration.RemoveProperty
                || change instanceof Alteration.AddColumn
                || change instanceof Alteration.DropColumn
                || change instanceof Alteration.RenameColumn
                || change instanceof Alteration.ModifyColumn;
    }
}
