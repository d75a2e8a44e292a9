package io.coppice.bench;

import io.debezium.embedded.Connect;
import io.debezium.engine.DebeziumEngine;
import java.io.IOException;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/// Debezium's embedded engine, with no serialisation and a consumer that only counts.
final class DebeziumPeer {
    private DebeziumPeer() {}

    /// Reads changes from the slot `debezium`, and gives the seconds from the first to the last.
    /// Its start-up does not count.
    static double drain(int port, long changes) throws IOException {
        Properties properties = new Properties();
        properties.putAll(
                Map.of(
                        "name",
                        "bench",
                        "connector.class",
                        "io.debezium.connector.postgresql.PostgresConnector",
                        "offset.storage",
                        "org.apache.kafka.connect.storage.MemoryOffsetBackingStore",
                        "topic.prefix",
                        "bench",
                        "plugin.name",
                        "pgoutput",
                        "slot.name",
                        "debezium",
                        "publication.name",
                        "peers",
                        "publication.autocreate.mode",
                        "disabled",
                        "snapshot.mode",
                        "no_data",
                        "poll.interval.ms",
                        "10"));
        properties.putAll(
                Map.of(
                        "database.hostname",
                        "127.0.0.1",
                        "database.port",
                        String.valueOf(port),
                        "database.user",
                        "postgres",
                        "database.password",
                        "",
                        "database.dbname",
                        "postgres"));
        AtomicLong seen = new AtomicLong();
        AtomicLong first = new AtomicLong();
        CompletableFuture<Long> last = new CompletableFuture<>();
        try (var engine =
                DebeziumEngine.create(Connect.class)
                        .using(properties)
                        .using((_, message, failure) ->
                                last.completeExceptionally(
                                        new IOException("Debezium ended: " + message, failure)))
                        .notifying((events, committer) -> {
                            first.compareAndSet(0, System.nanoTime());
                            if (seen.addAndGet(events.size()) >= changes) {
                                last.complete(System.nanoTime());
                            }
                            committer.markBatchFinished();
                        })
                        .build()) {
            Thread.ofPlatform().daemon().start(engine);
            return (double) (last.orTimeout(10, TimeUnit.MINUTES).join() - first.get()) / 1e9;
        }
    }
}
