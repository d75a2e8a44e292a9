package io.coppice.bench;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/// Sharded tables beside whole ones. The first server has the whole tables in `default`, and
/// Distributed ones in `many`, whose shards are `own`.
final class ShardRun {

    private static final Pattern SENT = Pattern.compile("sent (\\d+) bytes");
    private static final double SLOW_MILLIS = 500;
    private static final int SHARE_FOR_ANSWERS = 5;

    private static final Map<String, String> KEYS =
            Map.of(
                    "lineorder",
                    "LO_ORDERKEY",
                    "events",
                    "tenant",
                    "logs_postgresql",
                    "xid",
                    "lineitem",
                    "l_orderkey",
                    "orders",
                    "o_orderkey");

    private final Setup setup;
    private final List<EngineProcess> servers = new ArrayList<>();

    private ShardRun(Setup setup) {
        this.setup = setup;
    }

    static boolean run(Setup setup) throws IOException {
        ShardRun run = new ShardRun(setup);
        try {
            for (int i = 1; i <= 3; i++) {
                run.servers.add(setup.coppice("shard-" + i));
            }
            boolean agreed = run.answers();
            return run.speed() && agreed;
        } finally {
            run.servers.forEach(EngineProcess::close);
        }
    }

    private EngineProcess first() {
        return servers.getFirst();
    }

    /// Every query of every workload, on three shards.
    private boolean answers() throws IOException {
        Figures.header("workload", "queries", "with the same answer on three shards");
        boolean agreed = true;
        for (String name : List.of("ssb", "changelog", "skipping", "tpch")) {
            QuerySuite workload = QuerySuite.named(name);
            List<String> tables =
                    load(workload, setup.scaled(workload.fullRows()) / SHARE_FOR_ANSWERS);
            spread(tables, 3, KEYS);
            long same = 0;
            for (Map.Entry<String, String> query : workload.queries().entrySet()) {
                boolean agrees =
                        Figures.agree(
                                first().ask(query.getValue()),
                                first().ask(query.getValue(), "many"));
                same += agrees ? 1 : 0;
                if (!agrees) {
                    System.out.println("The answers to " + query.getKey() + " differ.");
                }
            }
            Figures.row(name, workload.queries().size(), same);
            agreed &= same == workload.queries().size();
        }
        return agreed;
    }

    /// The change log on two shards of one thread each, beside one server of one thread.
    private boolean speed() throws IOException {
        QuerySuite workload = QuerySuite.named("changelog");
        List<String> tables = load(workload, setup.scaled(workload.fullRows()));
        Map<String, Timing> alone = new LinkedHashMap<>();
        for (Map.Entry<String, String> query : workload.queries().entrySet()) {
            alone.put(
                    query.getKey(),
                    Timing.of(first(), query.getValue() + " SETTINGS max_threads = 1"));
        }
        boolean agreed = true;
        for (String key : List.of("rand()", "cityHash64(column_values)")) {
            double seconds = spread(tables, 2, Map.of(tables.getFirst(), key));
            System.out.printf(Locale.ROOT, "%nSharded by %s, in %.1f s%n%n", key, seconds);
            Figures.header("query", "one server, ms", "two shards, ms", "times as fast");
            List<Double> slow = new ArrayList<>();
            for (Map.Entry<String, Timing> one : alone.entrySet()) {
                Timing two =
                        Timing.of(
                                first(),
                                requireNonNull(workload.queries().get(one.getKey()))
                                                .replace("FROM ", "FROM many.")
                                        + " SETTINGS max_threads = 1");
                double ratio = one.getValue().medianMillis() / two.medianMillis();
                Figures.row(one.getKey(), one.getValue().medianMillis(), two.medianMillis(), ratio);
                agreed &= Figures.agree(one.getValue().answer(), two.answer());
                if (one.getValue().medianMillis() > SLOW_MILLIS) {
                    slow.add(ratio);
                }
            }
            Figures.row(
                    "the " + slow.size() + " over 500 ms",
                    "",
                    "",
                    slow.isEmpty() ? Double.NaN : Figures.geometricMean(slow));
        }
        System.out.println();
        Figures.header("aggregate", "answer", "bytes that the shards sent");
        for (String call :
                List.of(
                        "uniqExact(xid)",
                        "uniqCombined(xid)",
                        "uniqExact(intHash64(xid))",
                        "uniqCombined(intHash64(xid))")) {
            String sql = "SELECT " + call + " FROM many." + tables.getFirst();
            Figures.row(
                    call,
                    first().ask(sql).strip(),
                    SENT.matcher(first().ask("EXPLAIN ANALYZE " + sql))
                            .results()
                            .mapToLong(found -> Long.parseLong(found.group(1)))
                            .sum());
        }
        return agreed;
    }

    /// Returns the tables' names.
    private List<String> load(QuerySuite workload, long rows) throws IOException {

        for (String table : first().ask("SHOW TABLES").lines().toList()) {
            first().ask("DROP TABLE " + table);
        }
        workload.generator().write(first().data().resolve("user_files"), rows);
        double _ = workload.load(first(), rows, "");
        return first().ask("SHOW TABLES").lines().toList();
    }

    /// Copies the tables to some shards, and returns the seconds that the inserts took.
    private double spread(List<String> tables, int shards, Map<String, String> keys)
            throws IOException {
        first().ask("DROP DATABASE IF EXISTS many SYNC");
        first().ask("CREATE DATABASE many");
        first().ask(
                        "CREATE OR REPLACE CLUSTER c "
                                + servers.stream()
                                        .limit(shards)
                                        .map(server -> "SHARD ('" + server.address() + "')")
                                        .collect(Collectors.joining(", ")));
        first().ask("DROP DATABASE IF EXISTS own ON CLUSTER c");
        first().ask("CREATE DATABASE own ON CLUSTER c");
        double millis = 0;
        for (String table : tables) {
            first().ask(
                            first().ask("SHOW CREATE TABLE " + table + " FORMAT TSVRaw")
                                    .replaceFirst(
                                            "CREATE TABLE \\S+",
                                            "CREATE TABLE own." + table + " ON CLUSTER c"));
            first().ask(
                            "CREATE TABLE many."
                                    + table
                                    + " ENGINE = Distributed(c, own, "
                                    + table
                                    + ", "
                                    + keys.getOrDefault(table, "rand()")
                                    + ")");
            millis += first().millis("INSERT INTO many." + table + " SELECT * FROM " + table);
            first().ask("OPTIMIZE TABLE own." + table + " ON CLUSTER c FINAL");
        }
        return millis / 1000;
    }
}
