package io.coppice.cli.backend;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coppice.core.error.CoppiceException;
import io.coppice.engine.querylog.Outcome;
import io.coppice.engine.schedule.Progress;
import io.coppice.engine.session.Request;
import io.coppice.engine.settings.KnownSettings;
import io.coppice.formats.output.OutputFormat;
import io.coppice.sql.dialect.Dialect;
import io.coppice.sql.parse.ClientScript;
import io.coppice.sql.syntax.Quoting;
import io.coppice.sql.syntax.Statement;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.SequenceInputStream;
import java.net.URLDecoder;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.locks.LockSupport;
import java.util.function.ToLongFunction;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/// A session on a server.
public final class RemoteBackend implements Backend {
    private static final Duration TIMEOUT = Duration.ofHours(1);
    private static final Duration KEPT_ALIVE_EVERY = Duration.ofMinutes(10);
    private static final String DIALECT = KnownSettings.DIALECT.name();
    private static final Pattern NOTICES = Pattern.compile("\"notices\":\"([^\"]*)\"");
    private static final Pattern FIGURE = Pattern.compile("\"(\\w+)\":\"(\\d+)\"");

    private final RemoteServer server;
    private final Map<String, String> parameters = new HashMap<>();
    private final @Nullable String givenQueryId;
    private final @Nullable String sessionId;
    private volatile List<String> notices = List.of();
    private volatile String queryId = "";
    private volatile Dialect dialect;

    /// @param lasting whether more than one statement may come, for which the server keeps a
    ///   session
    public RemoteBackend(
            RemoteServer server,
            boolean lasting,
            @Nullable String database,
            Map<String, String> settings,
            @Nullable String givenQueryId) {
        this.server = server;
        this.givenQueryId = givenQueryId;
        sessionId = lasting ? UUID.randomUUID().toString() : null;
        String named = settings.getOrDefault(DIALECT, "");
        dialect = named.isEmpty() ? Dialect.CLICKHOUSE : Dialect.named(named);
        if (sessionId == null) {
            parameters.putAll(settings);
            if (database != null) {
                parameters.put("database", database);
            }
            return;
        }
        parameters.putAll(
                Map.of("session_id", sessionId, "session_timeout", "" + TIMEOUT.toSeconds()));
        ask(database == null ? "SELECT 1" : "USE " + Quoting.backticked(database));
        if (!settings.isEmpty()) {
            ask(
                    settings.entrySet().stream()
                            .map(setting ->
                                    setting.getKey() + " = " + Quoting.string(setting.getValue()))
                            .collect(Collectors.joining(", ", "SET ", "")));
        }
        Thread.ofPlatform().daemon().start(this::keepAlive);
    }

    /// Or a shell left idle would go on in a new session, without a word.
    private void keepAlive() {
        while (true) {
            LockSupport.parkNanos(KEPT_ALIVE_EVERY.toNanos());
            try {
                ask("SELECT 1");
            } catch (CoppiceException _) {
                // The user's next statement meets the same trouble, and reports it.
            }
        }
    }

    @Override
    public synchronized Outcome run(
            ClientScript.Step step,
            @Nullable InputStream data,
            OutputFormat format,
            OutputStream result) {
        long start = System.nanoTime();
        queryId = givenQueryId == null ? Request.newQueryId() : givenQueryId;
        Map<String, String> all = new HashMap<>(parameters);
        all.putAll(Map.of("query_id", queryId, "default_format", format.title()));

        all.put(DIALECT, step.entry().dialect().name());
        InputStream body =
                data == null
                        ? step.whole()
                        : new SequenceInputStream(
                                new ByteArrayInputStream(
                                        (step.entry().sql() + "\n").getBytes(UTF_8)),
                                data);
        String header = server.exchange(all, body, result);
        if (step.entry().command().statement() instanceof Statement.SetSettings set) {
            set.settings().stream()
                    .filter(setting -> setting.name().equalsIgnoreCase(DIALECT))
                    .forEach(setting ->
                            dialect =
                                    setting.value().isEmpty()
                                            ? Dialect.CLICKHOUSE
                                            : Dialect.named(setting.value()));
        }
        notices =
                NOTICES.matcher(header)
                        .results()
                        .flatMap(found -> URLDecoder.decode(found.group(1), UTF_8).lines())
                        .map(line -> line.replaceAll("\\p{Cc}", " "))
                        .toList();
        Map<String, Long> summary =
                FIGURE.matcher(header)
                        .results()
                        .collect(
                                Collectors.toMap(
                                        found -> found.group(1),
                                        found -> Long.parseLong(found.group(2))));
        ToLongFunction<String> figure = name -> summary.getOrDefault(name, 0L);
        return new Outcome(
                progress(
                        figure.applyAsLong("read_rows"),
                        figure.applyAsLong("read_bytes"),
                        0,
                        System.nanoTime() - start),
                figure.applyAsLong("result_rows"),
                figure.applyAsLong("written_rows"),
                0);
    }

    private static Progress progress(long rows, long bytes, long total, long nanos) {
        return new Progress(rows, bytes, rows, total, 0, 0, 0, 0, Duration.ofNanos(nanos));
    }

    /// A client reads statements itself, so it does not follow the user's default.
    @Override
    public Dialect dialect() {
        return dialect;
    }

    @Override
    public Optional<Progress> progress() {
        return aside(
                        "SELECT read_rows, read_bytes, total_rows_approx, toInt64(elapsed * 1e9) FROM system.processes WHERE query_id = "
                                + Quoting.string(queryId)
                                + " SETTINGS log_queries = 0")
                .stream()
                .findFirst()
                .map(row -> row.stream().map(Long::valueOf).toList())
                .map(row -> progress(row.get(0), row.get(1), row.get(2), row.get(3)));
    }

    @Override
    public List<String> takeNotices() {
        List<String> told = notices;
        notices = List.of();
        return told;
    }

    @Override
    public void cancel() {
        var _ = aside("KILL QUERY WHERE query_id = " + Quoting.string(queryId));
    }

    /// Runs a statement beside the session's own, which is the one to report any trouble.
    private List<List<String>> aside(String sql) {
        try {
            return server.ask(sql);
        } catch (CoppiceException _) {
            return List.of();
        }
    }

    /// Has the server forget the session, which rolls back an open block.
    @Override
    public synchronized void close() {
        if (sessionId != null) {
            parameters.put("session_timeout", "0");
            try {
                ask("ROLLBACK");
            } catch (CoppiceException _) {
                // There was no block, or there is no server any more.
            }
        }
    }
}
