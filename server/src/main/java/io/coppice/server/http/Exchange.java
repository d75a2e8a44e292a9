package io.coppice.server.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.core.text.TextBuffer;
import io.coppice.core.type.Field;
import io.coppice.engine.access.User;
import io.coppice.engine.file.Notices;
import io.coppice.engine.querylog.Outcome;
import io.coppice.engine.schedule.Canceller;
import io.coppice.engine.schedule.Progress;
import io.coppice.engine.schedule.QueryContext;
import io.coppice.engine.session.EngineSession;
import io.coppice.engine.session.Request;
import io.coppice.engine.spi.Client;
import io.coppice.engine.spi.Failures;
import io.coppice.formats.FormatSettings;
import io.coppice.formats.output.OutputFormat;
import io.coppice.formats.output.ResultWriter;
import io.coppice.sql.dialect.Dialect;
import io.coppice.sql.parse.QueryParameters;
import io.coppice.sql.parse.Script;
import io.coppice.sql.syntax.Limits;
import io.coppice.sql.syntax.Statement;
import io.netty.handler.codec.http.HttpHeaderNames;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.net.URLEncoder;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/// One request that carries a statement, from its text to its answer.
final class Exchange implements Client {
    /// Enough to hold the longest statement, and to see that its data begins.
    private static final int HEAD_BYTES = Limits.STATEMENT_BYTES + 1024;

    private static final int FIRST_READ_BYTES = 1024;
    private static final int INSERT_HEAD_BYTES = 4096;

    /// Encoded, so many still fit the 8 KiB that clients allow for headers.
    private static final int NOTICE_CHARACTERS = 700;

    private final Parameters parameters;
    private final boolean mayWrite;
    private final RequestBody body;
    private final Response response;
    private final Sessions sessions;
    private final Caller caller;

    /// Absent if the password has yet to be checked.
    private final @Nullable User known;

    private InputStream data = InputStream.nullInputStream();
    private String formatName;
    private final Notices notices = new Notices(NOTICE_CHARACTERS);
    private final Canceller canceller;

    Exchange(
            Parameters parameters,
            boolean mayWrite,
            RequestBody body,
            Response response,
            Sessions sessions,
            Caller caller,
            Canceller canceller) {
        this.canceller = canceller;
        this.caller = caller;
        this.known = caller.known(parameters.credentials());
        this.parameters = parameters;
        this.mayWrite = mayWrite;
        this.body = body;
        this.response = response;
        this.sessions = sessions;
        this.formatName = parameters.format();
        response.header("X-ClickHouse-Query-Id", parameters.queryId());
        response.shape(parameters.codings(), parameters.waitsForEnd());
    }

    void run() {
        answer(() -> {
            User user = user();
            String id = parameters.sessionId();
            if (id != null && parameters.sessionMustExist()) {
                sessions.checkExists(user, id);
            }
            return sessions.with(
                    user, id, parameters.sessionTimeout(), session -> start(session).get());
        });
    }

    /// Whether a request whose short body has all arrived looks like an INSERT of data, outside any
    /// session. A wrong guess only costs time.
    boolean isSmallInsert() {
        if (known == null
                || parameters.sessionId() != null
                || !parameters.codings().isRequestPlain()) {
            return false;
        }
        String query = parameters.query();
        return Script.startsInsertOfData(
                (query.isEmpty() ? body.firstPiece(INSERT_HEAD_BYTES) : query).getBytes(UTF_8));
    }

    /// Runs a small insert up to its wait for the disk. What it returns waits, and answers.
    Runnable startSmallInsert() {
        try {
            Supplier<Outcome> outcome =
                    sessions.with(user(), null, parameters.sessionTimeout(), this::start);
            return () -> answer(outcome);
        } catch (RuntimeException | Error failure) {
            return () -> refuse(failure);
        }
    }

    private User user() {
        return known != null ? known : caller.authenticate(parameters.credentials());
    }

    private void answer(Supplier<Outcome> outcome) {
        try (body) {
            response.header("X-ClickHouse-Summary", summary(outcome.get()));
            response.finish();
        } catch (RuntimeException | Error failure) {
            refuse(failure);
        }
    }

