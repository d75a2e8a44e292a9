package io.coppice.engine.ddl;

import io.coppice.core.error.ErrorCode;
import io.coppice.engine.catalog.Declarations;
import io.coppice.engine.rollup.Rollups;
import io.coppice.engine.statement.StatementContext;
import io.coppice.sql.bind.Binder;
import io.coppice.sql.bind.Environment;
import io.coppice.sql.syntax.Alteration;
import io.coppice.sql.syntax.ExpressionSyntax;
import io.coppice.sql.syntax.QuerySyntax;
import io.coppice.sql.syntax.Refresh;
import io.coppice.sql.syntax.Statement;
import io.coppice.sql.syntax.TableName;
import io.coppice.sql.syntax.TableSyntax;
import io.coppice.storage.schema.TableDefinition;
import io.coppice.storage.schema.TableSchema;
import io.coppice.storage.table.Change;
import io.coppice.storage.table.TableVersion;
import java.util.List;
import java.util.Map;
import java.util.Set;

/// CREATE MATERIALIZED VIEW for a view that equals its query: see [Rollups].
final class RollupCreation {
    /// Engines that fold rows with equal keys, and so leave a row for each group as it is.
    private static final Set<String> FOLDING =
            Set.of("SummingMergeTree", "AggregatingMergeTree", "ReplacingMergeTree");

    private RollupCreation() {}

    /// Creates the view if the statement asks for such a one, and tells whether it did.
    ///
    /// @param hasEngine whether it has an engine or keys
    static boolean create(
            Statement.CreateMaterializedView create, boolean hasEngine, StatementContext context) {
        Refresh asked = create.refresh();
        if (create.target() != null
                || (asked != null
                        ? hasEngine || asked.appends()
                        : hasEngine && canBeFed(create.query(), context))) {
            return false;
        }
        Rollups rollups = Rollups.of(context.services());
        Environment.StoredView text =
                Creation.storedView(create.query(), create.dialect(), context);
        Map<String, String> properties =
                Declarations.withDefiner(
                        Declarations.ofRollup(
                                text, create.definition().comment(), context.settings().zone()),
                        context.rights());
        TableDefinition draft =
                new TableDefinition(
                        0, text.database(), create.name().name(), TableSchema.NONE, properties);
        boolean onlyOverCaptures = hasEngine || (asked == null && !text.dialect().isStandard());
        if (onlyOverCaptures && rollups.capturesOf(draft, context.transaction()).isEmpty()) {
            return false;
        }
        // The statement's own text must mean what the stored one will.
        context.needOnlyColumns();
        checkNames(
                new Binder(context.environment(), text.dialect()).bind(create.query()).names(),
                create.name());
        Rollups.Prospect prospect = rollups.prospect(draft, context);
        checkClauses(create, prospect);
        String reason = asked != null ? "it has a REFRESH clause" : prospect.obstacle();
        Refresh schedule = asked != null ? asked : Rollups.DEFAULT_SCHEDULE;
        Map<String, String> kept =
                reason.isEmpty()
                        ? Declarations.following(properties, prospect.captures().iterator().next())
                        : Declarations.withRefresh(
                                Declarations.scheduled(properties, reason),
                                schedule,
                                context.started());
        rollups.holdingCapture(
                draft.withProperties(kept),
                context,
                () -> {
                    TableDefinition view =
                            Creation.stage(create.name(), TableSchema.NONE, kept, context);
                    if (!create.empty()) {
                        long _ = rollups.fill(view.id(), context.transaction(), context);
                    }
                    context.writes().commitCreation(create.ifNotExists());
                });
        String answer =
                create.name()
                        + (reason.isEmpty()
                                ? " is incremental: it changes in the same commit as the capture "
                                        + prospect.captures().iterator().next()
                                : " is refreshed on a schedule ("
                                        + schedule
                                        + "), because "
                                        + reason);
        // A PostgreSQL client expects no rows of this statement, and shows notices.
        if (context.settings().dialect().isStandard()) {
            context.notice(answer);
        } else {
            context.results().answerText(List.of("note"), List.of(List.of(answer)));
        }
        return true;
    }

    /// Whether the query begins with a table that takes inserts.
    private static boolean canBeFed(QuerySyntax query, StatementContext context) {
        TableName first = Binder.firstTable(query);
        return first != null
                && context.catalog()
                        .find(first)
                        .map(TableVersion::definition)
                        .filter(table -> !Declarations.isView(table))
                        .filter(table -> !Rollups.isCaptured(table, context))
                        .isPresent();
    }

    private static void checkNames(List<String> names, TableName view) {
        for (String name : names) {
            if (names.indexOf(name) != names.lastIndexOf(name)) {
                throw view.position()
                        .error(
                                ErrorCode.DUPLICATE_COLUMN,
                                "The column "
                                        + name
                                        + " is given twice. Give one of them another name with AS.");
            }
        }
    }

    /// Refuses what would make the view's rows differ from its query's.
    private static void checkClauses(
            Statement.CreateMaterializedView create, Rollups.Prospect prospect) {
        TableSyntax written = create.definition();
        String engine = written.engine() == null ? "MergeTree" : written.engine().name();
        int keys =
                written.orderBy() instanceof ExpressionSyntax.Call tuple
                                && tuple.name().equals("tuple")
                        ? tuple.arguments().size()
                        : 1;
        boolean keepsRows =
                engine.equals("MergeTree")
                        || engine.equals("Memory")
                        || (FOLDING.contains(engine)
                                && prospect.groupKeys() >= 0
                                && keys >= prospect.groupKeys());
        String refused =
                !written.columns().isEmpty()
                        ? "column types"
                        : !written.ttl().isEmpty()
                                ? "a TTL"
                                : keepsRows ? null : "the engine " + engine + " with this key";
        if (refused != null) {
            throw create.name()
                    .position()
                    .error(
                            ErrorCode.NOT_IMPLEMENTED,
                            "This materialized view equals its query, so it cannot have "
                                    + refused
                                    + ". Leave that out.");
        }
    }

    /// Does MODIFY REFRESH.
    static void reschedule(
            TableDefinition view, Alteration action, TableName name, StatementContext context) {
        if (!(action instanceof Alteration.ModifyRefresh(Refresh wanted))
                || wanted.appends()
                || Declarations.refresh(view) == null) {
            throw name.position()
                    .error(
                            ErrorCode.NOT_IMPLEMENTED,
                            "Of "
                                    + name
                                    + " only the times of a schedule can be changed. Drop the view and create it again.");
        }
        context.transaction()
                .stage(
                        new Change.AlterTable(
                                view,
                                view.withProperties(
                                        Declarations.withRefresh(
                                                view.properties(),
                                                wanted,
                                                Declarations.refreshed(view)))));
        context.commit();
    }
}
