package io.coppice.bench.bucket;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntConsumer;

/// Passes connections on to an HTTP server, holds each request up, and counts. A request begins
/// where a client speaks after the server has.
public final class SlowLink implements AutoCloseable {
    private final ServerSocket listener =
            new ServerSocket(0, 1024, InetAddress.getLoopbackAddress());
    private final AtomicLong requests = new AtomicLong();
    private final AtomicLong answeredBytes = new AtomicLong();
    private final int serverPort;
    private final Duration delay;

    public SlowLink(int serverPort, Duration delay) throws IOException {
        this.serverPort = serverPort;
        this.delay = delay;
        Thread.ofPlatform()
                .daemon()
                .start(() -> {
                    try {
                        while (true) {
                            Socket client = listener.accept();
                            Thread.ofPlatform().daemon().start(() -> serve(client));
                        }
                    } catch (IOException _) {
                        // The link is closed.
                    }
                });
    }

    public int port() {
        return listener.getLocalPort();
    }

    public long requests() {
        return requests.get();
    }

    public long answeredBytes() {
        return answeredBytes.get();
    }

    private void serve(Socket client) {
        try (client;
                Socket server = new Socket(InetAddress.getLoopbackAddress(), serverPort)) {
            client.setTcpNoDelay(true);
            server.setTcpNoDelay(true);
            AtomicBoolean answered = new AtomicBoolean(true);
            Thread.ofPlatform()
                    .daemon()
                    .start(() ->
                            pump(
                                    server,
                                    client,
                                    bytes -> {
                                        answered.set(true);
                                        answeredBytes.addAndGet(bytes);
                                    }));
            pump(
                    client,
                    server,
                    _ -> {
                        if (answered.getAndSet(false)) {
                            requests.incrementAndGet();
                            LockSupport.parkNanos(delay.toNanos());
                        }
                    });
        } catch (IOException _) {
            // The client will say that it got no answer.
        }
    }

    private static void pump(Socket from, Socket to, IntConsumer beforeEach) {
        byte[] buffer = new byte[1 << 16];
        try (from;
                to) {
            for (int count; (count = from.getInputStream().read(buffer)) > 0; ) {
                beforeEach.accept(count);
                to.getOutputStream().write(buffer, 0, count);
            }
        } catch (IOException _) {
            // One side has hung up.
        }
    }

    @Override
    public void close() throws IOException {
        listener.close();
    }
}
