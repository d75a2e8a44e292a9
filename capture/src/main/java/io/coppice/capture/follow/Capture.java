package io.coppice.capture.follow;

import io.coppice.capture.source.Footprint;
import io.coppice.capture.source.SourceUrl;
import io.coppice.capture.state.CaptureState;
import io.coppice.capture.state.Definition;
import io.coppice.engine.spi.ViewUpkeep;
import io.coppice.storage.table.Store;
import io.coppice.storage.table.Transaction;
import java.nio.file.Path;
import java.util.function.BiConsumer;
import java.util.function.Function;

/// What the threads of a running capture share. A statement that changes any of it stops them
/// first.
///
/// @param url with the password
public record Capture(
        Store store,
        String name,
        Definition definition,
        SourceUrl url,
        Footprint footprint,
        Path spoolFolder,
        ViewUpkeep views) {
    /// Reads the stored state as it is now.
    <T> T read(Function<CaptureState, T> reader) {
        try (Transaction transaction = store.begin()) {
            return reader.apply(CaptureState.of(transaction.snapshot(), name).orElseThrow());
        }
    }

    void edit(BiConsumer<CaptureState, Transaction> change) {
        // Two threads may find a reason to stop the capture, and the first counts.
        synchronized (this) {
            try (Transaction transaction = store.begin()) {
                change.accept(
                        CaptureState.of(transaction.snapshot(), name).orElseThrow(), transaction);
                transaction.commit();
            }
        }
    }

    Capture with(Definition changed) {
        return new Capture(
                store,
                name,
                changed,
                url,
                changed.footprint(footprint.token()),
                spoolFolder,
                views);
    }
}
