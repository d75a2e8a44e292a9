package io.coppice.engine.statement;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.error.Suggestions;
import io.coppice.core.expression.Column;
import io.coppice.engine.catalog.Declarations;
import io.coppice.engine.catalog.Defaults;
import io.coppice.engine.insert.Insertion;
import io.coppice.sql.bind.Names;
import io.coppice.sql.bind.TypeResolver;
import io.coppice.sql.parse.Parser;
import io.coppice.sql.syntax.Statement;
import io.coppice.storage.schema.TableDefinition;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/// INSERT, of data or of a query's rows.
final class Inserts {
    private Inserts() {}

    static void insertData(Statement.InsertData insert, StatementContext context) {
        TableDefinition table = context.catalog().table(insert.table()).definition();
        long rows =
                into(table, insert.columns(), context)
                        .fromData(
                                context.client().data(),
                                insert.format(),
                                context.settings().formats(),
                                sql -> context.binder().constant(Parser.expression(sql)));
        context.commit();
        context.countWritten(rows);
    }

    static void insertSelect(Statement.InsertSelect insert, StatementContext context) {
        TableDefinition table = context.catalog().table(insert.table()).definition();
        long rows =
                into(table, insert.columns(), context)
                        .fromQuery(context.binder().plan(insert.query()).plan());
        context.commit();
        context.countWritten(rows);
    }

    /// @param names the columns that the rows give; none for all
    static Insertion into(TableDefinition table, List<String> names, StatementContext context) {
        var syntax = Declarations.syntax(table);
        List<Column> columns = table.schema().columns();
        return new Insertion(
                        context.query(),
                        context.transaction(),
                        table,
                        names.isEmpty() ? columns : listed(table, names),
                        Defaults.bind(syntax.columns(), columns, context))
                .enforcingNotNull(
                        TypeResolver.Dialect.of(syntax) == TypeResolver.Dialect.STANDARD_TABLE);
    }

    private static List<Column> listed(TableDefinition table, List<String> names) {
        List<Column> columns = table.schema().columns();
        List<String> known = columns.stream().map(Column::name).toList();
        Set<Column> listed = new LinkedHashSet<>();
        for (String name : names) {
            String match =
                    Names.match(name, known)
                            .orElseThrow(() ->
                                    new CoppiceException(
                                            ErrorCode.NO_SUCH_COLUMN_IN_TABLE,
                                            "The table "
                                                    + table.qualifiedName()
                                                    + " has no column "
                                                    + name
                                                    + "."
                                                    + Suggestions.hint(name, known)));
            if (!listed.add(columns.get(known.indexOf(match)))) {
                throw new CoppiceException(
                        ErrorCode.DUPLICATE_COLUMN, "The column " + name + " is listed twice");
            }
        }
        return List.copyOf(listed);
    }
}
