package io.coppice.formats.input;

import io.coppice.core.error.CoppiceException;
import io.coppice.core.error.ErrorCode;
import io.coppice.formats.FormatSettings;
import io.coppice.formats.outline.Expected;
import io.coppice.formats.outline.Outline;
import io.coppice.formats.outline.SpreadsheetTsv;
import io.coppice.formats.packing.Compression;
import io.coppice.formats.packing.Encodings;
import io.coppice.formats.text.ByteSearch;
import io.coppice.formats.text.Chunk;
import io.coppice.formats.text.RecordEnds;
import io.coppice.formats.text.Syntax;
import io.coppice.formats.text.TextDialect;
import io.coppice.formats.workbook.SheetText;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/// Cuts a stream into chunks of whole records. One thread uses it at a time.
final class ChunkReader implements Closeable {
    private static final int FIRST_READ_BYTES = 4096;
    private static final int CHUNK_BYTES = 384 * 1024;

    /// So much of a table is held back for its last chunk, whose lines tell totals and footers from
    /// rows.
    private static final int TAIL_BYTES = 32 * 1024;

    static final int MAX_RECORD_BYTES = 128 << 20;

    private final InputStream stream;
    private final String name;
    private final TextDialect dialect;
    private final @Nullable Outline outline;
    private final RecordEnds ends;
    private final List<String> statedNames;
    private final boolean checksEncoding;

    /// Whether the input was taken for TSV with escapes, where it could have been a spreadsheet's.
    private final boolean guessedTsv;

    // Buffers of which one chunk is the only use, and those of them that are done with.
    private final Set<Chunk> soleChunks = ConcurrentHashMap.newKeySet();
    private final Queue<byte[]> spareBuffers = new ConcurrentLinkedQueue<>();
    private boolean bufferHasChunk;

    private boolean sawQuotes;

    private byte[] buffer = new byte[FIRST_READ_BYTES];
    private int start;
    private int end;
    private boolean exhausted;
    private boolean begun;
    private long line = 1;
    private long record = 1;

    ChunkReader(
            InputStream raw,
            String name,
            InputFormat format,
            Expected expected,
            FormatSettings given,
            Consumer<String> notices) {
        this.name = name;
        boolean workbook = format.syntax() == Syntax.WORKBOOK;
        FormatSettings settings =
                workbook
                        ? given.with("format_csv_delimiter", ",")
                                .with("input_format_csv_backslash_escapes", "0")
                        : given;
        checksEncoding =
                !workbook
                        && !settings.isBinaryText()
                        && (settings.encoding() != null || expected.columns().isEmpty());
        InputStream text = null;
        try {
            text =
                    workbook
                            ? SheetText.open(raw, name, settings, notices)
                            : Encodings.asUtf8(
                                    Compression.unpackedText(raw, name, settings), settings);
            JsonDocument document = format.document() ? new JsonDocument(text, name) : null;
            stream = document == null ? text : document;
            statedNames = document == null ? List.of() : document.names();
            Syntax syntax = workbook ? Syntax.CSV : format.syntax();
            TextDialect plain = begin(syntax, settings);
            outline =
                    syntax == Syntax.CSV || syntax == Syntax.TSV
                            ? findTable(plain, format.loose(), expected, notices)
                            : null;
            dialect = outline == null ? plain : outline.dialect();
        } catch (IOException failure) {
            IOUtils.closeQuietly(text);
            throw unreadable(name, failure);
        } catch (RuntimeException failure) {
            IOUtils.closeQuietly(text);
            throw failure;
        }
        ends = new RecordEnds(dialect);
        guessedTsv = format.loose() && dialect.syntax() == Syntax.TSV;
        sawQuotes = guessedTsv && ByteSearch.find(buffer, start, end, '"') < end;
    }

    /// Reads the first bytes, drops the lines that the settings name, and gives the dialect so far.
    private TextDialect begin(Syntax syntax, FormatSettings settings) {
        fill(FIRST_READ_BYTES);
        if (!exhausted) {
            fill(CHUNK_BYTES);
        }
        // Text in UTF-16 would pass for UTF-8, with a zero beside each letter.
        if (checksEncoding
                && end > 3
                && (buffer[0] == 0 ? buffer[2] == 0 : buffer[1] == 0 && buffer[3] == 0)) {
            throw TextDialect.error(
                    name,
                    "line 1",
                    "every other byte is zero, so the text is not UTF-8. " + Encodings.ADVICE);
        }
        boolean csv = syntax == Syntax.CSV;
        boolean returnsOnly =
                ByteSearch.count(buffer, 0, end, '\r') > 2 * ByteSearch.count(buffer, 0, end, '\n')
                        && !endsInLineFeed(csv);
        byte newline = (byte) (returnsOnly ? '\r' : '\n');
        for (int skipped =
                        csv
                                ? settings.csvSkippedLines()
                                : syntax == Syntax.TSV ? settings.tsvSkippedLines() : 0;
                skipped > 0 && (start < end || !exhausted);
                skipped--) {
            skipLine(newline);
        }
        if (start > 0 && !exhausted) {
            fill(CHUNK_BYTES);
        }
        return new TextDialect(
                name,
                syntax,
                csv ? settings.csvDelimiterOrComma() : (byte) '\t',
                newline,
                settings);
    }

