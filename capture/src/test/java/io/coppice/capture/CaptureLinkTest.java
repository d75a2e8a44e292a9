package io.coppice.capture;

import static org.assertj.core.api.Assertions.assertThat;

import io.coppice.testing.TestDatabase;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;

/// A link to the source that stalls, and stays open.
class CaptureLinkTest extends CaptureFixture {
    private final InetAddress loopback = InetAddress.getLoopbackAddress();

    /// How many more bytes the source gets through.
    private final AtomicLong allowance = new AtomicLong(Long.MAX_VALUE);

    private final AtomicBoolean stalled = new AtomicBoolean();

    @Test
    void aStallWithinATransactionShowsNoneOfItAndLosesNothing() throws IOException {
        source.run("CREATE TABLE events (id int PRIMARY KEY, note text)");
        int port = URI.create(source.url()).getPort();
        try (ServerSocket link = new ServerSocket(0, 50, loopback)) {
            Thread.ofVirtual().start(() -> relay(link, port));
            coppice.capture(source.url().replace(":" + port, ":" + link.getLocalPort()), "");
            coppice.sync();

            allowance.set(500_000);
            try {
                source.run(
                        "INSERT INTO events SELECT n, md5(n::text) FROM generate_series(1, 20000) n");
                TestDatabase.await(stalled::get);
                assertThat(coppice.value("SELECT count() FROM shop.events")).isEqualTo("0");
                TestDatabase.await(() -> tableState("events", "state").equals("stalled"));
                assertThat(
                                coppice.value(
                                        "SELECT state, lag_seconds > 0, last_error FROM system.captures"))
                        .startsWith("stalled|1|The source has sent nothing for");
            } finally {
                allowance.set(Long.MAX_VALUE);
            }
            coppice.assertEqualsSource();
            assertThat(coppice.value("SELECT count() FROM shop._changes WHERE kind = 'insert'"))
                    .isEqualTo("20000");
            assertThat(tableState("events", "state")).isEqualTo("streaming");
            coppice.run("ALTER CAPTURE shop PAUSE");
            assertThat(tableState("events", "state")).isEqualTo("paused");
            coppice.run("DROP CAPTURE shop");
            assertThat(tableState("events", "state")).isEqualTo("removed");
        }
    }

    private void relay(ServerSocket link, int port) {
        try {
            while (true) {
                Socket near = link.accept();
                Socket far = new Socket(loopback, port);
                Thread.ofVirtual().start(() -> pass(near, far, new AtomicLong(Long.MAX_VALUE)));
                Thread.ofVirtual().start(() -> pass(far, near, allowance));
            }
        } catch (IOException _) {
            // The test has closed the link.
        }
    }

    private void pass(Socket from, Socket to, AtomicLong allowed) {
        byte[] buffer = new byte[8192];
        try (from;
                to) {
            for (int length; (length = from.getInputStream().read(buffer)) >= 0; ) {
                allowed.addAndGet(-length);
                while (allowed.get() < 0) {
                    stalled.set(true);
                    LockSupport.parkNanos(Duration.ofMillis(10).toNanos());
                }
                to.getOutputStream().write(buffer, 0, length);
            }
        } catch (IOException _) {
            // One side has hung up, and now the other is closed too.
        }
    }
}
