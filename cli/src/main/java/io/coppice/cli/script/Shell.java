package io.coppice.cli.script;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.coppice.cli.backend.Backend;
import io.coppice.cli.backend.Login;
import io.coppice.cli.option.UsageException;
import io.coppice.cli.terminal.Colours;
import io.coppice.cli.terminal.Console;
import io.coppice.core.error.CoppiceException;
import io.coppice.core.function.system.Release;
import io.coppice.sql.parse.ClientScript;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jline.reader.EOFError;
import org.jline.reader.EndOfFileException;
import org.jline.reader.LineReader;
import org.jline.reader.LineReaderBuilder;
import org.jline.reader.ParsedLine;
import org.jline.reader.UserInterruptException;
import org.jline.reader.impl.DefaultParser;
import org.jline.reader.impl.history.DefaultHistory;
import org.jline.terminal.Terminal;
import org.jline.terminal.TerminalBuilder;

/// The interactive shell. A statement may take several lines, and runs at `;` or `\G`.
public final class Shell {
    private static final Pattern LEAVES = Pattern.compile("(?i)\\s*(exit|quit|\\\\q)\\s*;?\\s*");
    private static final Pattern HOLDS_SECRET =
            Pattern.compile("(?i)identified|password|://[^/\\s]*:[^/\\s]*@");

    private Shell() {}

    static void open(Backend backend, ScriptRunner runner, Console console) {
        try (Terminal terminal = TerminalBuilder.builder().system(true).dumb(true).build()) {
            console.error()
                    .println(
                            "Coppice "
                                    + Release.VERSION
                                    + ". End a statement with ; or \\G. Tab completes, Ctrl-C cancels, and Ctrl-D leaves.");
            run(terminal, historyFile(), backend, runner, console);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    static String askPassword(Login login) {
        try (Terminal terminal = TerminalBuilder.builder().system(true).dumb(true).build()) {
            return LineReaderBuilder.builder()
                    .terminal(terminal)
                    .option(LineReader.Option.DISABLE_EVENT_EXPANSION, true)
                    .build()
                    .readLine("Password for " + login + ": ", '\0');
        } catch (IOException | EndOfFileException | UserInterruptException none) {
            throw new UsageException("No password was typed.");
        }
    }

    /// A file in a folder that only its owner can read, or none if it cannot be made.
    private static Optional<Path> historyFile() {
        String home = System.getenv().getOrDefault("HOME", System.getProperty("user.home"));
        Path file =
                Path.of(
                        System.getenv().getOrDefault("XDG_STATE_HOME", home + "/.local/state"),
                        "coppice",
                        "history");
        try {
            Files.createDirectories(
                    requireNonNull(file.getParent()),
                    PosixFilePermissions.asFileAttribute(
                            PosixFilePermissions.fromString("rwx------")));
            return Optional.of(file);
        } catch (IOException | UnsupportedOperationException cannot) {
            return Optional.empty();
        }
    }

    public static void run(
            Terminal terminal,
            Optional<Path> history,
            Backend backend,
            ScriptRunner runner,
            Console console) {
        Completions completions = new Completions(backend);
        LineReaderBuilder builder =
                LineReaderBuilder.builder()
                        .terminal(terminal)
                        .parser(new Lines(backend))
                        .completer(completions)
                        .highlighter(new Colours())
                        .history(
                                new DefaultHistory() {
                                    @Override
                                    public void add(Instant time, String line) {
                                        if (!HOLDS_SECRET.matcher(line).find()) {
                                            super.add(time, line);
                                        }
                                    }
                                })
                        .option(LineReader.Option.DISABLE_EVENT_EXPANSION, true)
                        .option(LineReader.Option.CASE_INSENSITIVE, true)
                        .variable(LineReader.SECONDARY_PROMPT_PATTERN, "%P > ");
        history.ifPresent(file -> builder.variable(LineReader.HISTORY_FILE, file));
        LineReader reader = builder.build();
        // While a line is typed, the reader has the signal instead.
        terminal.handle(Terminal.Signal.INT, _ -> backend.cancel());
        while (true) {
            try {
                String typed = reader.readLine(runner.inBlock() ? "coppice*> " : "coppice> ");
                if (LEAVES.matcher(typed).matches()) {
                    return;
                }
                runner.run(typed.getBytes(UTF_8));
            } catch (UserInterruptException _) {
                // The line is dropped.
            } catch (EndOfFileException _) {
                return;
            } catch (CoppiceException failure) {
                console.error().println(failure.display());
            }
            completions.forget();
        }
    }

    /// Tells the reader when a statement is whole, and which word is being typed.
    private static final class Lines extends DefaultParser {
        private final Backend backend;

        Lines(Backend backend) {
            this.backend = backend;
            setEscapeChars((char[]) null);
            setQuoteChars(new char[0]);
        }

        @Override
        public ParsedLine parse(String line, int cursor, ParseContext context) {
            if (context == ParseContext.ACCEPT_LINE
                    && !ClientScript.isComplete(line, backend.dialect())
                    && !LEAVES.matcher(line).matches()) {
                throw new EOFError(-1, -1, "The statement goes on", ";");
            }
            return super.parse(line, cursor, context);
        }

        @Override
        public boolean isDelimiterChar(CharSequence line, int place) {
            return !Character.isLetterOrDigit(line.charAt(place)) && line.charAt(place) != '_';
        }
    }
}
