package io.coppice.bench;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// What one run of the benchmark was asked for, and where it keeps things.
///
/// @param home the project's folder
/// @param only the queries to run, or none for all
/// @param memory Coppice's limit, if it is not the default
/// @param duckDbOnly whether ClickHouse is spared a workload's queries
record Setup(
        Path home,
        Path directory,
        double fraction,
        boolean reuse,
        List<String> only,
        @Nullable String memory,
        boolean duckDbOnly,
        Chart chart) {
    private static final String CHDB = "chdb@3.4.0";

    /// Starts Coppice on an empty directory, and waits until it is ready. A server that builds
    /// nothing by itself, so that a query that is timed again does the same work.
    EngineProcess coppice(String suite, String... options) throws IOException {
        return selfTuning(
                suite,
                Stream.concat(Stream.of("--self-tuning", "0"), Stream.of(options))
                        .toArray(String[]::new));
    }

    EngineProcess selfTuning(String suite, String... options) throws IOException {
        EngineProcess server =
                coppiceOn(emptied(directory.resolve(suite).resolve("coppice")), options);
        server.awaitReady();
        return server.withWarmClient();
    }

    /// Starts Coppice, and asks it nothing.
    EngineProcess coppiceOn(Path data, String... options) throws IOException {
        List<String> command =
                new ArrayList<>(
                        List.of(
                                launcher(),
                                "server",
                                "--path",
                                data.toString(),
                                "--http-port",
                                "0"));
        command.addAll(List.of(options));
        if (memory != null) {
            command.addAll(List.of("--max-memory", memory));
        }
        return new EngineProcess("Coppice", data, command);
    }

    String launcher() {
        return home.resolve("coppice").toString();
    }

    static String java() {
        return Path.of(System.getProperty("java.home"), "bin", "java").toString();
    }

    long scaled(long rows) {
        return Math.round((double) rows * fraction);
    }

    /// Starts ClickHouse: chDB, its makers' embedded build.
    EngineProcess clickHouse(Path data) throws IOException {
        try (Stream<Path> files = Files.walk(npmPackages(CHDB, "chdb"))) {
            Path library =
                    files.filter(file ->
                                    file.getFileName().toString().matches("libchdb\\.(so|dylib)"))
                            .findAny()
                            .orElseThrow(() ->
                                    new IOException(CHDB + " has no library for this platform"));
            return peer("ClickHouse", data, library.toString());
        }
    }

    EngineProcess duckDb(Path data) throws IOException {
        return peer("DuckDB", data, "");
    }

    private static EngineProcess peer(String name, Path data, String library) throws IOException {
        Files.createDirectories(data);

        return new EngineProcess(
                        name,
                        data,
                        List.of(
                                java(),
                                "-Xmx256m",
                                "-XX:+UseSerialGC",
                                "--enable-native-access=ALL-UNNAMED",
                                "-Dsun.net.httpserver.nodelay=true",
                                "-cp",
                                System.getProperty("java.class.path"),
                                PeerServer.class.getName(),
                                data.toString(),
                                library))
                .withWarmClient();
    }

    /// The `node_modules` folder that holds a package, which is installed if it is missing.
    Path npmPackages(String specification, String name) throws IOException {
        Path prefix = Files.createDirectories(directory.resolve("packages").resolve(name));
        if (!Files.exists(prefix.resolve("node_modules").resolve(name))) {
            Process npm =
                    new ProcessBuilder(
                                    "npm",
                                    "install",
                                    "--silent",
                                    "--ignore-scripts",
                                    "--prefix",
                                    prefix.toString(),
                                    specification)
                            .inheritIO()
                            .start();
            if (npm.onExit().join().exitValue() != 0) {
                throw new IOException("npm could not install " + specification);
            }
        }
        return prefix.resolve("node_modules");
    }

    static Path emptied(Path folder) throws IOException {
        if (Files.exists(folder)) {
            try (Stream<Path> files = Files.walk(folder)) {
                for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                    Files.delete(file);
                }
            }
        }
        return Files.createDirectories(folder);
    }

    /// A path as a string literal that ClickHouse's and DuckDB's SQL both read.
    static String literal(Path file) {
        return "'" + file.toString().replace(File.separatorChar, '/').replace("'", "''") + "'";
    }
}
