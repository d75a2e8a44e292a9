package io.coppice.formats.input;

import io.coppice.core.error.CoppiceException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;

/// Tells which delimiter a CSV file uses.
final class Delimiters {
    private static final int SAMPLED_RECORDS = 100;

    private Delimiters() {}

    /// Of comma, semicolon, tab and bar, the one that splits the first records evenly with the
    /// fewest titles above them. The earlier wins a tie, except that commas between digits alone
    /// may be decimal. Without such a one, the comma.
    ///
    /// @param columns how many are expected, or 0
    static Dialect guess(
            Dialect plain, byte[] bytes, int from, int to, boolean complete, int columns) {
        Dialect best = plain;
        int fewest = Integer.MAX_VALUE;
        for (byte delimiter : new byte[] {',', ';', '\t', '|'}) {
            Dialect candidate = plain.withDelimiter(delimiter);
            Chunk sample =
                    new Chunk(
                            bytes,
                            from,
                            complete ? to : new RecordEnds(candidate).last(bytes, from, to),
                            1,
                            1);
            List<Integer> widths = widths(candidate, sample);
            if (delimiter == ','
                    && columns > 0
                    && (columns == 1 || (!widths.isEmpty() && widths.getFirst() == columns))) {
                return plain;
            }
            int titles = titles(widths);
            int rank = 2 * titles + (delimiter == ',' && hasOnlyDecimalCommas(sample) ? 1 : 0);
            // Lines that split unevenly may be one column whose text has that character.
            if (titles >= 0
                    && rank < fewest
                    && (titles == 0
                            || columns > 0
                            || Titles.headerPlace(candidate, sample, false) >= 0)) {
                best = candidate;
                fewest = rank;
            }
        }
        return best;
    }

    /// The number of cells in each of the first records, or nothing if the delimiter breaks one.
    private static List<Integer> widths(Dialect dialect, Chunk sample) {
        List<Integer> widths = new ArrayList<>();
        try {
            for (Cells cells = new Cells(dialect, sample.copy());
                    widths.size() <= SAMPLED_RECORDS && cells.nextFilled(); ) {
                widths.add(cells.count);
            }
            return widths;
        } catch (CoppiceException notThisDelimiter) {
            return List.of();
        }
    }

    /// How many records lie above the run of the commonest width, each stray one below counting as
    /// many; -1 if there is no such run.
    private static int titles(List<Integer> widths) {
        int width =
                widths.stream()
                        .distinct()
                        .max(
                                Comparator.<Integer>comparingInt(
                                                each -> Collections.frequency(widths, each))
                                        .thenComparingInt(each -> each))
                        .orElse(0);
        int above = widths.indexOf(width);
        int even = Collections.frequency(widths, width);
        return width < 2 || above > Titles.MAX_LINES
                ? -1
                : above + Titles.MAX_LINES * (widths.size() - above - even);
    }

    private static boolean hasOnlyDecimalCommas(Chunk sample) {
        byte[] bytes = sample.bytes;
        for (int at = sample.start; at < sample.end; at++) {
            if (bytes[at] == ','
                    && !(at > sample.start
                            && at + 1 < sample.end
                            && Character.isDigit(bytes[at - 1])
                            && Character.isDigit(bytes[at + 1]))) {
                return false;
            }
        }
        return true;
    }
}