    void refuse(Throwable failure) {
        body.close();
        response.fail(Failures.coded(failure));
    }

    private Supplier<Outcome> start(EngineSession session) {
        Script.Entry entry;
        try {
            entry = readStatement(session);
        } catch (IOException | RuntimeException failure) {
            session.failBlock();
            throw Failures.coded(failure);
        }
        if (isConfined() && !(entry.command().statement() instanceof Statement.Select)) {
            throw new CoppiceException(
                    ErrorCode.READONLY,
                    "A dashboard runs only SELECT. Run other statements in the editor");
        }
        formatName = Objects.requireNonNullElse(entry.command().format(), formatName);
        return session.start(
                new Request(
                        entry.command(),
                        entry.sql(),
                        parameters.queryId(),
                        parameters.database(),
                        parameters.settings(),
                        mayWrite ? null : "GET is read-only: use POST"),
                this);
    }

    /// Parses the `query` parameter and the body as one text, and leaves the rest of it as the
    /// data.
    private Script.Entry readStatement(EngineSession session) throws IOException {
        Dialect dialect = session.settingsWith(parameters.settings()).dialect();
        TextBuffer head = new TextBuffer();
        InputStream text = parameters.codings().decoded(body);
        byte[] first = text.readNBytes(FIRST_READ_BYTES);
        if (first.length == 0 || parameters.query().isEmpty()) {
            head.append(parameters.query());
        } else {
            head.append(withoutEnding(parameters.query())).append('\n');
        }
        head.append(first);
        if (first.length == FIRST_READ_BYTES) {
            head.append(text.readNBytes(Math.max(0, HEAD_BYTES - head.size())));
        }
        boolean complete = head.size() < HEAD_BYTES;
        head =
                QueryParameters.fill(
                        head, session.parametersWith(parameters.values(), dialect), dialect);
        Script.Entry entry = Script.single(head.bytes(), head.size(), complete, dialect);
        InputStream start =
                new ByteArrayInputStream(
                        head.bytes(),
                        entry.dataStart(),
                        (complete ? entry.dataEnd() : head.size()) - entry.dataStart());
        data = complete ? start : new SequenceInputStream(start, text);
        return entry;
    }

    /// A `;` or a line break after the format's name would be taken for data.
    private static String withoutEnding(String query) {
        int end = query.length();
        while (end > 0 && "; \r\n".indexOf(query.charAt(end - 1)) >= 0) {
            end--;
        }
        return query.substring(0, end);
    }

    private String summary(Outcome outcome) {
        List<String> told = notices.take();
        Progress progress = outcome.progress();
        return "{\"read_rows\":\""
                + progress.rowsRead()
                + "\",\"read_bytes\":\""
                + progress.bytesRead()
                + "\",\"written_rows\":\""
                + outcome.writtenRows()
                + "\",\"total_rows_to_read\":\""
                + progress.rowsTotal()
                + "\",\"result_rows\":\""
                + outcome.resultRows()
                + "\",\"elapsed_ns\":\""
                + progress.elapsed().toNanos()
                + (told.isEmpty()
                        ? ""
                        : "\",\"notices\":\"" + URLEncoder.encode(String.join("\n", told), UTF_8))
                + "\"}";
    }

    @Override
    public void started(QueryContext started) {
        canceller.started(started);
    }

    @Override
    public boolean isConfined() {
        return parameters.confined();
    }

    @Override
    public void notice(String text) {
        notices.add(text);
    }

    @Override
    public InputStream data() {
        return data;
    }

    @Override
    public ResultWriter result(List<Field> fields, FormatSettings settings) {
        OutputFormat format = OutputFormat.named(formatName);
        response.header(HttpHeaderNames.CONTENT_TYPE, format.contentType());
        response.header("X-ClickHouse-Format", format.title());
        response.header("X-ClickHouse-Timezone", settings.zone().getId());
        return format.open(fields, response, settings.atRevision(parameters.revision()));
    }
}
