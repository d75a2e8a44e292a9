package io.coppice.server.tcp;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coppice.core.text.Escapes;
import io.coppice.core.text.TextBuffer;
import io.coppice.core.type.Field;
import io.coppice.engine.session.EngineSession;
import io.coppice.engine.statement.Structures;
import io.coppice.engine.system.ColumnDescription;
import io.coppice.formats.block.BlockLayout;
import io.coppice.sql.syntax.Command;
import io.coppice.sql.syntax.Quoting;
import io.coppice.sql.syntax.Statement;
import java.util.List;

/// What a client is told before it sends the blocks of an INSERT.
///
/// @param defaults the table's columns with their defaults, in ClickHouse's text. A client that
///   parses rows itself computes the values that they leave out. Empty if no column has a default.
record InsertTarget(List<Field> fields, String defaults) {
    static InsertTarget of(Statement.InsertData insert, EngineSession session, BlockLayout layout) {
        Statement.InputQuery through = insert.through();
        if (through != null) {
            return new InsertTarget(Structures.of(through.structure()), "");
        }
        List<Field> fields = session.insertedColumns(insert.table(), insert.columns());
        List<ColumnDescription> columns = session.describeInserted(insert.table());
        if (columns.stream().allMatch(column -> column.defaultExpression().isEmpty())) {
            return new InsertTarget(fields, "");
        }
        TextBuffer text =
                new TextBuffer()
                        .append("columns format version: 1\n" + columns.size() + " columns:\n");
        for (ColumnDescription column : columns) {
            text.append(Quoting.backticked(column.field().name())).append(' ');
            escape(layout.written(column.field().type()).toString(), text);
            if (!column.defaultExpression().isEmpty()) {
                text.append('\t').append(column.defaultKind()).append('\t');
                escape(column.defaultExpression(), text);
            }
            text.append('\n');
        }
        return new InsertTarget(fields, text.toString());
    }

    private static void escape(String value, TextBuffer out) {
        byte[] bytes = value.getBytes(UTF_8);
        Escapes.escape(bytes, 0, bytes.length, out);
    }

    /// The statement with these columns named, so that a table that is altered meanwhile cannot
    /// take the values for others.
    Command pinned(Command command, Statement.InsertData insert) {
        return insert.through() != null
                ? command
                : new Command(
                        new Statement.InsertData(
                                insert.table(),
                                insert.alias(),
                                insert.table().columns(fields.stream().map(Field::name).toList()),
                                insert.format(),
                                insert.onConflict()),
                        command.settings(),
                        command.format());
    }
}
