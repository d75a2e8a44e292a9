package io.coppice.cli.backend;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coppice.engine.querylog.Outcome;
import io.coppice.engine.schedule.Progress;
import io.coppice.formats.output.OutputFormat;
import io.coppice.sql.dialect.Dialect;
import io.coppice.sql.parse.ClientScript;
import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/// Where a client's statements run: in this process, or on a server. It keeps what USE, SET and
/// BEGIN do.
public interface Backend extends AutoCloseable {
    /// Runs one statement.
    ///
    /// @param data the rows of an INSERT, if they are not in the step
    /// @param format of the result, unless the statement names one
    Outcome run(
            ClientScript.Step step,
            @Nullable InputStream data,
            OutputFormat format,
            OutputStream result);

    /// The dialect in which the next statement is to be read.
    Dialect dialect();

    /// How far the running statement is. Any thread may ask.
    Optional<Progress> progress();

    /// What the last statement has told beside its result, as lines to print.
    default List<String> takeNotices() {
        return List.of();
    }

    /// Makes the running statement fail. Any thread may call this.
    void cancel();

    /// Runs one statement of the client's own, and gives its result as TabSeparated.
    default String ask(String sql) {
        ByteArrayOutputStream result = new ByteArrayOutputStream();
        Outcome _ =
                run(
                        new ClientScript(sql.getBytes(UTF_8), UnaryOperator.identity()).next(),
                        null,
                        OutputFormat.TAB_SEPARATED,
                        result);
        return result.toString(UTF_8);
    }

    @Override
    void close();
}
