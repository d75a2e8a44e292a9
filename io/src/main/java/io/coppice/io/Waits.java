package io.coppice.io;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;

/// Lets a read that waits for another server, deep inside a scan, end when its statement or its
/// merge is cancelled.
public final class Waits {
    private static final ScopedValue<Runnable> CHECK = ScopedValue.newInstance();
    private static final long CHECK_MILLIS = 50;

    private Waits() {}

    /// Runs work on this thread.
    ///
    /// @param checkCancelled runs now and then while the work waits, and throws to give up
    public static void during(Runnable checkCancelled, Runnable work) {
        ScopedValue.where(CHECK, checkCancelled).run(work);
    }

    public static <T> T during(Runnable checkCancelled, Supplier<T> work) {
        return ScopedValue.where(CHECK, checkCancelled).call(work::get);
    }

    /// Throws if this thread's work is to stop.
    public static void checkCancelled() {
        CHECK.orElse(() -> {}).run();
    }

    public static <T> T await(Future<T> result) {
        return await(result, Waits::checkCancelled);
    }

    public static <T> T await(Future<T> result, Runnable checkCancelled) {
        while (true) {
            try {
                return result.get(CHECK_MILLIS, TimeUnit.MILLISECONDS);
            } catch (TimeoutException _) {
                checkCancelled.run();
            } catch (InterruptedException interrupted) {
                Thread.currentThread().interrupt();
                throw new CoppiceException(
                        ErrorCode.QUERY_WAS_CANCELLED, "The work was interrupted", interrupted);
            } catch (ExecutionException failed) {
                // Several threads may wait for one result, and each needs an error of its own.
                throw failed.getCause() instanceof CoppiceException coded
                        ? new CoppiceException(coded.code(), coded.getMessage(), coded)
                        : new CoppiceException(
                                ErrorCode.ABORTED, "A read failed: " + failed.getCause(), failed);
            }
        }
    }
}
