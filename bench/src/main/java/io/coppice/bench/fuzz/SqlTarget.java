package io.coppice.bench.fuzz;

/// Parses, plans and runs any text as a statement that may only read.
public final class SqlTarget {
    private SqlTarget() {}

    public static void fuzzerTestOneInput(byte[] input) {
        Subject.expectAnswer(input);
    }
}
