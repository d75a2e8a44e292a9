package io.coppice.server.console;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.engine.access.User;
import io.coppice.engine.load.FileImport;
import io.coppice.engine.schedule.QueryContext;
import io.coppice.engine.session.Engine;
import io.coppice.engine.session.EngineSession;
import io.coppice.engine.spi.PeerService;
import io.coppice.sql.syntax.Right;
import java.io.IOException;
import java.nio.file.Files;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/// Imports a file in steps: it is uploaded, inspected under any choices, and then imported.
record ImportRoutes(Engine engine, Uploads uploads) {
    private static final int MOST_BAD_ROWS = 10_000;
    private static final int BAD_ROWS_SHOWN = 100;
    private static final int LONGEST_BAD_ROW = 1 << 16;

    /// The body is the file.
    Object upload(PeerService.Call call, Map<String, String> parameters) throws IOException {
        User user = call.user();
        if (user.rights().grants().stream()
                .noneMatch(grant -> grant.right().includes(Right.WRITE))) {
            throw new CoppiceException(
                    ErrorCode.ACCESS_DENIED,
                    "The user " + user.name() + " may write to no table, and so import no file");
        }
        String name = parameters.getOrDefault("name", "");
        return Map.of(
                "upload",
                uploads.receive(user, name, call.request()),
                "table",
                FileImport.tableName(name).orElse("imported"));
    }

    /// Reads all of the file as the import would, and stores nothing. If that fails, the answer has
    /// the `problem` beside what was found before it.
    Object inspect(PeerService.Call call, Map<String, String> parameters) throws IOException {
        Upload upload = uploadOf(call, parameters);
        Map<String, Object> found = new HashMap<>();
        try (Upload.Use _ = upload.use();
                EngineSession session = engine.newSession(call.user(), upload.access())) {
            Files.deleteIfExists(upload.badRows());
            ImportAttempt attempt = new ImportAttempt(session, upload, call, parameters);
            try {
                attempt.configure(MOST_BAD_ROWS);
                session.set(
                        Map.of(
                                "log_queries",
                                "0",
                                "input_format_record_errors_file_path",
                                upload.badRows().toString()));
                FileImport.Load load = attempt.plan(found);
                found.put("rows", attempt.execute(load.query()).resultRows());
                found.put("preview", attempt.preview());
            } catch (CoppiceException problem) {
                found.put("problem", String.valueOf(problem.getMessage()));
            }
            found.put("notices", attempt.notices());
            found.put("badCount", 0);
            found.put("bad", List.of());
            if (Files.exists(upload.badRows())) {
                // A bad row need not be valid UTF-8, and Latin-1 takes any bytes.
                try (Stream<String> all = Files.lines(upload.badRows(), ISO_8859_1);
                        Stream<String> first = Files.lines(upload.badRows(), ISO_8859_1)) {
                    found.put("badCount", all.count());
                    found.put(
                            "bad",
                            first.limit(BAD_ROWS_SHOWN).map(ImportRoutes::shortened).toList());
                }
            }
        }
        return found;
    }

    /// A line of JSON, without its last member, the row, if that is very long.
    private static String shortened(String line) {
        String kept =
                line.length() > LONGEST_BAD_ROW
                        ? line.substring(0, line.lastIndexOf(",\"row\":\"")) + "}"
                        : line;
        return new String(kept.getBytes(ISO_8859_1), UTF_8);
    }

    /// `leave_out` is the number of bad rows that the user has agreed to lose, and `exists` says
    /// whether the user means to add to a table.
    Object run(PeerService.Call call, Map<String, String> parameters) throws IOException {
        Upload upload = uploadOf(call, parameters);
        try (Upload.Use _ = upload.use();
                EngineSession session = engine.newSession(call.user(), upload.access())) {
            // An earlier request may have imported it meanwhile.
            Upload _ = uploadOf(call, parameters);
            ImportAttempt attempt = new ImportAttempt(session, upload, call, parameters);
            String leftOut = parameters.getOrDefault("leave_out", "0");
            attempt.configure(leftOut.matches("[0-9]{1,9}") ? Integer.parseInt(leftOut) : 0);
            Map<String, Object> found = new HashMap<>();
            FileImport.Load load = attempt.plan(found);
            if (!String.valueOf(found.get("exists")).equals(parameters.get("exists"))) {
                throw new CoppiceException(
                        ErrorCode.BAD_ARGUMENTS,
                        "The table was created or dropped since the file was checked. Check it again");
            }
            long rows = attempt.execute(load.sql()).writtenRows();
            uploads.discard(parameters.getOrDefault("upload", ""));
            return Map.of("rows", rows, "notices", attempt.notices());
        }
    }

    /// Gives the rows read so far. With `cancel`, it also cancels the statement, whose own request
    /// then tells whether that came in time.
    Object progress(PeerService.Call call, Map<String, String> parameters) {
        QueryContext reader = uploadOf(call, parameters).reader();
        if (reader != null && parameters.containsKey("cancel")) {
            reader.cancel();
        }
        return reader == null ? 0 : reader.progress().rowsRead();
    }

    Object discard(PeerService.Call call, Map<String, String> parameters) {
        try (Upload.Use _ = uploadOf(call, parameters).use()) {
            uploads.discard(parameters.getOrDefault("upload", ""));
        }
        return true;
    }

    private Upload uploadOf(PeerService.Call call, Map<String, String> parameters) {
        return uploads.find(call.user(), parameters.getOrDefault("upload", ""));
    }
}
