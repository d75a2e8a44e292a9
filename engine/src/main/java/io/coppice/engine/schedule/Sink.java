package io.coppice.engine.schedule;

import io.coppice.core.vector.Batch;

/// Where one thread pushes its batches.
public interface Sink {
    /// Takes some rows.
    ///
    /// @param batch not empty, and good only during this call
    void accept(Batch batch, Worker worker);
}
