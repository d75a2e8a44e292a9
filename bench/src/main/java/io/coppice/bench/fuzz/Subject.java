package io.coppice.bench.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.engine.querylog.Outcome;
import io.coppice.engine.session.Engine;
import io.coppice.engine.session.EngineSession;
import io.coppice.engine.session.Request;
import io.coppice.engine.spi.Client;
import io.coppice.engine.spi.FileAccess;
import io.coppice.formats.output.OutputFormat;
import io.coppice.postgres.PostgresExtension;
import io.coppice.sql.parse.Script;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;

/// The engine that a fuzzer feeds, in its working directory. It has no captures and reads no file
/// outside, so no input can reach beyond it.
final class Subject {
    static final Path DIRECTORY = Path.of("db").toAbsolutePath();
    static final Engine ENGINE = Engine.open(DIRECTORY);

    static {
        ENGINE.extend(new PostgresExtension());
    }

    static {
        run(
                """
                CREATE OR REPLACE TABLE t ENGINE = MergeTree ORDER BY n SETTINGS index_granularity = 8 AS
                SELECT number AS n, toString(n % 7) AS s, if(n % 5 = 0, NULL, n / 3) AS f, toDate('2024-02-20') + n AS d,
                       toDateTime(d) + n AS ts, toDecimal64(n, 2) AS m, [n, 1] AS a FROM numbers(30)
                """
                        .getBytes(UTF_8),
                Map.of());
    }

    private Subject() {}

    /// Runs a statement, and fails unless it gives a result or an error meant for users.
    static void expectAnswer(byte[] sql) {
        Map<String, String> settings = new HashMap<>(Seeds.LIMITS);
        settings.put("readonly", "1");
        try {
            run(sql, settings);
        } catch (CoppiceException failure) {
            if (failure.code() == ErrorCode.LOGICAL_ERROR) {
                throw new AssertionError(failure.getCause() == null ? failure : failure.getCause());
            }
        }
    }

    private static void run(byte[] sql, Map<String, String> settings) {
        Script.Entry entry = Script.single(sql, sql.length, true);
        EngineSession session = ENGINE.newBriefSession(FileAccess.within(DIRECTORY));
        session.set(settings);
        Outcome _ =
                session.execute(
                        Request.of(entry),
                        Client.of(
                                InputStream.nullInputStream(),
                                OutputFormat.TAB_SEPARATED,
                                OutputStream.nullOutputStream()));
    }
}
