package io.coppice.bench.bucket;

import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.InetAddress;
import java.net.Proxy;
import java.net.ServerSocket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;

/// MinIO with one empty bucket, started by `tools/minio`.
public final class BucketServer implements AutoCloseable {
    /// The arguments that follow a URL in SQL.
    public static final String KEYS = "'bench', 'bench-secret'";

    private final int port;
    private final Process process;

    /// @param home the project's folder
    public BucketServer(Path home, Path folder) throws IOException {
        try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            port = free.getLocalPort();
        }
        Files.createDirectories(folder.resolve("data/bucket"));
        ProcessBuilder builder =
                new ProcessBuilder(
                                home.resolve("tools/minio").toString(),
                                "server",
                                "--address",
                                "127.0.0.1:" + port,
                                "--certs-dir",
                                folder.resolve("certs").toString(),
                                folder.resolve("data").toString())
                        .redirectErrorStream(true)
                        .redirectOutput(folder.resolve("log").toFile());
        builder.environment()
                .putAll(Map.of("MINIO_ROOT_USER", "bench", "MINIO_ROOT_PASSWORD", "bench-secret"));
        process = builder.start();
        Runtime.getRuntime().addShutdownHook(new Thread(process::destroyForcibly));
        while (!isReady()) {
            if (!process.isAlive()) {
                throw new IOException(
                        "MinIO did not start: " + Files.readString(folder.resolve("log")));
            }
            LockSupport.parkNanos(50_000_000);
        }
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

    public int port() {
        return port;
    }

    /// The URL of something in the bucket, through this server's port or a link's.
    public static String url(int port, String path) {
        return "'http://127.0.0.1:" + port + "/bucket/" + path + "'";
    }

    @Override
    public void close() {
        Process _ = process.destroyForcibly().onExit().join();
    }
}
