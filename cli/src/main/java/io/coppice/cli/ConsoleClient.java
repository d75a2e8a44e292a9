package io.coppice.cli;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.type.Field;
import io.coppice.engine.schedule.QueryContext;
import io.coppice.engine.statement.Client;
import io.coppice.formats.FormatSettings;
import io.coppice.formats.output.OutputFormat;
import io.coppice.formats.output.ResultWriter;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// Connects one statement to the standard streams.
final class ConsoleClient implements Client, AutoCloseable {
    private final Console console;
    private final OutputFormat format;
    private final @Nullable InputStream inlineData;
    private final boolean showsProgress;
    private final ProgressBar bar;

    /// @param inlineData what follows the statement in its script; without it, an INSERT reads
    ///   standard input
    ConsoleClient(
            Console console, OutputFormat format, @Nullable InputStream inlineData, boolean quiet) {
        this.console = console;
        this.format = format;
        this.inlineData = inlineData;
        this.showsProgress = !quiet && console.errorIsTerminal();
        this.bar = new ProgressBar(console.error());
    }

    @Override
    public void started(QueryContext query) {
        if (showsProgress) {
            bar.follow(query);
        }
    }

    @Override
    public InputStream data() {
        if (inlineData == null && console.inputIsTerminal()) {
            throw new CoppiceException(
                    ErrorCode.BAD_ARGUMENTS,
                    "The INSERT has no data. Put it after the statement, or pipe it in");
        }
        return inlineData != null ? inlineData : console.input();
    }

    @Override
    public ResultWriter result(List<Field> fields, FormatSettings settings) {
        OutputStream stream =
                new OutputStream() {
                    @Override
                    public void write(int value) throws IOException {
                        write(new byte[] {(byte) value}, 0, 1);
                    }

                    @Override
                    public void write(byte[] bytes, int offset, int length) throws IOException {
                        if (console.outputIsTerminal()) {
                            bar.close();
                        }
                        console.output().write(bytes, offset, length);
                    }
                };
        return format.open(fields, stream, settings);
    }

    @Override
    public void close() {
        bar.close();
    }
}
