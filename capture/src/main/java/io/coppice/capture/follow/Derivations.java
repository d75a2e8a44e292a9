package io.coppice.capture.follow;

import io.coppice.capture.source.SourceConnection;
import io.coppice.capture.source.SourceDerivations;
import io.coppice.capture.source.SourceException;
import io.coppice.capture.state.CaptureState;
import io.coppice.capture.state.Definition;

/// Keeps the stored views and generated columns in step with the source's.
final class Derivations {
    /// A large catalog is read no more than this part of the time.
    private static final int REST_FACTOR = 20;

    private final Capture capture;
    private String fingerprint = "";
    private long due = System.nanoTime();

    Derivations(Capture capture) {
        this.capture = capture;
    }

    /// @param forced whether to look even if that was done a moment ago
    void refresh(SourceConnection source, boolean forced) {
        long start = System.nanoTime();
        if (capture.definition().mode() != Definition.Mode.RUNNING
                || (!forced && start - due < 0)) {
            return;
        }
        String now = SourceDerivations.fingerprint(source);
        due =
                start
                        + Math.max(
                                capture.definition().settings().pollInterval().toNanos(),
                                REST_FACTOR * (System.nanoTime() - start));
        if (now.equals(fingerprint)) {
            return;
        }
        try {
            SourceDerivations read =
                    SourceDerivations.read(
                            source, capture.footprint(), capture.read(CaptureState::selection));
            capture.edit((state, transaction) -> state.save(transaction, read));
            fingerprint = now;
        } catch (SourceException failure) {
            // A statement has locked one of the tables. The next look comes after it.
            if (!failure.isInUse()) {
                throw failure;
            }
        }
    }
}
