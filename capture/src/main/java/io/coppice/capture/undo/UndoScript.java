package io.coppice.capture.undo;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.coppice.capture.source.SourceConnection;
import io.coppice.capture.source.SourceTable;
import io.coppice.capture.state.ColumnLayout;
import io.coppice.capture.state.FollowedTable;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/// The text of an undo. It puts the rows to remove and to restore into temporary tables, and ends
/// with `undo.sql`, which is the same for all and does the work. So no name or value of the user's
/// is ever inside a dollar quote.
final class UndoScript {
    private static final int ROWS_OF_INSERT = 1000;
    private static final long MONEY = 790;

    /// Values are written as a capture's own session prints them.
    private static final String SETTINGS =
            """
            BEGIN ISOLATION LEVEL READ COMMITTED;
            SET LOCAL client_encoding = 'UTF8';
            SET LOCAL standard_conforming_strings = on;
            SET LOCAL TimeZone = 'UTC';
            SET LOCAL DateStyle = 'ISO, YMD';
            SET LOCAL IntervalStyle = 'postgres';
            SET LOCAL extra_float_digits = 3;
            SET LOCAL array_nulls = on;
            SET LOCAL xmloption = content;
            SET LOCAL row_security = off;
            SET LOCAL jit = off;
            SET CONSTRAINTS ALL IMMEDIATE;
            """;

    private final List<String> lines = new ArrayList<>();

    private UndoScript() {}

    /// @param title says what is undone, on one line
    static List<String> lines(String title, List<Reversal> all) {
        UndoScript script = new UndoScript();
        List<Reversal> reversals = all.stream().filter(one -> !one.steps().isEmpty()).toList();
        script.lines.add("-- " + title);
        if (reversals.isEmpty()) {
            script.lines.add("-- No row differs, so there is nothing to undo.");
        } else {
            script.write(reversals);
        }
        return script.lines;
    }

    private void write(List<Reversal> reversals) {
        lines.add(
                "-- It changes only these tables, and nothing at all if one of the rows has changed again:");
        for (Reversal one : reversals) {
            lines.add(
                    "--   "
                            + Literals.of(one.table().source().name().toString())
                            + ": "
                            + one.count(false, true)
                            + " to insert, "
                            + one.count(true, true)
                            + " to update, "
                            + one.count(false, false)
                            + " to delete");
        }
        SETTINGS.lines().forEach(lines::add);
        // A column is described as money only if the source prints dollars, as this locale does.
        boolean dollars =
                reversals.stream()
                        .flatMap(one -> one.table().source().columns().stream())
                        .map(SourceTable.Attribute::base)
                        .anyMatch(type -> type == MONEY);
        lines.add("SET LOCAL lc_monetary TO " + (dollars ? "'C';" : "DEFAULT;"));
        lines.add(
                "CREATE TEMP TABLE coppice_undo (n int, tables int, relation regclass, columns name[], key name[], lines int8) ON COMMIT DROP;");
        for (int i = 0; i < reversals.size(); i++) {
            write(reversals.get(i), i + 1, reversals.size());
        }
        lines.add("");
        try (InputStream text = requireNonNull(UndoScript.class.getResourceAsStream("undo.sql"))) {
            new String(text.readAllBytes(), UTF_8).lines().forEach(lines::add);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
        lines.add("COMMIT;");
    }

    private void write(Reversal reversal, int number, int tables) {
        FollowedTable table = reversal.table();
        String relation = table.source().name().quoted();
        String work = "coppice_undo_" + number;
        List<ColumnLayout.Held> columns = table.stored().layout().live();
        List<Reversal.Step> steps = reversal.steps();
        lines.add("");
        lines.add(
                "CREATE TEMP TABLE "
                        + work
                        + " ON COMMIT DROP AS SELECT text '' AS action, 0::int8 AS pair, 0::int8 AS copies"
                        + IntStream.range(0, columns.size())
                                .mapToObj(i ->
                                        ", "
                                                + SourceConnection.quote(columns.get(i).name())
                                                + " AS c"
                                                + (i + 1))
                                .collect(Collectors.joining())
                        + " FROM "
                        + relation
                        + " WITH NO DATA;");
        lines.add(
                "INSERT INTO pg_temp.coppice_undo VALUES ("
                        + String.join(
                                ", ",
                                String.valueOf(number),
                                String.valueOf(tables),
                                Literals.of(relation),
                                names(columns),
                                names(reversal.key()),
                                String.valueOf(steps.size()))
                        + ");");
        for (int i = 0; i < steps.size(); i++) {
            if (i % ROWS_OF_INSERT == 0) {
                lines.add("INSERT INTO pg_temp." + work + " VALUES");
            }
            Reversal.Step step = steps.get(i);
            lines.add(
                    (step.restores() ? "('restore', " : "('remove',  ")
                            + (step.pair() == Reversal.NONE ? "NULL" : step.pair())
                            + ", "
                            + (step.copies() == Reversal.NONE ? "NULL" : step.copies())
                            + step.values()
                            + (i + 1 == steps.size() || (i + 1) % ROWS_OF_INSERT == 0
                                    ? ");"
                                    : "),"));
        }
    }

    private static String names(List<ColumnLayout.Held> columns) {
        return columns.stream()
                .map(column -> Literals.of(column.name()))
                .collect(Collectors.joining(", ", "ARRAY[", "]::name[]"));
    }
}
