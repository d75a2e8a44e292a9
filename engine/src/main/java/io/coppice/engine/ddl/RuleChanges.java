package io.coppice.engine.ddl;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.function.FunctionRegistry;
import io.coppice.engine.catalog.ColumnRules;
import io.coppice.engine.catalog.Constraints;
import io.coppice.engine.catalog.Declarations;
import io.coppice.engine.statement.StatementContext;
import io.coppice.sql.plan.Plans;
import io.coppice.sql.syntax.Alteration;
import io.coppice.sql.syntax.ExpressionSyntax;
import io.coppice.sql.syntax.TableSyntax;
import io.coppice.storage.merge.Matches;
import io.coppice.storage.schema.TableDefinition;
import io.coppice.storage.table.TableVersion;
import java.util.List;
import java.util.Map;

/// The actions of ALTER TABLE on the sort key, constraints and projections.
final class RuleChanges {
    private RuleChanges() {}

    /// The key may grow at its end, or shrink down to the PRIMARY KEY, which stays what it was.
    static void modifyOrder(ExpressionSyntax key, TableVersion table, StatementContext context) {
        TableSyntax old = Declarations.syntax(table.definition());
        if (old.orderBy() == null || table.schema().clustering() != null) {
            throw key.position()
                    .error(
                            ErrorCode.BAD_ARGUMENTS,
                            "MODIFY ORDER BY is for a table with ORDER BY and without CLUSTER BY.");
        }
        TableDefinition changed =
                Alterations.redefine(
                        table,
                        table.schema().withOrder(List.of(), null),
                        old.withKeys(
                                old.primaryKey() != null ? old.primaryKey() : old.orderBy(), key),
                        context);
        context.writes().rewriter(table).change(table.parts(), changed, Map.of());
    }

    /// ClickHouse's dialect leaves the rows so far unchecked, and PostgreSQL's does not.
    static void addConstraint(
            Alteration.AddConstraint add, TableVersion table, StatementContext context) {
        TableSyntax old = Declarations.syntax(table.definition());
        if (add.ifNotExists() && hasConstraint(old, add.constraint().name())) {
            return;
        }
        TableDefinition changed =
                Alterations.redefine(
                        table,
                        table.schema(),
                        old.withExtras(
                                old.extras()
                                        .withConstraints(
                                                Constraints.with(
                                                        old.extras().constraints(),
                                                        add.constraint()))),
                        context);
        if (context.settings().dialect().isStandard() && add.constraint().checked()) {
            Constraints.Check check =
                    Constraints.of(ColumnRules.of(changed), context.environment())
                            .checks()
                            .getLast();
            if (Matches.find(
                                    table,
                                    List.of(
                                            FunctionRegistry.builtIn()
                                                    .call(
                                                            "not",
                                                            List.of(check.holds()),
                                                            context.functionContext())),
                                    context.query()::checkAlive)
                            .rows()
                    > 0) {
                throw check.violation();
            }
        }
    }

    static void dropConstraint(
            Alteration.DropConstraint drop, TableVersion table, StatementContext context) {
        require(
                drop.ifExists()
                        || hasConstraint(Declarations.syntax(table.definition()), drop.name()),
                "constraint",
                drop.name(),
                table);
        Alterations.redefine(
                table,
                syntax ->
                        syntax.withExtras(
                                syntax.extras()
                                        .withConstraints(
                                                syntax.extras().constraints().stream()
                                                        .filter(each ->
                                                                !each.name().equals(drop.name()))
                                                        .toList())),
                context);
    }

    static void addProjection(
            Alteration.AddProjection add, TableVersion table, StatementContext context) {
        if (!hasProjection(table, add.projection().name())) {
            Alterations.redefine(
                    table,
                    syntax ->
                            syntax.withExtras(
                                    syntax.extras()
                                            .withProjections(
                                                    Plans.concat(
                                                            syntax.extras().projections(),
                                                            List.of(add.projection())))),
                    context);
        } else if (!add.ifNotExists()) {
            throw new CoppiceException(
                    ErrorCode.BAD_ARGUMENTS,
                    "The table already has a projection " + add.projection().name());
        }
    }

    static void dropProjection(
            Alteration.DropProjection drop, TableVersion table, StatementContext context) {
        require(
                drop.ifExists() || hasProjection(table, drop.name()),
                "projection",
                drop.name(),
                table);
        Alterations.redefine(
                table,
                syntax ->
                        syntax.withExtras(
                                syntax.extras()
                                        .withProjections(
                                                syntax.extras().projections().stream()
                                                        .filter(each ->
                                                                !each.name().equals(drop.name()))
                                                        .toList())),
                context);
    }

    static void checkExists(Alteration.KeepDerived keep, TableVersion table) {
        boolean exists =
                keep.isIndex()
                        ? Declarations.syntax(table.definition()).indexes().stream()
                                .anyMatch(index -> index.name().equals(keep.name()))
                        : hasProjection(table, keep.name());
        require(
                exists || keep.ifExists(),
                keep.isIndex() ? "index" : "projection",
                keep.name(),
                table);
    }

    private static boolean hasConstraint(TableSyntax table, String name) {
        return table.extras().constraints().stream().anyMatch(each -> each.name().equals(name));
    }

    private static boolean hasProjection(TableVersion table, String name) {
        return Declarations.syntax(table.definition()).extras().projections().stream()
                .anyMatch(each -> each.name().equals(name));
    }

    private static void require(boolean exists, String kind, String name, TableVersion table) {
        if (!exists) {
            throw new CoppiceException(
                    ErrorCode.BAD_ARGUMENTS,
                    "The table "
                            + table.definition().qualifiedName()
                            + " has no "
                            + kind
                            + " "
                            + name);
        }
    }
}
