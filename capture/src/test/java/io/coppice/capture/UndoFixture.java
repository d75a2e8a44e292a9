package io.coppice.capture;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Collectors;

/// Gets undo scripts, and runs them on the source with psql.
abstract class UndoFixture extends CaptureFixture {
    /// Under these a session reads and prints values otherwise than the capture does.
    private static final String ODD_SETTINGS =
            "-c TimeZone=Asia/Kathmandu -c DateStyle=German -c IntervalStyle=sql_standard -c extra_float_digits=-5 -c array_nulls=off"
                    + " -c standard_conforming_strings=off -c bytea_output=escape -c xmloption=document -c client_encoding=LATIN1";

    /// Runs statements as one transaction, and gives its id.
    String commit(String statements) {
        source.run("BEGIN", statements);
        String xid = source.value("SELECT pg_current_xact_id()");
        source.run("COMMIT");
        return xid;
    }

    String script(String call) {
        return coppice.rows("SELECT hex(line) FROM " + call).stream()
                .map(line -> new String(HexFormat.of().parseHex(line), UTF_8) + "\n")
                .collect(Collectors.joining());
    }

    /// What psql prints, which is nothing if all went well.
    String psql(String script, String options) {
        try {
            Path file = Files.writeString(directory.resolve("undo.sql"), script);
            ProcessBuilder command = source.program("psql", "-X", "-q", "-f", file.toString());
            command.environment().put("PGOPTIONS", ODD_SETTINGS + " " + options);
            command.environment().put("PGCLIENTENCODING", "LATIN1");
            Process process = command.redirectErrorStream(true).start();
            return new String(process.getInputStream().readAllBytes(), UTF_8);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    String run(String call) {
        return psql(script(call), "");
    }

    /// For each table that holds rows, their count and checksum; and the keys and triggers.
    List<String> checksums() {
        return source.rows(
                """
                SELECT oid::regclass || query_to_xml(format('SELECT count(*), md5(string_agg(t::text, '','' ORDER BY t::text)) FROM ONLY %s t', oid::regclass), true, true, '')::text
                FROM pg_class WHERE relkind = 'r' AND oid > 16383 AND relpersistence = 'p'
                UNION ALL SELECT concat(conrelid::regclass, conname, pg_get_constraintdef(oid), obj_description(oid)) FROM pg_constraint WHERE contype = 'f' AND conparentid = 0
                UNION ALL SELECT concat(tgrelid::regclass, tgname, tgenabled) FROM pg_trigger WHERE NOT tgisinternal ORDER BY 1
                """);
    }
}
