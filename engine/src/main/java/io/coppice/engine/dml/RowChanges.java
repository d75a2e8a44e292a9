package io.coppice.engine.dml;

import static java.util.Objects.requireNonNull;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.Casts;
import io.coppice.core.function.FunctionContext;
import io.coppice.core.function.FunctionRegistry;
import io.coppice.engine.catalog.ColumnRules;
import io.coppice.engine.catalog.Defaults;
import io.coppice.engine.insert.Conflicts;
import io.coppice.engine.insert.Destination;
import io.coppice.engine.schedule.MorselReader;
import io.coppice.engine.schedule.QueryContext;
import io.coppice.engine.source.StoredSource;
import io.coppice.engine.statement.ExternalTables;
import io.coppice.engine.statement.StatementContext;
import io.coppice.sql.bind.Binder;
import io.coppice.sql.plan.Conjuncts;
import io.coppice.sql.plan.Plan;
import io.coppice.sql.plan.Plans;
import io.coppice.sql.syntax.Alteration;
import io.coppice.sql.syntax.ExpressionSyntax;
import io.coppice.sql.syntax.Statement;
import io.coppice.sql.syntax.TableSyntax;
import io.coppice.storage.merge.Matches;
import io.coppice.storage.scan.Goal;
import io.coppice.storage.scan.GranuleReader;
import io.coppice.storage.scan.Morsel;
import io.coppice.storage.scan.Runs;
import io.coppice.storage.scan.ScanRequest;
import io.coppice.storage.scan.TableScan;
import io.coppice.storage.schema.Reducer;
import io.coppice.storage.schema.TableSchema;
import io.coppice.storage.table.InsertTokens;
import io.coppice.storage.table.TableLock;
import io.coppice.storage.table.TableVersion;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/// UPDATE and DELETE, which mark rows and append new ones; and their ALTER TABLE forms, which
/// rewrite the parts that hold those rows.
public final class RowChanges {
    private RowChanges() {}

    static void delete(Statement.Delete delete, StatementContext context) {
        ExternalTables.refuse(delete, delete.table(), context);
        Statement.Merge merge = Merges.ofPlain(delete, context);
        if (merge != null) {
            Merges.run(merge, context);
            return;
        }
        TableVersion table = context.lock(delete.table(), _ -> Set.of(TableLock.MARK));
        Matches matches =
                find(table, condition(delete.where(), table, delete.alias(), context), context);
        InsertTokens.forgetRetries(context.transaction(), table, matches.parts());
        matches.mark(context.transaction());
        context.commit();
        context.results().countWritten(matches.rows());
    }

    static void update(Statement.Update update, StatementContext context) {
        ExternalTables.refuse(update, update.table(), context);
        Statement.Merge merge = Merges.ofPlain(update, context);
        if (merge != null) {
            Merges.run(merge, context);
            return;
        }
        TableVersion table =
                context.lock(
                        update.table(),
                        schema ->
                                schema.reducer() == null
                                        ? Set.of(TableLock.INSERT, TableLock.MARK)
                                        : TableLock.MUTATION);
        TableSchema schema = table.schema();
        Map<Column, Expression> values =
                Assignments.bind(
                        update.assignments(),
                        table.definition(),
                        rows(table, update.alias()),
                        context);
        Expression where = condition(update.where(), table, update.alias(), context);
        // In a reducing table, a row that was appended would count as a later one.
        long rows =
                schema.reducer() != null
                        ? rewrite(table, table, values, where, context)
                        : markAndAppend(table, values, find(table, where, context), context);
        context.commit();
        context.results().countWritten(rows);
    }

    private static long markAndAppend(
            TableVersion table,
            Map<Column, Expression> values,
            Matches matches,
            StatementContext context) {
        TableSchema schema = table.schema();
        // All old keys are free before any new one is checked, so `SET id = id + 1` works.
        matches.mark(context.transaction());
        List<Expression> row =
                schema.columns().stream()
                        .map(column -> values.getOrDefault(column, column))
                        .toList();
        List<Column> read =
                row.stream().flatMap(value -> value.columns().stream()).distinct().toList();
        try (Destination destination =
                new Destination(
                        context.writes().work(),
                        table.definition(),
                        true,
                        Collections.disjoint(values.keySet(), schema.uniqueKey())
                                ? null
                                : new Conflicts.Refuse(),
                        null)) {
            Runs.drain(
                    Runs.computed(
                            new TableScan(ScanRequest.of(matches.asTable(), read, List.of()))
                                    .rows(context.query()::checkAlive),
                            row,
                            read),
                    destination::append);
            return destination.finish();
        }
    }

    public static void deleteRows(
            Alteration.DeleteRows delete, TableVersion table, StatementContext context) {
        TableVersion chosen = table.withParts(PartChoices.of(delete.parts(), table, context));
        context.writes()
                .rewriter(table)
                .delete(find(chosen, condition(delete.where(), table, null, context), context));
    }

