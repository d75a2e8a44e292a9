package io.coppice.cluster.replica.transfer;

import io.coppice.cluster.replica.keeper.Roster;
import io.coppice.cluster.replica.log.SharedFile;
import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.storage.table.Terms;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;

/// Has other replicas take an entry's files **before** it is committed. So an entry in the log has
/// its quorum, and one that misses it leaves nothing behind.
public final class Quorum {
    private static final int ATTEMPTS = 3;
    private static final Duration PAUSE = Duration.ofMillis(200);
    private static final long POLL_MILLIS = 100;

    private Quorum() {}

    /// Asks all of `others`, and returns as soon as enough have the files.
    ///
    /// @param copies counts this replica's own
    public static void gather(
            Calls calls,
            List<Roster.Member> others,
            List<SharedFile> files,
            int copies,
            Terms terms,
            Executor threads) {
        if (others.size() + 1 < copies) {
            throw tooFew(
                    copies,
                    "only "
                            + (others.size() + 1)
                            + (others.isEmpty() ? " is" : " are")
                            + " active");
        }
        // From each replica, why it failed, or nothing.
        BlockingQueue<String> answers = new LinkedBlockingQueue<>();
        AtomicBoolean over = new AtomicBoolean();
        others.forEach(other -> threads.execute(() -> answers.add(ask(calls, other, files, over))));
        List<String> failures = new ArrayList<>();
        long deadline = System.nanoTime() + terms.quorumTimeout().toNanos();
        try {
            for (int held = 1; held < copies; ) {
                terms.checkCancelled().run();
                if (others.size() + 1 - failures.size() < copies) {
                    throw tooFew(copies, "these failed: " + String.join("; ", failures));
                }
                if (System.nanoTime() - deadline > 0) {
                    throw tooFew(copies, "only " + held + " had them within insert_quorum_timeout");
                }
                String failure = answers.poll(POLL_MILLIS, TimeUnit.MILLISECONDS);
                if (failure != null && failure.isEmpty()) {
                    held++;
                } else if (failure != null) {
                    failures.add(failure);
                }
            }
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
            throw new CoppiceException(
                    ErrorCode.QUERY_WAS_CANCELLED, "The statement was interrupted", interrupted);
        } finally {
            over.set(true);
        }
    }

    private static String ask(
            Calls calls, Roster.Member other, List<SharedFile> files, AtomicBoolean over) {
        for (int attempt = 1; ; attempt++) {
            try {
                calls.place(other, files);
                return "";
            } catch (IOException | RuntimeException failure) {
                LockSupport.parkNanos(PAUSE.toNanos());
                if (attempt == ATTEMPTS || over.get()) {
                    return Calls.describe(other, failure);
                }
            }
        }
    }

    public static CoppiceException tooFew(int copies, String cause) {
        return new CoppiceException(
                ErrorCode.TOO_FEW_LIVE_REPLICAS,
                "The rows must be on "
                        + copies
                        + " replicas, and "
                        + cause
                        + ". Nothing was changed. A replica that is gone for good can be removed with SYSTEM DROP REPLICA");
    }
}
