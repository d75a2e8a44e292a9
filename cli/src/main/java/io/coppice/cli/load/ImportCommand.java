package io.coppice.cli.load;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coppice.cli.backend.Backend;
import io.coppice.cli.backend.LocalBackend;
import io.coppice.cli.backend.Workspace;
import io.coppice.cli.option.Options;
import io.coppice.cli.option.UsageException;
import io.coppice.cli.script.ScriptRunner;
import io.coppice.cli.terminal.Amounts;
import io.coppice.cli.terminal.Console;
import io.coppice.core.type.Field;
import io.coppice.engine.load.FileImport;
import io.coppice.engine.querylog.Outcome;
import io.coppice.engine.session.EngineSession;
import io.coppice.engine.settings.Settings;
import io.coppice.formats.input.InputFormat;
import io.coppice.formats.output.OutputFormat;
import io.coppice.io.Glob;
import io.coppice.sql.syntax.Quoting;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/// `coppice import`: makes or fills a table from files, with one statement, so that all rows arrive
/// or none.
public final class ImportCommand {
    private static final String MOST_REJECTS = "999999999";
    private final EngineSession session;
    private final Console console;
    private final boolean quiet;

    private ImportCommand(EngineSession session, Console console, boolean quiet) {
        this.session = session;
        this.console = console;
        this.quiet = quiet;
    }

    public static void run(List<String> arguments, Console console) {
        List<String> files = new ArrayList<>();
        Options options = Options.parse(arguments, files::add);
        Optional<Path> directory = options.takePath("--path");
        Optional<String> named = options.take("--table");
        Optional<String> database = options.take("--database");
        String format = options.take("--format").orElse("auto");
        Optional<String> eventTime = options.take("--event-time");
        Optional<Path> rejects = options.takePath("--rejects");
        boolean quiet = options.take("--quiet").isPresent();
        Map<String, String> given = options.takeSettings();
        options.finish();
        if (files.isEmpty() || directory.isEmpty()) {
            throw new UsageException("Give the files, and the data directory with --path.");
        }
        if (rejects.filter(Files::exists).isPresent()) {
            throw new UsageException(
                    "The file " + rejects.get() + " exists. Give --rejects a new one.");
        }
        Map<String, String> settings = new HashMap<>(FileImport.SETTINGS);
        rejects.ifPresent(file ->
                settings.putAll(
                        Map.of(
                                "input_format_record_errors_file_path",
                                file.toString(),
                                "input_format_allow_errors_num",
                                MOST_REJECTS)));
        settings.putAll(given);
        String table = named.orElseGet(() -> tableName(files.getFirst()));
        try (Workspace workspace = Workspace.at(directory.get());
                EngineSession session = workspace.newSession()) {
            database.ifPresent(session::use);
            session.set(settings);
            ImportCommand command = new ImportCommand(session, console, quiet);
            FileImport load = new FileImport(session, files, format, table, _ -> {});
            List<Field> existing = load.existingColumns();
            if (!existing.isEmpty() && eventTime.isPresent()) {
                throw new UsageException(
                        "The table " + table + " exists, and --event-time is for a new one.");
            }
            if (existing.isEmpty()) {
                command.create(load, table, eventTime.orElse(null));
            } else {
                boolean mayDrop = Settings.DEFAULT.with(given).formats().skipUnknownFields();
                String sql = load.filling(existing, mayDrop, areParquet(files, format)).sql();
                command.report(Amounts.summary(command.execute(sql)));
            }
        }
        rejects.filter(Files::exists)
                .ifPresent(file ->
                        console.error()
                                .println("Some rows were rejected. They are in " + file + "."));
    }

    private static boolean areParquet(List<String> paths, String format) {
        return format.equalsIgnoreCase("auto")
                ? Glob.expand(paths, UnaryOperator.identity()).files().stream()
                        .allMatch(file -> "Parquet".equals(InputFormat.suggested(file.name())))
                : format.equalsIgnoreCase("Parquet");
    }

    private static String tableName(String path) {
        return FileImport.tableName(path)
                .orElseThrow(() ->
                        new UsageException(
                                "The path " + path + " suggests no table. Give one with --table."));
    }

    private void create(FileImport load, String table, @Nullable String eventTime) {
        List<Field> columns = load.fileColumns();
        FileImport.Load creation = load.creation(columns, columns, eventTime);
        String key = creation.eventTime();
        Outcome outcome = execute(creation.sql());
        report(
                "Created "
                        + Quoting.name(table)
                        + " ("
                        + columns.stream()
                                .map(column ->
                                        Quoting.name(column.name()) + " " + column.type().bare())
                                .collect(Collectors.joining(", "))
                        + ")"
                        + (key.isEmpty() ? "." : ", with the event-time key " + key + "."));
        if (FileImport.areUnnamed(columns)) {
            report(
                    "No header was found. If the first row is one, import again with --format CSVWithNames or TSVWithNames.");
        }
        report(Amounts.summary(outcome));
    }

    private Outcome execute(String sql) {
        Backend backend = new LocalBackend(session);
        Outcome outcome =
                new ScriptRunner(
                                backend,
                                console,
                                new ScriptRunner.Manner(
                                        OutputFormat.NULL,
                                        false,
                                        !quiet && console.errorIsTerminal(),
                                        false,
                                        Map.of()))
                        .run(ScriptRunner.script(sql.getBytes(UTF_8), Map.of()).next());
        backend.takeNotices().forEach(this::report);
        return outcome;
    }

    private void report(String line) {
        if (!quiet) {
            console.error().println(line.replaceAll("\\p{Cc}", " "));
        }
    }
}
