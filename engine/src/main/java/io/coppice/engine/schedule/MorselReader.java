package io.coppice.engine.schedule;

/// Turns a morsel, a small piece of a source, into any number of batches, for one thread.
public interface MorselReader<M> {
    void read(M morsel, Worker worker, Sink sink);
}
