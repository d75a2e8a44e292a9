package io.coppice.bench;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.SplittableRandom;

/// The benchmark command. `docs/performance.md` gives its method.
public final class Benchmark {
    private static final String USAGE =
            """
            Usage: coppice bench [--fraction F] [--dir D] [--reuse] [--only QUERY,...] [--max-memory SIZE] [SUITE ...]
              SUITE       frames, generated, tpcds, tpch, ssb, changelog, skipping, logs, documents, tuning, functions, loading, protocols, dataframes, threads, growth, clients,
                          start, kernels, flights, scale, advice, trickle, upserts, stream, capture, shop, dialects or shards; all by default
              --seed      of the generated queries (default: a new one)
              --fraction  of each workload's full size (default 1)
              --dir       where the data goes (default target/bench)
              --reuse     keeps the peers' data of an earlier run at the same size, and loads only Coppice
              --only      runs just these queries
              --duckdb-only  spares ClickHouse a workload's queries, on some of which it is very slow
              --tpcds-queries  the folder of TPC-DS's queries, one .sql file each; without it, tpcds does not run
              --max-memory  the limit of Coppice's server, such as 1G\
            """;
    private static final List<String> SUITES =
            List.of(
                    "frames",
                    "generated",
                    "loading",
                    "protocols",
                    "dataframes",
                    "logs",
                    "documents",
                    "tuning",
                    "threads",
                    "ssb",
                    "changelog",
                    "skipping",
                    "cold",
                    "tpch",
                    "tpcds",
                    "functions",
                    "growth",
                    "clients",
                    "start",
                    "kernels",
                    "flights",
                    "scale",
                    "advice",
                    "trickle",
                    "upserts",
                    "stream",
                    "capture",
                    "shop",
                    "dialects",
                    "shards");

    private Benchmark() {}

    public static void main(String[] arguments) throws IOException {
        Path home = Path.of(System.getProperty("coppice.home", ".")).toAbsolutePath();
        Path directory = home.resolve("target/bench");
        double fraction = 1;
        long seed = new SplittableRandom().nextInt(1_000_000);
        boolean reuse = false;
        boolean duckDbOnly = false;
        String memory = null;
        Path tpcdsQueries = null;
        List<String> only = List.of();
        List<String> suites = new ArrayList<>();
        try {
            for (Iterator<String> rest = List.of(arguments).iterator(); rest.hasNext(); ) {
                String argument = rest.next();
                switch (argument) {
                    case "--fraction" -> fraction = Double.parseDouble(rest.next());
                    case "--dir" -> directory = Path.of(rest.next()).toAbsolutePath();
                    case "--tpcds-queries" -> tpcdsQueries = Path.of(rest.next());
                    case "--seed" -> seed = Long.parseLong(rest.next());
                    case "--duckdb-only" -> duckDbOnly = true;
                    case "--reuse" -> reuse = true;
                    case "--max-memory" -> memory = rest.next();
                    case "--only" -> only = List.of(rest.next().split(","));
                    default -> suites.add(SUITES.get(SUITES.indexOf(argument)));
                }
            }
        } catch (NoSuchElementException
                | NumberFormatException
                | IndexOutOfBoundsException badArguments) {
            System.err.println(USAGE);
            System.exit(2);
        }
        Setup setup =
                new Setup(home, directory, fraction, reuse, only, memory, duckDbOnly, new Chart());
        boolean agreed = true;
        for (String suite : suites.isEmpty() ? SUITES : suites) {
            System.out.println("\n## " + suite + "\n");
            agreed &=
                    switch (suite) {
                        case "functions" -> FunctionRun.run(setup);
                        case "tpcds" -> Tpcds.run(tpcdsQueries, setup);
                        case "generated" -> {
                            System.out.println("Seed " + seed + ".\n");
                            yield new WorkloadRun(QuerySuite.generated(seed), setup).run();
                        }
                        case "cold" -> ColdRun.run(setup);
                        case "loading" -> Loading.run(setup);
                        case "logs" -> new LogsRun(setup).run();
                        case "documents" -> DocumentLoading.run(setup);
                        case "tuning" -> TuningCost.run(setup);
                        case "dataframes" -> DataFrames.run(setup);
                        case "protocols" -> Protocols.run(setup);
                        case "threads" -> ThreadScaling.run(setup);
                        case "growth" -> Growth.run(setup);
                        case "clients" -> ManyClients.run(setup);
                        case "start" -> ColdStart.run(setup);
                        case "kernels" -> KernelRun.run(setup);
                        case "flights" -> FlightsLoad.run(setup);
                        case "advice" -> AdviceRun.run(setup);
                        case "capture" -> CaptureRun.run(setup);
                        case "shop" -> ShopRun.run(setup);
                        case "dialects" -> Tpch.compareDialects(setup);
                        case "shards" -> ShardRun.run(setup);
                        case "scale" -> PointQueryScale.run(setup);
                        case "trickle" -> Trickle.run(setup);
                        case "upserts" -> Upserts.run(setup);
                        case "stream" -> LateStream.run(setup);
                        default -> new WorkloadRun(QuerySuite.named(suite), setup).run();
                    };
        }
        setup.chart().write(directory.resolve("performance.svg"));
        System.exit(agreed ? 0 : 1);
    }
}
