package io.coppice.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.InetAddress;
import java.net.Proxy;
import java.net.ServerSocket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;

/// A real S3 server on loopback with one bucket, started by `tools/minio`.
public final class Minio implements AutoCloseable {
    public static final String BUCKET = "bucket";
    public static final String KEY_ID = "tester";
    public static final String SECRET = "very/secret+key";

    private static final Path TOOL = Path.of("..", "tools", "minio").toAbsolutePath();

    public final int port;
    private final Process process;

    public Minio(Path folder) throws IOException {
        try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            port = free.getLocalPort();
        }
        Files.createDirectories(folder.resolve("data").resolve(BUCKET));
        Path log = folder.resolve("log");
        ProcessBuilder builder =
                new ProcessBuilder(
                                TOOL.toString(),
                                "server",
                                "--address",
                                "127.0.0.1:" + port,
                                "--certs-dir",
                                folder.resolve("certs").toString(),
                                folder.resolve("data").toString())
                        .redirectErrorStream(true)
                        .redirectOutput(log.toFile());
        builder.environment().put("MINIO_ROOT_USER", KEY_ID);
        builder.environment().put("MINIO_ROOT_PASSWORD", SECRET);
        process = builder.start();
        Runtime.getRuntime().addShutdownHook(new Thread(this::close));
        TestDatabase.await(() -> !process.isAlive() || isReady());
        assertThat(process.isAlive()).as(Files.readString(log)).isTrue();
    }

    /// The arguments that name its whole bucket in SQL.
    public String place() {
        return "S3('http://127.0.0.1:"
                + port
                + "/"
                + BUCKET
                + "', '"
                + KEY_ID
                + "', '"
                + SECRET
                + "')";
    }

    private boolean isReady() {
        try {
            URI health = URI.create("http://127.0.0.1:" + port + "/minio/health/cluster");
            return ((HttpURLConnection) health.toURL().openConnection(Proxy.NO_PROXY))
                            .getResponseCode()
                    == 200;
        } catch (IOException _) {
            return false;
        }
    }

    @Override
    public void close() {
        Process _ = process.destroyForcibly().onExit().join();
    }
}
