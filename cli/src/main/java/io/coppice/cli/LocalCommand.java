package io.coppice.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.engine.history.Outcome;
import io.coppice.engine.session.Request;
import io.coppice.engine.session.Session;
import io.coppice.formats.output.OutputFormat;
import io.coppice.sql.parse.Script;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;

/// `coppice local`: runs a script, and stops at its first error.
final class LocalCommand {
    private LocalCommand() {}

    static void run(Options options, Console console) {
        Optional<String> query = options.take("--query");
        Optional<Path> file = options.takePath("--queries-file");
        Optional<Path> directory = options.takePath("--path");
        Optional<String> database = options.take("--database");
        OutputFormat format =
                options.take("--format")
                        .map(OutputFormat::named)
                        .orElse(
                                console.outputIsTerminal()
                                        ? OutputFormat.PRETTY_COMPACT
                                        : OutputFormat.TAB_SEPARATED);
        boolean quiet = options.take("--quiet").isPresent();
        Map<String, String> settings = options.takeSettings();
        options.finish();
        if (query.isPresent() == file.isPresent()) {
            throw new UsageException("Give either --query or --queries-file.");
        }
        byte[] text =
                query.map(sql -> sql.getBytes(UTF_8)).orElseGet(() -> read(file.orElseThrow()));
        try (Workspace workspace = directory.map(Workspace::at).orElseGet(Workspace::temporary);
                Session session = workspace.newSession()) {
            database.ifPresent(session::use);
            session.set(settings);
            for (Script script = Script.of(text); script.hasNext(); ) {
                Script.Entry entry = script.next();
                String named = entry.command().format();
                InputStream data =
                        entry.hasData()
                                ? new ByteArrayInputStream(
                                        text,
                                        entry.dataStart(),
                                        entry.dataEnd() - entry.dataStart())
                                : null;
                Outcome outcome;
                try (ConsoleClient client =
                        new ConsoleClient(
                                console,
                                named == null ? format : OutputFormat.named(named),
                                data,
                                quiet)) {
                    outcome = session.execute(Request.of(entry), client);
                }
                if (!quiet) {
                    console.error().println(Figures.summary(outcome));
                }
            }
            if (session.inBlock()) {
                throw new CoppiceException(
                        ErrorCode.INVALID_TRANSACTION,
                        "The script ends inside a transaction block, which is rolled back. End it with COMMIT");
            }
        }
    }

    private static byte[] read(Path file) {
        try {
            return Files.readAllBytes(file);
        } catch (NoSuchFileException missing) {
            throw new CoppiceException(
                    ErrorCode.FILE_DOESNT_EXIST, "The file " + file + " does not exist", missing);
        } catch (IOException failure) {
            throw new CoppiceException(
                    ErrorCode.CANNOT_OPEN_FILE, "Cannot read " + file + ": " + failure, failure);
        }
    }
}
