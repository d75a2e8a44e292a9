package io.coppice.capture.copy;

/// Waits for threads.
public final class Threads {
    private Threads() {}

    /// Goes on waiting through an interrupt, since the thread may hold a transaction.
    public static void join(Thread thread) {
        boolean interrupted = false;
        while (thread.isAlive()) {
            try {
                thread.join();
            } catch (InterruptedException _) {
                interrupted = true;
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }
}
