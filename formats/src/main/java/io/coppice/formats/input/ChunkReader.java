package io.coppice.formats.input;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.formats.FormatSettings;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/// Cuts a stream into chunks of whole records. One thread uses it at a time.
final class ChunkReader {
    private static final int FIRST_READ_BYTES = 4096;
    private static final int CHUNK_BYTES = 384 * 1024;
    static final int MAX_RECORD_BYTES = 128 << 20;

    private final InputStream stream;
    private final String name;
    private final Dialect dialect;
    private final RecordEnds ends;
    private final List<String> statedNames;

    /// Whether no quote has shown yet if they are syntax or text.
    private boolean undecided;

    private byte[] buffer = new byte[FIRST_READ_BYTES];
    private int start;
    private int end;
    private boolean exhausted;
    private long line = 1;
    private long record = 1;

    /// @param columns how many the rows are to fill, or 0 if that is unknown
    ChunkReader(
            InputStream raw,
            String name,
            InputFormat format,
            FormatSettings settings,
            int columns) {
        this.name = name;
        InputFormat.Syntax syntax = format.syntax();
        try {
            InputStream text = Encodings.asUtf8(Compression.unpacked(raw, name, settings), name);
            JsonDocument document = format.document() ? new JsonDocument(text, name) : null;
            stream = document == null ? text : document;
            statedNames = document == null ? List.of() : document.names();
        } catch (IOException failure) {
            throw unreadable(name, failure);
        }
        fill(FIRST_READ_BYTES);
        if (!exhausted) {
            fill(CHUNK_BYTES);
        }
        boolean csv = syntax == InputFormat.Syntax.CSV;
        boolean returnsOnly =
                ByteSearch.count(buffer, 0, end, '\r') > 2 * ByteSearch.count(buffer, 0, end, '\n')
                        && !endsInLineFeed(csv);
        byte newline = (byte) (returnsOnly ? '\r' : '\n');
        for (int skipped =
                        csv
                                ? settings.csvSkippedLines()
                                : syntax == InputFormat.Syntax.TSV ? settings.tsvSkippedLines() : 0;
                skipped > 0;
                skipped--) {
            skipLine(newline);
        }
        Dialect plain =
                new Dialect(
                        name,
                        syntax,
                        csv ? settings.csvDelimiterOrComma() : (byte) '\t',
                        newline,
                        settings);
        if (csv
                && end - start > 5
                && new String(buffer, start, 6, StandardCharsets.ISO_8859_1)
                        .matches("sep=[,;|\t][\r\n]")) {
            dialect = plain.withDelimiter(buffer[start + 4]);
            skipLine(newline);
        } else {
            dialect =
                    csv && settings.csvDelimiter() == 0
                            ? Delimiters.guess(plain, buffer, start, end, exhausted, columns)
                            : syntax == InputFormat.Syntax.TSV
                                    ? SpreadsheetTsv.guess(
                                            plain, format, buffer, start, end, exhausted, columns)
                                    : plain;
        }
        ends = new RecordEnds(dialect);
        undecided =
                format.loose()
                        && dialect.syntax() == InputFormat.Syntax.TSV
                        && ByteSearch.find(buffer, start, end, '"') == end;
    }

    /// Whether a line feed lies outside quotes, which makes carriage returns mere data or padding.
    private boolean endsInLineFeed(boolean csv) {
        boolean quoted = false;
        for (int at = 0; at < end; at++) {
            quoted ^= csv && buffer[at] == '"';
            if (buffer[at] == '\n' && !quoted) {
                return true;
            }
        }
        return false;
    }

    Dialect dialect() {
        return dialect;
    }

    /// The names that a JSON document gives its columns, if any.
    List<String> statedNames() {
        return statedNames;
    }

    private void skipLine(byte newline) {
        while (ByteSearch.find(buffer, start, end, newline) == end && !exhausted) {
            start = end;
            fill(CHUNK_BYTES);
        }
        start = Math.min(end, ByteSearch.find(buffer, start, end, newline) + 1);
        line++;
    }

    /// The next chunk, or `null` at the end. The last one may end in a broken record, for the
    /// parser to report.
    @Nullable Chunk next() {
        while (start < end || !exhausted) {
            if (!exhausted && end - start < CHUNK_BYTES / 2) {
                fill(CHUNK_BYTES);
            }
            int last = ends.last(buffer, start, end);
            int cut = exhausted ? end : last;
            if (cut > start) {
                Chunk chunk = new Chunk(buffer, start, cut, line, record);
                if (undecided) {
                    SpreadsheetTsv.checkLater(dialect, chunk);
                    undecided = ByteSearch.find(buffer, start, cut, '"') == cut;
                }
                line += ByteSearch.count(buffer, start, cut, dialect.newline());
                record += ends.records();
                start = cut;
                return chunk;
            }
            if (end - start >= MAX_RECORD_BYTES) {
                throw dialect.error(
                        "line " + line,
                        "the row is longer than the limit of 128 MiB. Is a quote or a bracket left open?");
            }
            if (!exhausted) {
                fill(Math.min(MAX_RECORD_BYTES, 4 * (end - start)));
            }
        }
        return null;
    }

    /// Moves what is left to a new buffer, since a chunk may hold the old one, and reads until that
    /// is full.
    private void fill(int capacity) {
        int kept = end - start;
        byte[] next = new byte[Math.max(capacity, kept + FIRST_READ_BYTES)];
        System.arraycopy(buffer, start, next, 0, kept);
        buffer = next;
        start = 0;
        try {
            end = kept + stream.readNBytes(buffer, kept, buffer.length - kept);
        } catch (IOException failure) {
            throw unreadable(name, failure);
        }
        exhausted = end < buffer.length;
    }

    static CoppiceException unreadable(String name, IOException failure) {
        return new CoppiceException(
                ErrorCode.CANNOT_READ_FROM_FILE_DESCRIPTOR,
                "Cannot read "
                        + name
                        + ": "
                        + Objects.requireNonNullElse(failure.getMessage(), "it is cut short"),
                failure);
    }
}