    public static void updateRows(
            Alteration.UpdateRows update, TableVersion table, StatementContext context) {
        Map<Column, Expression> values =
                Assignments.bind(
                        update.assignments(), table.definition(), rows(table, null), context);
        long _ =
                rewrite(
                        table,
                        table.withParts(PartChoices.of(update.parts(), table, context)),
                        values,
                        condition(update.where(), table, null, context),
                        context);
    }

    /// CLEAR COLUMN gives a column its default. MATERIALIZE COLUMN computes a MATERIALIZED one
    /// again; any other has its values already.
    public static void refill(
            Alteration.RefillColumn refill, TableVersion table, StatementContext context) {
        if (refill.ifExists()
                && Assignments.findColumn(table.definition(), refill.name()).isEmpty()) {
            return;
        }
        Column column = Assignments.column(table.definition(), refill.name());
        ColumnRules rules = ColumnRules.of(table.definition());
        if (refill.clears()
                || rules.definition(column).origin() == TableSyntax.Origin.MATERIALIZED) {
            if (!refill.clears()
                    && !rules.columns()
                            .containsAll(
                                    requireNonNull(
                                                    Defaults.bind(rules, context.environment())
                                                            .get(column))
                                            .columns())) {
                throw new CoppiceException(
                        ErrorCode.CANNOT_UPDATE_COLUMN,
                        "The column "
                                + column.name()
                                + " reads an EPHEMERAL column, so it cannot be computed again");
            }
            long _ =
                    rewrite(
                            table,
                            table.withParts(PartChoices.of(refill.parts(), table, context)),
                            Assignments.completed(
                                    Map.of(column, cleared(column, table, context)),
                                    rules,
                                    context),
                            Literal.of(true),
                            context);
        }
    }

    static Expression cleared(Column column, TableVersion table, StatementContext context) {
        ColumnRules rules = ColumnRules.of(table.definition());
        return Objects.requireNonNullElseGet(
                Defaults.overStored(rules, context.environment()).get(column),
                () -> rules.fill(column, context.functionContext()));
    }

    static long rewrite(
            TableVersion table,
            TableVersion chosen,
            Map<Column, Expression> values,
            Expression where,
            StatementContext context) {
        TableSchema schema = table.schema();
        Reducer reducer = schema.reducer();
        Map<Column, Expression> changed = new HashMap<>();
        values.forEach((column, value) -> {
            if (schema.placingColumns().contains(column)
                    || schema.uniqueKey().contains(column)
                    || (reducer != null
                            && reducer.kind() == Reducer.Kind.REPLACING
                            && reducer.arguments().indexOf(column) == 0)) {
                throw new CoppiceException(
                        ErrorCode.CANNOT_UPDATE_COLUMN,
                        "The column "
                                + column.name()
                                + " is part of a key, so it cannot be changed in place."
                                + (reducer == null
                                        ? " Use UPDATE, which moves the row."
                                        : " Insert the row anew."));
            }
            FunctionContext functions = context.functionContext();
            changed.put(
                    column,
                    Casts.assign(
                            FunctionRegistry.builtIn()
                                    .call("if", List.of(where, value, column), functions),
                            column.type(),
                            functions));
        });
        Matches matches = find(chosen, where, context);
        // A condition that is drawn at random would be drawn again in the rewrite.
        context.writes()
                .rewriter(table)
                .change(
                        where.deterministic() ? matches.parts() : chosen.parts(),
                        table.definition(),
                        changed);
        return matches.rows();
    }

    private static List<Binder.Row> rows(TableVersion table, @Nullable String alias) {
        return List.of(
                Assignments.row(
                        table.definition(),
                        alias,
                        Plans.concat(
                                new StoredSource(table).storedColumns(),
                                ColumnRules.of(table.definition())
                                        .unstored(TableSyntax.Origin.ALIAS))));
    }

    private static Expression condition(
            @Nullable ExpressionSyntax where,
            TableVersion table,
            @Nullable String alias,
            StatementContext context) {
        return where == null
                ? Literal.of(true)
                : Defaults.substituted(
                        context.binder().condition(where, rows(table, alias)),
                        Defaults.aliases(
                                ColumnRules.of(table.definition()), context.environment()));
    }

    private static Matches find(TableVersion table, Expression where, StatementContext context) {
        QueryContext query = context.query();
        TableScan scan =
                new TableScan(
                        new ScanRequest(
                                table,
                                List.of(TableSchema.ROW_NUMBER),
                                Conjuncts.of(where),
                                List.of(),
                                query.options().skipping(),
                                new Goal.AllRows()));
        query.addScan(
                new Plan.Scan(new StoredSource(table), List.of(), Map.of(), List.of()),
                scan.report());
        Matches matches = new Matches(table);
        Supplier<MorselReader<Morsel>> readers =
                () -> {
                    GranuleReader reader = scan.newReader();
                    return (morsel, worker, _) -> matches.read(reader, morsel, worker.scratch());
                };
        query.run(scan::next, table.schema().granularity(), readers, () -> (_, _) -> {});
        return matches;
    }
}
