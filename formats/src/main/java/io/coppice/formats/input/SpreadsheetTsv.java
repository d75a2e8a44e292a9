package io.coppice.formats.input;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.stream.Stream;

/// Tells whether TSV is spelled as a spreadsheet saves it, which is CSV with another delimiter:
/// with quotes, and without backslash escapes.
final class SpreadsheetTsv {
    private SpreadsheetTsv() {}

    /// The dialect that the first bytes are in.
    ///
    /// @param columns how many are expected, or 0
    static Dialect guess(
            Dialect tsv,
            InputFormat format,
            byte[] bytes,
            int from,
            int to,
            boolean complete,
            int columns) {
        if (!format.loose() && format.headerRows() == 0) {
            return tsv;
        }
        Dialect tabs =
                new Dialect(
                        tsv.name(),
                        InputFormat.Syntax.CSV,
                        tsv.delimiter(),
                        tsv.newline(),
                        tsv.settings());
        if (!format.loose()) {
            return startsWithQuotedNames(bytes, from, to, tsv.newline()) ? tabs : tsv;
        }
        int end = complete ? to : new RecordEnds(tabs).last(bytes, from, to);
        if (ByteSearch.find(bytes, from, end, '\t') == end) {
            // One column of text may hold commas too, so it takes a header or the expected width to
            // tell.
            Dialect other =
                    Delimiters.guess(
                            tabs.withDelimiter((byte) ','), bytes, from, to, complete, columns);
            if (columns > 1
                    || (columns == 0
                            && Titles.headerPlace(other, new Chunk(bytes, from, end, 1, 1), false)
                                    >= 0)) {
                return other;
            }
        }
        return quotesAreSyntax(bytes, from, end, tsv.newline()) ? tabs : tsv;
    }

    private static boolean startsWithQuotedNames(byte[] bytes, int from, int to, byte newline) {
        String line =
                new String(bytes, from, ByteSearch.find(bytes, from, to, newline) - from, UTF_8)
                        .stripTrailing();
        return Stream.of(line.split("\t", -1))
                .allMatch(
                        name -> name.length() > 2 && name.startsWith("\"") && name.endsWith("\""));
    }

    /// Whether every quote encloses a whole cell or is doubled inside one, and some cell needs its
    /// quotes or lies in the first row.
    private static boolean quotesAreSyntax(byte[] bytes, int from, int to, byte newline) {
        int firstRowEnd = ByteSearch.find(bytes, from, to, newline);
        boolean needed = false;
        for (int open = ByteSearch.find(bytes, from, to, '"'); open < to; ) {
            int close = ByteSearch.find(bytes, open + 1, to, '"');
            while (close + 1 < to && bytes[close + 1] == '"') {
                close = ByteSearch.find(bytes, close + 2, to, '"');
            }
            if (close == to
                    || (open > from && !isBreak(bytes[open - 1]))
                    || (close + 1 < to && !isBreak(bytes[close + 1]))) {
                return false;
            }
            needed |=
                    open < firstRowEnd
                            || ByteSearch.find(bytes, open + 1, close, '"', ',', ';') < close
                            || ByteSearch.find(bytes, open + 1, close, '\t', '\n', '\r') < close;
            open = ByteSearch.find(bytes, close + 1, to, '"');
        }
        return needed;
    }

    private static boolean isBreak(byte value) {
        return value == '\t' || value == '\n' || value == '\r';
    }

    /// Refuses a later chunk that is a spreadsheet's, where the first gave no sign of that.
    static void checkLater(Dialect dialect, Chunk chunk) {
        int quote = ByteSearch.find(chunk.bytes, chunk.start, chunk.end, '"');
        if (quote < chunk.end
                && quotesAreSyntax(chunk.bytes, chunk.start, chunk.end, dialect.newline())) {
            throw dialect.error(
                    "line "
                            + (chunk.firstLine
                                    + ByteSearch.count(
                                            chunk.bytes, chunk.start, quote, dialect.newline())),
                    "values are in quotes from here on. Name the format: CSV if a spreadsheet saved the file, or TSV if the quotes belong to the values");
        }
    }
}
