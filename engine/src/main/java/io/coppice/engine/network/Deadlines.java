package io.coppice.engine.network;

import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;

/// The times by which a connection must have logged in, and have taken what is being written to it.
/// A socket's own timeout covers neither, so the [Listener] asks every second.
public final class Deadlines {
    private static final long NONE = Long.MAX_VALUE;

    private final long epoch = System.nanoTime();
    private final Duration patience;
    private volatile long login;
    private volatile long write = NONE;

    public Deadlines(Duration login, Duration patience) {
        this.login = login.toNanos();
        this.patience = patience;
    }

    public void loggedIn() {
        login = NONE;
    }

    public void write(OutputStream output, byte[] bytes, int offset, int length)
            throws IOException {
        write = System.nanoTime() - epoch + patience.toNanos();
        try {
            output.write(bytes, offset, length);
        } finally {
            write = NONE;
        }
    }

    public boolean isOverdue() {
        return System.nanoTime() - epoch > Math.min(login, write);
    }
}
