package io.coppice.engine.inspect;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coppice.core.expression.Column;
import io.coppice.core.type.DataType;
import io.coppice.core.type.Field;
import io.coppice.engine.advise.Advice;
import io.coppice.engine.dml.Assignments;
import io.coppice.engine.dml.Merges;
import io.coppice.engine.dml.ReturnedRows;
import io.coppice.engine.source.StoredSource;
import io.coppice.engine.statement.Handlers;
import io.coppice.engine.statement.Permissions;
import io.coppice.engine.statement.StatementContext;
import io.coppice.sql.bind.Binder;
import io.coppice.sql.parse.Parser;
import io.coppice.sql.syntax.ColumnAssignment;
import io.coppice.sql.syntax.ExpressionSyntax;
import io.coppice.sql.syntax.QuerySyntax;
import io.coppice.sql.syntax.Statement;
import io.coppice.sql.syntax.TableName;
import io.coppice.storage.schema.TableDefinition;
import io.coppice.storage.table.TableVersion;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/// Finds the columns of a statement's result and the types of its parameters, and changes nothing.
public final class Descriptions {
    private Descriptions() {}

    public static void describe(Statement statement, Handlers handlers, StatementContext context) {
        context.onlyDescribe();
        Permissions.check(statement, context);
        switch (Objects.<Statement>requireNonNullElse(
                Merges.ofPlain(statement, context), statement)) {
            case Statement.Merge merge -> answer(Merges.describe(merge, context), context);
            case Statement.Select select ->
                    context.results()
                            .answer(context.binder().bind(select.query()).fields(), _ -> {});
            case Statement.AdviseTable _ -> context.results().answer(Advice.FIELDS, _ -> {});
            case Statement.Explain explain -> {
                context.binder().bind(explain.query());
                context.results().answerText(List.of("explain"), List.of());
            }
            case Statement.InsertData insert when insert.through() != null -> {}
            case Statement.InsertData insert -> {
                List<Field> columns = insertedColumns(insert.table(), insert.columns(), context);
                Parser.rows(values(context)).forEach(row -> row(row, columns, context));
                onConflict(insert.onConflict(), insert.table(), insert.alias(), context);
            }
            case Statement.InsertSelect insert -> insert(insert, context);
            case Statement.Update update ->
                    change(
                            update.table(),
                            update.alias(),
                            false,
                            update.assignments(),
                            update.where(),
                            context);
            case Statement.Delete delete ->
                    change(
                            delete.table(),
                            delete.alias(),
                            false,
                            List.of(),
                            delete.where(),
                            context);
            // These only look at the catalog, or ask whether they are being described.
            case Statement.ShowDatabases _,
                    Statement.ShowTables _,
                    Statement.ShowGrants _,
                    Statement.ShowUsers _,
                    Statement.ShowProcesses _,
                    Statement.ShowCreateTable _,
                    Statement.ShowCreateDatabase _,
                    Statement.ExistsTable _,
                    Statement.ExistsDatabase _,
                    Statement.Describe _,
                    Statement.CheckTable _,
                    Statement.CheckBackup _,
                    Statement.CheckCapture _ ->
                    handlers.run(statement, context);
            default -> {}
        }
    }

    private static void answer(List<Field> returned, StatementContext context) {
        if (!returned.isEmpty()) {
            context.results().answer(returned, _ -> {});
        }
    }

    private static void insert(Statement.InsertSelect insert, StatementContext context) {
        List<DataType> columns =
                insertedColumns(insert.table(), insert.columns(), context).stream()
                        .map(Field::type)
                        .toList();
        if (insert.values() != null) {
            context.binder().values(insert, columns).describe();
        } else {
            if (insert.query() instanceof QuerySyntax.Select select
                    && select.items().size() == columns.size()) {
                for (int i = 0; i < columns.size(); i++) {
                    if (select.items().get(i) instanceof ExpressionSyntax.Parameter parameter) {
                        context.environment().parameter(parameter.number(), columns.get(i));
                    }
                }
            }
            context.binder().bind(insert.query());
        }
        onConflict(insert.onConflict(), insert.table(), insert.alias(), context);
        if (!insert.returning().isEmpty()) {
            answer(
                    new ReturnedRows(
                                    insert,
                                    context.throughView(insert.table()).definition(),
                                    context)
                            .returned(),
                    context);
        }
    }

    public static List<Field> insertedColumns(
            TableName name, List<ExpressionSyntax> names, StatementContext context) {
        Permissions.checkInsert(name, context);
        TableDefinition table = context.throughView(name).definition();
        return Assignments.inserted(table, Assignments.names(names, table, context)).stream()
                .map(column -> new Field(column.name(), column.type()))
                .toList();
    }

    private static String values(StatementContext context) {
        try {
            return new String(context.client().data().readAllBytes(), UTF_8);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    private static void row(
            List<ExpressionSyntax> values, List<Field> columns, StatementContext context) {
        for (int i = 0; i < Math.min(values.size(), columns.size()); i++) {
            // A name here is DEFAULT, or an error that the insert will report.
            if (!(values.get(i) instanceof ExpressionSyntax.Name)) {
                context.binder().assigned(values.get(i), List.of(), columns.get(i).type());
            }
        }
    }

    private static void onConflict(
            Statement.@Nullable OnConflict clause,
            TableName table,
            @Nullable String alias,
            StatementContext context) {
        if (clause != null) {
            change(table, alias, true, clause.assignments(), clause.where(), context);
        }
    }

    private static void change(
            TableName name,
            @Nullable String alias,
            boolean conflict,
            List<ColumnAssignment> assignments,
            @Nullable ExpressionSyntax where,
            StatementContext context) {
        TableVersion table = context.throughView(name);
        List<Column> columns = new StoredSource(table).storedColumns();
        List<Binder.Row> rows =
                new ArrayList<>(List.of(Assignments.row(table.definition(), alias, columns)));
        if (conflict) {
            rows.add(new Binder.Row(List.of(List.of("excluded")), columns, true));
        }
        Assignments.bind(assignments, table.definition(), rows, context);
        if (where != null) {
            context.binder().condition(where, rows);
        }
    }
}
