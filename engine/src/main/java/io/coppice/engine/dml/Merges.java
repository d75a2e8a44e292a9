package io.coppice.engine.dml;

import static java.util.Objects.requireNonNull;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Column;
import io.coppice.core.expression.Expression;
import io.coppice.core.expression.Literal;
import io.coppice.core.function.Casts;
import io.coppice.core.function.FunctionRegistry;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Field;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.Scratch;
import io.coppice.engine.catalog.ColumnRules;
import io.coppice.engine.catalog.TextIndexes;
import io.coppice.engine.insert.Conflicts;
import io.coppice.engine.insert.Destination;
import io.coppice.engine.operator.Executor;
import io.coppice.engine.source.StoredSource;
import io.coppice.engine.statement.ExternalTables;
import io.coppice.engine.statement.StatementContext;
import io.coppice.sql.bind.ChangedTable;
import io.coppice.sql.bind.TextSearch;
import io.coppice.sql.optimise.Optimiser;
import io.coppice.sql.plan.Plan;
import io.coppice.sql.plan.Plans;
import io.coppice.sql.plan.Query;
import io.coppice.sql.plan.Table;
import io.coppice.sql.syntax.ExpressionSyntax;
import io.coppice.sql.syntax.MergeCase;
import io.coppice.sql.syntax.Statement;
import io.coppice.storage.merge.Matches;
import io.coppice.storage.part.Part;
import io.coppice.storage.table.InsertTokens;
import io.coppice.storage.table.TableLock;
import io.coppice.storage.table.TableVersion;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// MERGE, and UPDATE and DELETE with other tables, subqueries or RETURNING. One query finds all
/// changes, over the table as it was. Its rows are held, and then the old rows are marked and the
/// new ones appended, in one commit.
public final class Merges {
    private static final int PART = 0;
    private static final int NUMBER = 1;
    private static final int VERB = 2;
    private static final int NEW_ROW = 3;

    private final Statement.Merge merge;
    private final TableVersion table;
    private final StatementContext context;
    private final Query changes;

    private Merges(Statement.Merge merge, TableVersion table, StatementContext context) {
        this.merge = merge;
        this.table = table;
        this.context = context;
        this.changes = context.binder().planChanges(merge, new Target());
    }

    /// The columns that the statement returns.
    public static List<Field> describe(Statement.Merge merge, StatementContext context) {
        return new Merges(merge, context.throughView(merge.table()), context)
                .returned(new Plan.OneRow())
                .fields();
    }

    static void run(Statement.Merge merge, StatementContext context) {
        ExternalTables.refuse(merge, merge.table(), context);
        TableVersion table =
                context.lock(
                        merge.table(),
                        _ ->
                                merge.verb() == MergeCase.Verb.DELETE
                                        ? Set.of(TableLock.MARK)
                                        : Set.of(TableLock.INSERT, TableLock.MARK));
        if (table.schema().reducer() != null && has(merge, MergeCase.Verb.UPDATE)) {
            throw new CoppiceException(
                    ErrorCode.NOT_IMPLEMENTED,
                    "The engine of "
                            + table.definition().qualifiedName()
                            + " merges rows with equal keys, so only a plain UPDATE can change them: without FROM, WITH or RETURNING");
        }
        if (ColumnRules.of(table.definition()).ordinary().size() < table.schema().columns().size()
                && (has(merge, MergeCase.Verb.UPDATE) || has(merge, MergeCase.Verb.INSERT))) {
            throw new CoppiceException(
                    ErrorCode.NOT_IMPLEMENTED,
                    table.definition().qualifiedName()
                            + " has MATERIALIZED columns, so only a plain INSERT or UPDATE can write its rows");
        }
        new Merges(merge, table, context).apply();
    }

    /// The same statement as a merge, if it is of the standard's dialect and has a subquery, which
    /// may read the row. Else null.
    public static Statement.@Nullable Merge ofPlain(Statement plain, StatementContext context) {
        Statement.Merge merge =
                switch (plain) {
                    case Statement.Update update ->
                            new Statement.Merge(
                                    MergeCase.Verb.UPDATE,
                                    List.of(),
                                    update.table(),
                                    update.alias(),
                                    null,
                                    update.where(),
                                    List.of(
                                            MergeCase.always(
                                                    MergeCase.Verb.UPDATE, update.assignments())),
                                    List.of());
                    case Statement.Delete delete ->
                            new Statement.Merge(
                                    MergeCase.Verb.DELETE,
                                    List.of(),
                                    delete.table(),
                                    delete.alias(),
                                    null,
                                    delete.where(),
                                    List.of(MergeCase.always(MergeCase.Verb.DELETE, List.of())),
                                    List.of());
                    default -> null;
                };
        return merge != null
                        && context.settings().dialect().isStandard()
                        && Stream.concat(
                                        Stream.ofNullable(merge.condition()),
                                        merge.cases().getFirst().values().stream())
                                .anyMatch(Merges::hasSubquery)
                        && (merge.verb() == MergeCase.Verb.DELETE
                                || context.throughView(merge.table()).schema().reducer() == null)
                ? merge
                : null;
    }

    private static boolean hasSubquery(ExpressionSyntax syntax) {
        return syntax instanceof ExpressionSyntax.Subquery
                || syntax instanceof ExpressionSyntax.Exists
                || syntax.children().stream().anyMatch(Merges::hasSubquery);
    }

