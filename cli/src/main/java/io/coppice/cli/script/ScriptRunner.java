package io.coppice.cli.script;

import static java.util.Objects.requireNonNull;

import io.coppice.cli.backend.Backend;
import io.coppice.cli.terminal.Amounts;
import io.coppice.cli.terminal.Console;
import io.coppice.cli.terminal.ProgressBar;
import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.text.TextBuffer;
import io.coppice.engine.querylog.Outcome;
import io.coppice.formats.input.InputFormat;
import io.coppice.formats.output.OutputFormat;
import io.coppice.sql.parse.ClientScript;
import io.coppice.sql.parse.QueryParameters;
import io.coppice.sql.syntax.Statement;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.InvalidPathException;
import java.nio.file.NoSuchFileException;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/// Runs scripts on a backend, with the standard streams and the client's files.
public final class ScriptRunner {
    /// What the command line says of how to show results.
    ///
    /// @param summaries whether a line follows each statement
    /// @param parameters the values of `{name:Type}`
    public record Manner(
            OutputFormat format,
            boolean summaries,
            boolean progress,
            boolean echo,
            Map<String, String> parameters) {}

    private final Backend backend;
    private final Console console;
    private final Manner manner;
    private boolean inBlock;

    public ScriptRunner(Backend backend, Console console, Manner manner) {
        this.backend = backend;
        this.console = console;
        this.manner = manner;
    }

    public static ClientScript script(byte[] text, Map<String, String> parameters) {
        return new ClientScript(
                parameters.isEmpty()
                        ? text
                        : QueryParameters.fill(new TextBuffer().append(text), parameters)
                                .toByteArray(),
                InputFormat::ofFile);
    }

    /// Runs the statements in turn, and stops at the first error.
    public void run(byte[] text) {
        for (ClientScript script = script(text, manner.parameters); script.hasNext(); ) {
            if (backend.dialect().isStandard() && !manner.parameters.isEmpty()) {
                throw new CoppiceException(
                        ErrorCode.NOT_IMPLEMENTED,
                        "Parameters such as {name:Type} belong to ClickHouse's dialect");
            }
            ClientScript.Step step = script.in(backend.dialect()).next();
            if (manner.echo) {
                console.print(step.entry().sql() + "\n");
            }
            Statement statement = step.entry().command().statement();
            inBlock &=
                    !(statement instanceof Statement.Commit
                            || statement instanceof Statement.Rollback);
            Outcome outcome = run(step);
            inBlock |= statement instanceof Statement.Begin;
            backend.takeNotices().forEach(console.error()::println);
            if (manner.summaries) {
                console.error().println(Amounts.summary(outcome));
            }
        }
    }

    /// Whether a transaction block has begun and not ended.
    boolean inBlock() {
        return inBlock;
    }

    public Outcome run(ClientScript.Step step) {
        try (ProgressBar bar = new ProgressBar(console.error());
                InputStream infile =
                        step.input() != null
                                        && step.entry().command().statement()
                                                instanceof Statement.InsertData insert
                                ? InFile.open(step.input(), insert.format())
                                : null;
                OutFile outfile = step.output() == null ? null : new OutFile(step.output())) {
            if (manner.progress) {
                bar.follow(backend::progress);
            }
            InputStream data = infile != null ? infile : pipedData(step);
            if (outfile == null) {
                return backend.run(
                        step,
                        data,
                        step.vertical() ? OutputFormat.named("Vertical") : manner.format,
                        screen(bar));
            }
            Outcome outcome = backend.run(step, data, outfile.format(), outfile.stream());
            outfile.finish();
            return outcome;
        } catch (IOException | InvalidPathException failure) {
            String path =
                    requireNonNull(step.input() != null ? step.input() : step.output()).path();
            throw failure instanceof NoSuchFileException
                    ? new CoppiceException(
                            ErrorCode.FILE_DOESNT_EXIST,
                            (step.input() != null ? "The file " : "The folder of ")
                                    + path
                                    + " does not exist",
                            failure)
                    : new CoppiceException(
                            ErrorCode.CANNOT_OPEN_FILE,
                            "Cannot use " + path + ": " + failure,
                            failure);
        }
    }

    private @Nullable InputStream pipedData(ClientScript.Step step) {
        if (step.entry().hasData()
                || !(step.entry().command().statement() instanceof Statement.InsertData)) {
            return null;
        }
        if (console.inputIsTerminal()) {
            throw new CoppiceException(
                    ErrorCode.BAD_ARGUMENTS,
                    "The INSERT has no data. Put it after the statement, pipe it in, or use FROM INFILE");
        }
        return console.input();
    }

    private OutputStream screen(ProgressBar bar) {
        return new FilterOutputStream(console.output()) {
            @Override
            public void write(byte[] bytes, int offset, int length) throws IOException {
                if (console.outputIsTerminal()) {
                    bar.close();
                }
                out.write(bytes, offset, length);
            }
        };
    }
}
