package io.coppice.bench.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;

/// Parses, plans and runs any text as a statement that may only read.
public final class SqlTarget {
    private SqlTarget() {}

    /// Starts the engine before any input is timed.
    public static void fuzzerInitialize() {
        Subject.expectAnswer("SELECT 1".getBytes(UTF_8));
    }

    public static void fuzzerTestOneInput(byte[] input) {
        Subject.expectAnswer(input);
    }
}
