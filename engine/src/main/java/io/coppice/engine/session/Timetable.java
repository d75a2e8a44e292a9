package io.coppice.engine.session;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.type.Field;
import io.coppice.engine.catalog.Declarations;
import io.coppice.engine.dml.Lapses;
import io.coppice.engine.querylog.Outcome;
import io.coppice.engine.schedule.QueryContext;
import io.coppice.engine.schedule.Scheduler;
import io.coppice.engine.spi.Client;
import io.coppice.engine.spi.Extension;
import io.coppice.formats.FormatSettings;
import io.coppice.formats.output.ResultWriter;
import io.coppice.sql.parse.Parser;
import io.coppice.sql.syntax.Quoting;
import io.coppice.sql.syntax.Refresh;
import io.coppice.storage.schema.TableDefinition;
import io.coppice.storage.table.Store;
import io.coppice.storage.table.TableVersion;
import java.io.InputStream;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/// The thread that runs statements when they are due: the refreshes of views, and the TTLs that no
/// merge applies. Each shows in `system.query_log`, with its error if it fails, and is then tried
/// again when it is next due.
final class Timetable implements Extension {
    /// A pass stops the table's merges, so it is as rare as in ClickHouse.
    private static final Duration BETWEEN_TTL_PASSES = Duration.ofHours(4);

    private static final Duration BEFORE_FIRST_TTL_PASS = Duration.ofMinutes(10);

    private final Store store;
    private final Supplier<EngineSession> sessions;
    private final CountDownLatch closing = new CountDownLatch(1);
    private final Map<Long, Instant> failures = new HashMap<>();
    private Instant nextTtlPass = Instant.now().plus(BEFORE_FIRST_TTL_PASS);
    private volatile @Nullable QueryContext running;
    private @Nullable Thread thread;

    Timetable(Store store, Supplier<EngineSession> sessions) {
        this.store = store;
        this.sessions = sessions;
    }

    @Override
    public void start() {
        thread =
                Thread.ofPlatform()
                        .name("timetable")
                        .daemon()
                        .stackSize(Scheduler.STACK_BYTES)
                        .start(() -> {
                            try {
                                while (!closing.await(1, TimeUnit.SECONDS)) {
                                    runDue(Instant.now());
                                }
                            } catch (InterruptedException _) {
                                Thread.currentThread().interrupt();
                            }
                        });
    }

    void runDue(Instant now) {
        boolean expires = !now.isBefore(nextTtlPass);
        nextTtlPass = expires ? now.plus(BETWEEN_TTL_PASSES) : nextTtlPass;
        for (TableVersion version : store.peek().unorderedTables()) {
            TableDefinition table = version.definition();
            if (Declarations.isDetached(table)) {
                continue;
            }
            Refresh refresh = Declarations.refresh(table);
            if (refresh != null
                    && !Declarations.isPaused(table)
                    && !refresh.next(
                                    Collections.max(
                                            List.of(
                                                    Declarations.refreshed(table),
                                                    failures.getOrDefault(
                                                            table.id(), Instant.EPOCH))))
                            .isAfter(now)
                    && !run("SYSTEM REFRESH VIEW " + name(table))) {
                failures.put(table.id(), now);
            }
            if (expires
                    && !Declarations.isView(table)
                    && Declarations.keepsRows(table)
                    && version.liveRows() > 0
                    && !store.mergesStopped(table.id())
                    && Lapses.areIn(Declarations.syntax(table))) {
                boolean _ = run("ALTER TABLE " + name(table) + " MATERIALIZE TTL");
            }
        }
        failures.keySet().removeIf(id -> store.peek().table(id) == null);
    }

    private static String name(TableDefinition table) {
        return Quoting.backticked(table.database()) + "." + Quoting.backticked(table.name());
    }

    private boolean run(String sql) {
        Client client =
                new Client() {
                    @Override
                    public void started(QueryContext query) {
                        running = query;
                        if (closing.getCount() == 0) {
                            query.cancel();
                        }
                    }

                    @Override
                    public InputStream data() {
                        return InputStream.nullInputStream();
                    }

                    @Override
                    public ResultWriter result(List<Field> fields, FormatSettings settings) {
                        throw new Enough();
                    }
                };
        try {
            Outcome _ =
                    sessions.get()
                            .execute(
                                    new Request(
                                            Parser.command(sql),
                                            sql,
                                            Request.newQueryId(),
                                            null,
                                            Map.of(),
                                            null),
                                    client);
            return true;
        } catch (CoppiceException failure) {
            System.getLogger(Timetable.class.getName())
                    .log(System.Logger.Level.WARNING, sql + " failed: " + failure.getMessage());
            return false;
        }
    }

    @Override
    public void close() {
        closing.countDown();
        QueryContext query = running;
        if (query != null) {
            query.cancel();
        }
        try {
            if (thread != null) {
                thread.join();
            }
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
        }
    }
}
