package io.coppice.engine.network;

import com.sun.management.UnixOperatingSystemMXBean;
import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import java.lang.management.ManagementFactory;
import org.jspecify.annotations.Nullable;

/// Keeps the connections of all ports to half of the descriptors that the process has left, so that
/// a crowd of clients cannot keep it from opening a part, a spill or its own log.
public final class ConnectionBudget {
    /// The limit is the process's, whatever the number of engines.
    public static final ConnectionBudget SHARED = new ConnectionBudget();

    /// So many are let in without asking the system, which would slow a server's start.
    private static final int FEWEST = 4;

    private int open;
    private long most;

    private ConnectionBudget() {}

    /// Counts a new connection, or returns false if it must be closed at once. A few are counted
    /// beyond the budget, to be told of it.
    public synchronized boolean tryAcquire() {
        if (open >= FEWEST && open >= most() + most() / 4) {
            return false;
        }
        open++;
        return true;
    }

    public synchronized void release() {
        open--;
    }

    /// What to answer the newest connection, if it is one too many.
    public synchronized @Nullable CoppiceException refusal() {
        return open <= FEWEST || open <= most()
                ? null
                : new CoppiceException(
                        ErrorCode.TOO_MANY_SIMULTANEOUS_QUERIES,
                        most()
                                + " connections are open already, and the limit on open files allows no more. Try again later, or start the server with a higher ulimit -n");
    }

    private long most() {
        if (most == 0) {
            most =
                    ManagementFactory.getOperatingSystemMXBean()
                                    instanceof UnixOperatingSystemMXBean system
                            ? Math.max(
                                    FEWEST,
                                    (system.getMaxFileDescriptorCount()
                                                    - system.getOpenFileDescriptorCount()
                                                    + open)
                                            / 2)
                            : Integer.MAX_VALUE;
        }
        return most;
    }
}
