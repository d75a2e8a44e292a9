package io.coppice.cluster;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;

/// Passes TCP connections on to another port of loopback, unless the link is cut.
public final class Relay implements AutoCloseable {
    private static final InetAddress LOOPBACK = InetAddress.ofLiteral("127.0.0.1");

    private final ServerSocket listener = new ServerSocket(0, 100, LOOPBACK);
    private final Set<Socket> open = ConcurrentHashMap.newKeySet();
    private final AtomicReference<Trap> trap = new AtomicReference<>();
    private volatile int target;
    private volatile boolean cut;
    private volatile boolean stalled;

    /// Breaks the connection at the first request that passes a test, so that it gets no answer.
    ///
    /// @param delivers whether the request still arrives
    public record Trap(Predicate<String> request, boolean delivers, Runnable then) {}

    public Relay(int target) throws IOException {
        this.target = target;
        Thread.ofPlatform().daemon().start(this::accept);
    }

    public String address() {
        return "127.0.0.1:" + listener.getLocalPort();
    }

    public void pointTo(int port) {
        target = port;
    }

    /// Resets all connections, and refuses new ones.
    public void cut() {
        cut = true;
        open.forEach(this::shut);
    }

    /// Holds all bytes back, as a pulled cable does.
    public void stall() {
        stalled = true;
    }

    public void heal() {
        cut = false;
        stalled = false;
    }

    public void set(Trap next) {
        trap.set(next);
    }

    private void accept() {
        while (!listener.isClosed()) {
            try {
                connect(listener.accept());
            } catch (IOException _) {
                // The target is down, or the relay is closed.
            }
        }
    }

    private void connect(Socket client) throws IOException {
        Socket server;
        try {
            server = new Socket(LOOPBACK, target);
        } catch (IOException failure) {
            client.close();
            throw failure;
        }
        for (Socket socket : List.of(client, server)) {
            socket.setTcpNoDelay(true);
            open.add(socket);
        }
        Thread.ofPlatform().daemon().start(() -> pump(client, server, true));
        Thread.ofPlatform().daemon().start(() -> pump(server, client, false));
        if (cut) {
            shut(client);
        }
    }

    private void pump(Socket from, Socket to, boolean requests) {
        byte[] bytes = new byte[64 << 10];
        try {
            for (int count; (count = from.getInputStream().read(bytes)) >= 0 && !cut; ) {
                while (stalled && !from.isClosed()) {
                    Thread.sleep(10);
                }
                Trap armed = requests ? trap.get() : null;
                if (armed != null
                        && armed.request.test(new String(bytes, 0, count, ISO_8859_1))
                        && trap.compareAndSet(armed, null)) {
                    open.remove(to);
                    stalled = true;
                    to.getOutputStream().write(bytes, 0, armed.delivers ? count : 0);
                    Thread.sleep(300);
                    armed.then.run();
                    shut(from);
                    stalled = false;
                    return;
                }
                to.getOutputStream().write(bytes, 0, count);
            }
        } catch (IOException | InterruptedException _) {
            // Either side has left.
        } finally {
            shut(from);
            shut(to);
        }
    }

    private void shut(Socket socket) {
        open.remove(socket);
        try {
            socket.close();
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    @Override
    public void close() throws IOException {
        listener.close();
        cut();
    }
}
