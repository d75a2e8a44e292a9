package io.coppice.formats.input;

import io.coppice.core.error.CoppiceException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/// Finds the lines that people put above a CSV or TSV header. They are dropped only where a header
/// plainly follows, so that a short first row of data is never taken for one.
final class Titles {
    static final int MAX_LINES = 10;
    private static final int SAMPLED_RECORDS = 30;

    private Titles() {}

    /// Takes the titles off a chunk whose columns are unknown.
    ///
    /// @param hasHeader whether the format says that there is a header
    static void skip(Dialect dialect, Chunk chunk, boolean hasHeader) {
        if (dialect.settings().detectHeader()) {
            drop(dialect, chunk, Math.max(0, headerPlace(dialect, chunk, hasHeader)));
        }
    }

    /// How many titles lie above a row that is plainly a header, or -1 if there is no such row.
    static int headerPlace(Dialect dialect, Chunk chunk, boolean hasHeader) {
        List<List<String>> records = firstRecords(dialect, chunk, SAMPLED_RECORDS);
        if (records.isEmpty()) {
            return -1;
        }
        List<String> last = records.getLast();
        // The rows may end in a delimiter that the header lacks.
        int width =
                last.size() > 1
                                && last.getLast().isEmpty()
                                && records.getFirst().size() == last.size() - 1
                        ? last.size() - 1
                        : last.size();
        int titles = 0;
        while (titles < records.size() && isTitle(records.get(titles), width)) {
            titles++;
        }
        if (titles == records.size() || titles > MAX_LINES) {
            return -1;
        }
        List<String> header = records.get(titles);
        List<List<String>> rows = records.subList(titles + 1, records.size());
        boolean overNumbers =
                IntStream.range(0, header.size())
                        .anyMatch(cell -> !header.get(cell).isEmpty() && holdsNumbers(rows, cell));
        boolean announced =
                hasHeader
                        && records.subList(0, titles).stream()
                                .allMatch(title -> title.size() < width);
        return header.stream().noneMatch(Titles::startsLikeNumber) && (overNumbers || announced)
                ? titles
                : -1;
    }

    /// Takes the titles off a chunk, if a row that `isHeader` follows them.
    static void skipTo(Dialect dialect, Chunk chunk, Predicate<List<String>> isHeader) {
        List<List<String>> records = firstRecords(dialect, chunk, MAX_LINES + 1);
        for (int titles = 0;
                titles < records.size() && dialect.settings().detectHeader();
                titles++) {
            int width = records.get(titles).size();
            if (isHeader.test(records.get(titles))) {
                if (records.subList(0, titles).stream().allMatch(title -> isTitle(title, width))) {
                    drop(dialect, chunk, titles);
                }
                return;
            }
        }
    }

    /// A title is shorter than the rows, or is padded to their width with empty cells.
    private static boolean isTitle(List<String> record, int width) {
        return record.size() < width
                || (width > 1
                        && 2 * record.stream().filter(cell -> !cell.isEmpty()).count() <= width);
    }

    private static boolean holdsNumbers(List<List<String>> rows, int cell) {
        List<String> values =
                rows.stream()
                        .filter(row -> cell < row.size() && !row.get(cell).isEmpty())
                        .map(row -> row.get(cell))
                        .toList();
        return !values.isEmpty() && values.stream().allMatch(Titles::startsLikeNumber);
    }

    private static boolean startsLikeNumber(String cell) {
        int first = cell.startsWith("-") ? 1 : 0;
        return first < cell.length() && Character.isDigit(cell.charAt(first));
    }

    /// Up to `limit` records that are not blank, and none from a broken one on.
    private static List<List<String>> firstRecords(Dialect dialect, Chunk chunk, int limit) {
        List<List<String>> records = new ArrayList<>();
        try {
            for (Cells cells = new Cells(dialect, chunk.copy());
                    records.size() < limit && cells.nextFilled(); ) {
                records.add(cells.texts());
            }
            return records;
        } catch (CoppiceException broken) {
            return records;
        }
    }

    private static void drop(Dialect dialect, Chunk chunk, int records) {
        Cells cells = new Cells(dialect, chunk);
        for (int i = 0; i < records; i++) {
            cells.nextFilled();
        }
        cells.consume(chunk);
    }
}
