package io.coppice.spark.read;

import io.coppice.spark.client.Server;
import io.coppice.spark.client.Sql;
import java.io.IOException;
import java.io.Serializable;
import java.lang.ref.WeakReference;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.SparkSession;

/// A snapshot that a server keeps, so that all tasks of a scan, and their retries, see the same
/// rows whatever is inserted or merged meanwhile.
///
/// Spark never says that a scan is over. So the driver renews its leases while any job runs, and
/// releases one once no plan holds it. An idle driver's leases end by themselves.
record Lease(Server server, String id) implements Serializable {
    static Lease take(List<Server> replicas, long seconds) {
        Lease lease =
                Server.firstLive(
                        replicas,
                        server ->
                                new Lease(
                                        server,
                                        server.rows(
                                                        "SELECT system$lease(" + seconds + ")",
                                                        1,
                                                        Map.of())
                                                .get(0)
                                                .get(0)));
        // The copy must not keep the original alive.
        new Keeper(
                        new WeakReference<>(lease),
                        new Lease(lease.server, lease.id),
                        Math.max(1, seconds / 10),
                        SparkSession.active().sparkContext())
                .keep();
        return lease;
    }

    Map<String, String> settings() {
        return Map.of("snapshot_lease", id);
    }

    private record Keeper(
            WeakReference<Lease> held, Lease lease, long seconds, SparkContext spark) {
        private static final ScheduledExecutorService TIMER =
                Executors.newSingleThreadScheduledExecutor(work -> {
                    Thread thread = new Thread(work, "coppice-leases");
                    thread.setDaemon(true);
                    return thread;
                });

        void keep() {
            Future<?> unused =
                    TIMER.schedule(
                            () -> {
                                if (visit()) {
                                    keep();
                                }
                            },
                            seconds,
                            TimeUnit.SECONDS);
        }

        /// Returns whether there is still something to keep.
        private boolean visit() {
            boolean wanted = held.get() != null && !spark.isStopped();
            try {
                if (!wanted) {
                    lease.server.rows(
                            "SELECT toString(system$release(" + Sql.string(lease.id) + "))",
                            1,
                            Map.of("log_queries", "0"));
                } else if (spark.statusTracker().getActiveJobIds().length > 0) {
                    lease.server.rows(
                            "SELECT ''", 1, Map.of("snapshot_lease", lease.id, "log_queries", "0"));
                }
                return wanted;
            } catch (IOException unreachable) {
                return wanted;
            } catch (Server.Refusal ended) {
                return false;
            }
        }
    }
}
