package io.coppice.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/// An engine in a process of its own, reached over HTTP on loopback. All three are timed through
/// this.
final class EngineProcess implements AutoCloseable, Timing.Asked {
    private static final Pattern ADDRESS = Pattern.compile("127\\.0\\.0\\.1:\\d+");
    private static final Pattern ROWS_READ = Pattern.compile("\"rows_read\": *(\\d+)");

    private static final int CLIENT_WARM_UP_REQUESTS = 500;

    private static final Duration SETTLED_AFTER = Duration.ofSeconds(13);
    private static final Duration MEMORY_SAMPLED_EVERY = Duration.ofMillis(100);

    /// A query that is timed again must do its work again.
    private static final String NO_MEMORY_OF_FILTERS = "use_query_condition_cache=0";

    private final String name;
    private final Path data;
    private final Process process;
    private final String address;
    private final CompletableFuture<Boolean> ready = new CompletableFuture<>();
    private volatile double ownMegabytes = Double.NaN;

    EngineProcess(String name, Path data, List<String> command) throws IOException {
        this.name = name;
        this.data = data;
        ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true);
        // No engine is to ask the machine's metadata for a bucket's region or keys.
        builder.environment()
                .putAll(Map.of("AWS_EC2_METADATA_DISABLED", "true", "AWS_REGION", "us-east-1"));
        process = builder.start();
        Runtime.getRuntime().addShutdownHook(new Thread(process::destroyForcibly));
        BufferedReader output = process.inputReader(UTF_8);
        address = awaitAddress(output);
        Thread.ofPlatform().daemon().start(this::watchMemory);
        Thread.ofPlatform().daemon().start(() -> output.lines().forEach(this::heard));
    }

    private void heard(String line) {
        if (line.equals("Ready")) {
            ready.complete(true);
        } else {
            System.err.println(name + ": " + line);
        }
    }

    /// Waits until Coppice says that it has warmed up.
    void awaitReady() {
        ready.orTimeout(2, TimeUnit.MINUTES).join();
    }

    /// Or this client would be cold for whichever engine comes first.
    EngineProcess withWarmClient() throws IOException {
        for (int i = 0; i < CLIENT_WARM_UP_REQUESTS; i++) {
            ask("SELECT 1");
        }
        return this;
    }

    private String awaitAddress(BufferedReader output) throws IOException {
        StringBuilder said = new StringBuilder();
        for (String line = output.readLine(); line != null; line = output.readLine()) {
            Matcher found = ADDRESS.matcher(line);
            if (found.find()) {
                return found.group();
            }
            said.append('\n').append(line);
        }
        throw new IOException(name + " did not start:" + said);
    }

    /// What all its threads have used so far.
    double processorMillis() {
        return (double) process.info().totalCpuDuration().orElseThrow().toMillis();
    }

    long pid() {
        return process.pid();
    }

    String address() {
        return address;
    }

    String name() {
        return name;
    }

    /// The answer, as TabSeparated.
    @Override
    public String ask(String sql) throws IOException {
        return ask(sql, "");
    }

    /// @param database empty for the default one
    String ask(String sql, String database) throws IOException {
        return askWith(sql, database.isEmpty() ? "" : "database=" + database);
    }

    /// @param parameters of the URL
    String askWith(String sql, String parameters) throws IOException {
        HttpURLConnection request =
                (HttpURLConnection)
                        URI.create(
                                        "http://"
                                                + address
                                                + "/?"
                                                + NO_MEMORY_OF_FILTERS
                                                + (parameters.isEmpty() ? "" : "&" + parameters))
                                .toURL()
                                .openConnection();
        request.setDoOutput(true);
        request.getOutputStream().write(sql.getBytes(UTF_8));
        boolean ok = request.getResponseCode() == HttpURLConnection.HTTP_OK;
        try (InputStream body = ok ? request.getInputStream() : request.getErrorStream()) {
            String text = new String(body.readAllBytes(), UTF_8);
            if (!ok) {
                throw new IOException(name + " refused " + sql + ": " + text);
            }
            return text;
        }
    }

    long rowsRead(String sql) throws IOException {
        Matcher found = ROWS_READ.matcher(ask(sql + " FORMAT JSON"));
        if (!found.find()) {
            throw new IOException(name + " did not report the rows that it read");
        }
        return Long.parseLong(found.group(1));
    }

    Path data() {
        return data;
    }

    /// The process's greatest resident size, mapped files included, or NaN where the system does
    /// not tell.
    double peakMegabytes() {
        return megabytes("VmHWM:");
    }

    /// The greatest resident size without mapped files, which the system can take back. It is
    /// sampled.
    double ownMegabytes() {
        return ownMegabytes;
    }

    private void watchMemory() {
        while (process.isAlive()) {
            double now = megabytes("RssAnon:");
            ownMegabytes = Double.isNaN(now) || now < ownMegabytes ? ownMegabytes : now;
            LockSupport.parkNanos(MEMORY_SAMPLED_EVERY.toNanos());
        }
    }

    private double megabytes(String figure) {
        try (Stream<String> lines =
                Files.lines(Path.of("/proc", Long.toString(process.pid()), "status"))) {
            return lines.filter(line -> line.startsWith(figure))
                    .mapToDouble(
                            line -> Double.parseDouble(line.replaceAll("\\D", "")) * 1024 / 1e6)
                    .findAny()
                    .orElse(Double.NaN);
        } catch (IOException | UncheckedIOException unknown) {
            return Double.NaN;
        }
    }

    @Override
    public void close() {
        // chDB crashes in its exit handlers inside a JVM, and no engine has anything left to write.
        process.toHandle().destroyForcibly();
        process.onExit().join();
    }

    /// A connection of its own, for a client that must cost next to nothing.
    Wire connect() throws IOException {
        return new Wire(Integer.parseInt(address.substring(address.indexOf(':') + 1)));
    }

    double number(String sql) throws IOException {
        return Double.parseDouble(ask(sql));
    }

    /// Waits until Coppice has no memtable, and has not flushed or merged for longer than it waits
    /// for quiet. Returns the seconds to the last merge.
    double awaitSettled() throws IOException {
        long start = System.nanoTime();
        long changed = start;
        for (String before = "";
                System.nanoTime() - changed < SETTLED_AFTER.toNanos();
                LockSupport.parkNanos(250_000_000)) {
            String now =
                    ask(
                            "SELECT (SELECT count() FROM system.merges) + (SELECT count() FROM system.parts WHERE path = ''), value FROM system.events WHERE event = 'RewrittenRows'");
            changed = now.equals(before) && now.startsWith("0\t") ? changed : System.nanoTime();
            before = now;
        }
        return (double) (changed - start) / 1e9;
    }
}
