package io.coppice.formats.input;

import io.coppice.core.error.CoppiceException;

/// Tells which delimiter a CSV file uses.
final class Delimiters {
    private static final int SAMPLED_RECORDS = 100;

    private Delimiters() {}

    /// The first of comma, semicolon, tab and bar that gives the first records all the same number
    /// of fields, and more than one. Without such a one, the comma.
    static Dialect guess(Dialect plain, byte[] bytes, int from, int to, boolean complete) {
        for (byte delimiter : new byte[] {',', ';', '\t', '|'}) {
            Dialect candidate = plain.withDelimiter(delimiter);
            int end = complete ? to : new RecordEnds(candidate).last(bytes, from, to);
            if (splitsEvenly(new Cells(candidate, new Chunk(bytes, from, end, 1, 1).copy()))) {
                return candidate;
            }
        }
        return plain;
    }

    private static boolean splitsEvenly(Cells cells) {
        try {
            int width = cells.nextFilled() ? cells.count : 0;
            for (int i = 0; i < SAMPLED_RECORDS && width > 1 && cells.nextFilled(); i++) {
                width = cells.count == width ? width : 0;
            }
            return width > 1;
        } catch (CoppiceException notThisDelimiter) {
            return false;
        }
    }
}
