package io.coppice.cli.capture;

import io.coppice.capture.change.LogRows;
import io.coppice.capture.pipe.PipeReader;
import io.coppice.capture.state.CaptureSettings;
import io.coppice.cli.backend.StatementTarget;
import io.coppice.cli.option.Options;
import io.coppice.cli.option.UsageException;
import io.coppice.cli.terminal.Amounts;
import io.coppice.cli.terminal.Console;
import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.expression.Column;
import io.coppice.core.text.Escapes;
import io.coppice.core.text.TextBuffer;
import io.coppice.core.time.ZoneOffsets;
import io.coppice.core.value.ValueWriter;
import io.coppice.core.vector.Batch;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.Vector;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/// Inserts wal2json's output into a log, or into a table that has some of the log's columns.
final class PipeLoad {
    private final String database;
    private final Optional<String> table;
    private final String actorPrefix;
    private final ZoneId zone;
    private final Console console;

    PipeLoad(Options options, Console console) {
        database = options.take("--database").orElse("default");
        table = options.take("--table");
        actorPrefix =
                options.take("--" + CaptureSettings.ACTOR_PREFIX)
                        .orElse(CaptureSettings.DEFAULT_ACTOR_PREFIX);
        String zoneName = options.take("--timezone").orElse("UTC");
        try {
            zone = ZoneId.of(zoneName);
        } catch (java.time.DateTimeException unknown) {
            throw new UsageException(
                    "--timezone takes a name such as Europe/Rome, not '" + zoneName + "'.");
        }
        this.console = console;
    }

    void run(StatementTarget destination) {
        String target =
                StatementTarget.identifier(database)
                        + "."
                        + StatementTarget.identifier(table.orElse(LogRows.TABLE));
        if (table.isEmpty()) {
            destination.ask(
                    "CREATE DATABASE IF NOT EXISTS " + StatementTarget.identifier(database));
            destination.ask("CREATE TABLE IF NOT EXISTS " + target + " " + LogRows.DECLARATION);
        }
        List<String> present =
                destination.ask("DESCRIBE TABLE " + target).stream().map(List::getFirst).toList();
        List<Column> columns =
                LogRows.COLUMNS.stream().filter(column -> present.contains(column.name())).toList();
        if (columns.isEmpty()) {
            throw new CoppiceException(
                    ErrorCode.NO_SUCH_COLUMN_IN_TABLE,
                    "The table "
                            + target
                            + " has none of the log's columns: "
                            + names(LogRows.COLUMNS));
        }
        String insert = "INSERT INTO " + target + " (" + names(columns) + ") FORMAT TabSeparated";
        // A table that refuses rows does so now, before any are taken from the pipe.
        byte[] _ = destination.send(insert, new byte[0]);
        LogRows rows = new LogRows();
        long count =
                PipeReader.read(
                        console.input(),
                        zone,
                        actorPrefix,
                        changes -> {
                            TextBuffer text = new TextBuffer();
                            rows.write(changes, batch -> print(batch, columns, text));
                            byte[] _ = destination.send(insert, text.toByteArray());
                        });
        console.error().println(Amounts.rows(count) + " written.");
    }

    private static String names(List<Column> columns) {
        return columns.stream().map(Column::name).collect(Collectors.joining(", "));
    }

    /// Times get an offset, since the table's columns may have any zone.
    private static void print(Batch batch, List<Column> columns, TextBuffer out) {
        List<ValueWriter> writers =
                columns.stream()
                        .map(column -> ValueWriter.of(column.type(), ZoneOffsets.UTC.zone()))
                        .toList();
        for (int row = 0; row < batch.rows(); row++) {
            for (int i = 0; i < columns.size(); i++) {
                Vector values = batch.column(columns.get(i).id());
                if (values.isNull(row)) {
                    out.append("\\N");
                } else if (values instanceof BytesVector strings) {
                    Escapes.escape(
                            strings.bytes(),
                            strings.offsets()[row],
                            strings.offsets()[row + 1],
                            out);
                } else {
                    writers.get(i).write(values, row, out);
                    out.append(columns.get(i).type().isDateTime() ? "Z" : "");
                }
                out.append(i == columns.size() - 1 ? '\n' : '\t');
            }
        }
    }
}
