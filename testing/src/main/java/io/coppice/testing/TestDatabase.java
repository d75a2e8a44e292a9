package io.coppice.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.coppice.core.error.CoppiceException;
import io.coppice.engine.querylog.Outcome;
import io.coppice.engine.session.Engine;
import io.coppice.engine.session.EngineSession;
import io.coppice.engine.session.Request;
import io.coppice.engine.spi.Client;
import io.coppice.engine.spi.FileAccess;
import io.coppice.formats.output.OutputFormat;
import io.coppice.sql.parse.Script;
import io.coppice.storage.table.Transaction;
import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;

/// An engine with captures, in this process.
public final class TestDatabase implements AutoCloseable {
    public final Path directory;
    private final Function<Path, Engine> opener;
    private Engine engine;
    private List<String> prelude = List.of();

    /// @param opener gives an engine with the modules under test
    public TestDatabase(Path directory, Function<Path, Engine> opener) {
        this.directory = directory;
        this.opener = opener;
        engine = open(directory, opener);
    }

    private static Engine open(Path directory, Function<Path, Engine> opener) {
        Engine opened = opener.apply(directory);
        opened.startMerges();
        return opened;
    }

    /// Changes the stored state, as no statement can.
    public void edit(Consumer<Transaction> change) {
        try (Transaction transaction = engine.services().store().begin()) {
            change.accept(transaction);
            transaction.commit();
        }
    }

    public void restart() {
        restart(() -> {});
    }

    public void restart(Runnable meanwhile) {
        close();
        meanwhile.run();
        engine = open(directory, opener);
    }

    /// Each statement has a session of its own. From now on, these come first in it.
    public void beginSessionsWith(String... statements) {
        prelude = List.of(statements);
    }

    /// Each row with `|` between its values, and NULL as `\N`.
    public List<String> rows(String sql) {
        EngineSession session = engine.newBriefSession(FileAccess.anywhere());
        prelude.forEach(statement -> rows(session, statement));
        return rows(session, sql);
    }

    /// The same with a user's rights.
    public List<String> rowsAs(String user, String sql) {
        try (EngineSession session =
                engine.newSession(engine.users().get(user), FileAccess.anywhere())) {
            return rows(session, sql);
        }
    }

    private static List<String> rows(EngineSession session, String sql) {
        ByteArrayOutputStream result = new ByteArrayOutputStream();
        Outcome _ =
                session.execute(
                        Request.of(
                                Script.of(sql.getBytes(UTF_8))
                                        .in(session.settings().dialect())
                                        .next()),
                        Client.of(
                                InputStream.nullInputStream(), OutputFormat.TAB_SEPARATED, result));
        return rowsOf(result.toByteArray());
    }

    /// The same of a result in TabSeparated.
    public static List<String> rowsOf(byte[] result) {
        return new String(result, UTF_8).lines().map(line -> line.replace('\t', '|')).toList();
    }

    public String value(String sql) {
        return rows(sql).getFirst();
    }

    public void run(String... statements) {
        Stream.of(statements).forEach(this::rows);
    }

    /// Creates the capture `shop`, waits for its first copy, and gives what the set-up said.
    public List<String> capture(String url, String clauses) {
        List<String> said = rows("CREATE CAPTURE shop FROM '" + url + "' " + clauses);
        sync();
        return said;
    }

    public void sync() {
        run("SYSTEM SYNC CAPTURE shop");
    }

    /// Waits for the capture, and checks that it finds its tables equal to the source's.
    public void assertEqualsSource() {
        assertThat(rows("CHECK CAPTURE shop")).isNotEmpty().allMatch(row -> row.endsWith("|equal"));
    }

    public void assertRefuses(String sql, String... phrases) {
        assertThatThrownBy(() -> run(sql))
                .isInstanceOf(CoppiceException.class)
                .hasMessageContainingAll(phrases);
    }

    /// Waits for a condition. The class's time limit ends a wait in vain.
    public static void await(BooleanSupplier condition) {
        while (!condition.getAsBoolean()) {
            java.util.concurrent.locks.LockSupport.parkNanos(20_000_000);
            assertThat(Thread.currentThread().isInterrupted()).as("out of time").isFalse();
        }
    }

    @Override
    public void close() {
        engine.close();
    }
}
