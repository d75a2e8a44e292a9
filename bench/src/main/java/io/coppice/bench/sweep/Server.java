package io.coppice.bench.sweep;

import java.io.IOException;

/// An engine that the sweep asks.
public interface Server {
    /// The answer, as TabSeparated.
    String ask(String sql) throws IOException;

    long pid();
}