    private Outline findTable(
            TextDialect given, boolean loose, Expected expected, Consumer<String> notices) {
        boolean csv = given.syntax() == Syntax.CSV;
        boolean hinted =
                (csv || loose)
                        && end - start > 5
                        && buffer[start] == 's'
                        && new String(buffer, start, 6, StandardCharsets.ISO_8859_1)
                                .matches("sep=[,;|\t][\r\n]");
        TextDialect plain =
                hinted ? given.withSyntax(Syntax.CSV).withDelimiter(buffer[start + 4]) : given;
        if (hinted) {
            skipLine(plain.newline());
        }
        while (!exhausted && new RecordEnds(plain, true).last(buffer, start, end) == start) {
            grow();
        }
        Chunk first = new Chunk(buffer, start, end, line, record);
        Outline found =
                Outline.find(
                        plain,
                        !hinted && (csv ? plain.settings().csvDelimiter() == 0 : loose),
                        first,
                        exhausted,
                        expected,
                        notices);
        checkEncoding(first.start, plain.newline());
        start = first.start;
        line = first.firstLine;
        return found;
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

    TextDialect dialect() {
        return dialect;
    }

    /// The table of CSV or TSV, whose titles and header are in no chunk. Other formats have none.
    @Nullable Outline outline() {
        return outline;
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
            int last =
                    ends.last(buffer, start, outline == null || exhausted ? end : end - TAIL_BYTES);
            int cut = exhausted ? end : last;
            if (cut > start) {
                checkEncoding(cut, dialect.newline());
                Chunk chunk = new Chunk(buffer, start, cut, line, record);
                if (guessedTsv) {
                    SpreadsheetTsv.checkLater(dialect, chunk, sawQuotes);
                    sawQuotes = sawQuotes || ByteSearch.find(buffer, start, cut, '"') < cut;
                }
                if (exhausted && outline != null) {
                    outline.seeEnd(chunk, !begun);
                }
                if (begun
                        && !bufferHasChunk
                        && !exhausted
                        && end - cut < CHUNK_BYTES / 2
                        && buffer.length == CHUNK_BYTES) {
                    soleChunks.add(chunk);
                }
                bufferHasChunk = true;
                begun = true;
                line += ByteSearch.count(buffer, start, cut, dialect.newline());
                record += ends.records();
                start = cut;
                return chunk;
            }
            if (!exhausted) {
                grow();
            }
        }
        return null;
    }

    /// Tells that nothing looks at a chunk any more, so its buffer may be filled again. Any thread
    /// may call it.
    void release(Chunk chunk) {
        if (soleChunks.remove(chunk)) {
            spareBuffers.add(chunk.bytes);
        }
    }

    private void checkEncoding(int to, byte newline) {
        int valid = checksEncoding ? Encodings.endOfUtf8(buffer, start, to) : to;
        if (valid < to) {
            throw TextDialect.error(
                    name,
                    "line " + (line + ByteSearch.count(buffer, start, valid, newline)),
                    "the byte 0x"
                            + HexFormat.of().toHexDigits(buffer[valid])
                            + " is not UTF-8. "
                            + Encodings.ADVICE);
        }
    }

    private void grow() {
        if (end - start >= MAX_RECORD_BYTES) {
            throw TextDialect.error(
                    name,
                    "line " + line,
                    "the row is longer than the limit of 128 MiB. Is a quote or a bracket left open?");
        }
        fill(Math.min(MAX_RECORD_BYTES + TAIL_BYTES, 4 * (end - start)));
    }

    /// Moves what is left to another buffer, since a chunk may hold the old one, and reads until
    /// that is full.
    private void fill(int capacity) {
        int kept = end - start;
        int size = Math.max(capacity, kept + FIRST_READ_BYTES);
        // The present buffer may be the spare one, since the copy may overlap.
        byte[] spare = size == CHUNK_BYTES ? spareBuffers.poll() : null;
        byte[] next = spare != null ? spare : new byte[size];
        bufferHasChunk = false;
        System.arraycopy(buffer, start, next, 0, kept);
        buffer = next;
        start = 0;
        try {
            end = kept + stream.readNBytes(buffer, kept, buffer.length - kept);
        } catch (IOException failure) {
            throw unreadable(name, failure);
        }
        exhausted = end < buffer.length;
        Arrays.fill(buffer, end, buffer.length, (byte) 0);
    }

    /// Frees what unpacks the input, but not the stream that was given.
    @Override
    public void close() {
        IOUtils.closeQuietly(stream);
    }

    static CoppiceException unreadable(String name, IOException failure) {
        return new CoppiceException(
                ErrorCode.CANNOT_READ_FROM_FILE_DESCRIPTOR,
                "Cannot read "
                        + name
                        + ": "
                        + (failure instanceof CharacterCodingException
                                ? "it is not valid in its encoding. " + Encodings.ADVICE
                                : Objects.requireNonNullElse(
                                        failure.getMessage(), "it is cut short")),
                failure);
    }
}
