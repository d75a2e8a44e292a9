package io.coppice.bench.soak;

import io.coppice.bench.bucket.BucketServer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.random.RandomGenerator;

/// Moves parts to a bucket and back, beside the rules that move them by themselves.
final class Moves implements Work {
    private static final Duration PATIENCE = Duration.ofMinutes(1);

    private final Server server;
    private final List<Model> tables;
    private final Model captured;
    private final Path store;

    /// The first table gets a TTL that is due for every row.
    ///
    /// @param folder where the bucket's server keeps its files
    Moves(Server server, BucketServer bucket, Path folder, List<Model> tables, Model captured) {
        this.server = server;
        this.tables = tables;
        this.captured = captured;
        store = folder.resolve("data");
        server.ask(
                "CREATE DISK cold AS S3("
                        + BucketServer.url(bucket.port(), "parts")
                        + ", "
                        + BucketServer.KEYS
                        + ")");
        server.ask(
                "ALTER TABLE "
                        + tables.getFirst().name()
                        + " MODIFY TTL toDateTime(id) + INTERVAL 1 DAY TO DISK 'cold'");
        server.ask(
                "ALTER CAPTURE "
                        + captured.database
                        + " MODIFY SETTING move_history = '1 second to disk cold'");
    }

    @Override
    public void step(RandomGenerator random) {
        String table = tables.get(random.nextInt(tables.size())).name();
        server.ask(
                switch (random.nextInt(6)) {
                    case 0 -> "SYSTEM DROP FILESYSTEM CACHE";
                    case 1, 2 -> "ALTER TABLE " + table + " MOVE PARTITION ALL TO DISK 'default'";
                    default -> "ALTER TABLE " + table + " MOVE PARTITION ALL TO DISK 'cold'";
                });
    }

    @Override
    public double beats() {
        return 10;
    }

    /// Drops every table, after which no object and no piece of an upload may stay.
    void checkNothingIsLeft() {
        server.ask("DROP CAPTURE " + captured.database);
        server.ask("DROP DATABASE " + captured.database + " SYNC");
        tables.forEach(table -> server.ask("DROP TABLE " + table.name() + " SYNC"));
        for (long deadline = System.nanoTime() + PATIENCE.toNanos();
                files() > 0;
                LockSupport.parkNanos(200_000_000)) {
            if (System.nanoTime() - deadline > 0) {
                throw new AssertionError(
                        "No table is left, and objects or uploads still have "
                                + files()
                                + " files in "
                                + store);
            }
        }
    }

    private long files() {
        return Folders.sizes(store.resolve("bucket")).count()
                + Folders.sizes(store.resolve(".minio.sys/multipart")).count();
    }
}