    private static boolean has(Statement.Merge merge, MergeCase.Verb action) {
        return merge.cases().stream().anyMatch(each -> each.action() == action);
    }

    private void apply() {
        Table held = requireNonNull(context.environment().hold(Optimiser.shared(changes.plan())));
        Plan rows = Plans.scanOf(held, changes.plan().output());
        Matches old = oldRows(rows);
        if (has(merge, MergeCase.Verb.DELETE)) {
            InsertTokens.forgetRetries(context.transaction(), table, old.parts());
        }
        // All old keys are free before any new one is checked.
        old.mark(context.transaction());
        if (has(merge, MergeCase.Verb.UPDATE)) {
            boolean changesKey =
                    merge.cases().stream()
                            .anyMatch(each ->
                                    each.action() == MergeCase.Verb.UPDATE
                                            && !Collections.disjoint(
                                                    Assignments.columns(
                                                            table.definition(), each.columns()),
                                                    table.schema().uniqueKey()));
            append(
                    rows,
                    MergeCase.Verb.UPDATE,
                    new Destination(
                            context.writes().work(),
                            table.definition(),
                            true,
                            changesKey ? new Conflicts.Refuse() : null,
                            null));
        }
        if (has(merge, MergeCase.Verb.INSERT)) {
            append(
                    rows,
                    MergeCase.Verb.INSERT,
                    Inserts.destination(table.definition(), new Conflicts.Refuse(), context, 0));
        }
        context.commit();
        context.results().countWritten(held.estimatedRows());
        if (!merge.returning().isEmpty()) {
            Query returned = returned(rows);
            context.results()
                    .answer(
                            returned.fields(),
                            out -> new Executor(context.query()).stream(returned.plan(), out));
        }
    }

    private Query returned(Plan rows) {
        List<Column> all = changes.plan().output();
        return new Query(
                Plan.Project.keeping(
                        rows, all.subList(all.size() - changes.names().size(), all.size())),
                changes.names());
    }

    private Matches oldRows(Plan rows) {
        Matches matches = new Matches(table);
        Map<String, Part> parts = new HashMap<>();
        table.parts().forEach(part -> parts.put(part.entry().name(), part));
        new Executor(context.query())
                .stream(
                        Plan.Project.keeping(
                                having(rows, "notEquals", MergeCase.Verb.INSERT),
                                rows.output().subList(PART, VERB)),
                        batch -> {
                            Batch flat = batch.flat(Scratch.HEAP);
                            BytesVector names = (BytesVector) flat.column(PART);
                            long[] numbers = flat.column(NUMBER).longs(Scratch.HEAP);
                            int[] offsets = names.offsets();
                            Part part = null;
                            for (int row = 0; row < flat.rows(); row++) {
                                if (part == null
                                        || !Arrays.equals(
                                                names.bytes(),
                                                offsets[row - 1],
                                                offsets[row],
                                                names.bytes(),
                                                offsets[row],
                                                offsets[row + 1])) {
                                    part = requireNonNull(parts.get(names.string(row)));
                                }
                                if (!matches.add(part, (int) numbers[row])) {
                                    throw new CoppiceException(
                                            ErrorCode.VIOLATED_CONSTRAINT,
                                            "MERGE cannot change a row a second time. Let at most one row of the source match each row of "
                                                    + table.definition().qualifiedName());
                                }
                            }
                        });
        return matches;
    }

    private Plan having(Plan rows, String test, MergeCase.Verb verb) {
        return new Plan.Filter(
                rows,
                List.of(
                        FunctionRegistry.builtIn()
                                .call(
                                        test,
                                        List.of(
                                                rows.output().get(VERB),
                                                Literal.of(DataType.INT32, verb.code())),
                                        context.functionContext())));
    }

    private void append(Plan rows, MergeCase.Verb verb, Destination destination) {
        try (destination) {
            long _ =
                    Inserts.into(destination, table.definition(), List.of(), context)
                            .fromQuery(
                                    Plan.Project.keeping(
                                            having(rows, "equals", verb),
                                            rows.output()
                                                    .subList(
                                                            NEW_ROW,
                                                            NEW_ROW
                                                                    + table.schema()
                                                                            .columns()
                                                                            .size())));
        }
    }

    private final class Target implements ChangedTable {
        private final ColumnRules rules = ColumnRules.of(table.definition());

        @Override
        public Table rows() {
            return StoredSource.withPlaces(table);
        }

        @Override
        public List<TextSearch> textSearches() {
            return TextIndexes.searches(table.definition());
        }

        @Override
        public List<Column> columns() {
            return table.schema().columns();
        }

        @Override
        public List<Column> named(List<String> names) {
            return Assignments.columns(table.definition(), names);
        }

        @Override
        public Expression defaultOf(Column column) {
            return Assignments.defaultOf(column, table.definition(), context);
        }

        @Override
        public Expression stored(Column column, Expression value) {
            // A constant NULL is refused only when a row gets it.
            boolean later =
                    value instanceof Literal constant
                            && constant.isNull()
                            && rules.refusesNull(column);
            return later
                    ? Literal.nullOf(column.type())
                    : Casts.assign(value, rules.declared(column), context.functionContext());
        }
    }
}
