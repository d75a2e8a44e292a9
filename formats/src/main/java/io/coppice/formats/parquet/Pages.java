package io.coppice.formats.parquet;

import static java.util.Objects.requireNonNull;

import io.coppice.core.task.MemoryBudget;
import io.coppice.core.vector.LongVector;
import io.coppice.core.vector.Scratch;
import io.coppice.core.vector.Vector;
import io.coppice.formats.CountedStream;
import io.coppice.io.RangedInput;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.zip.CRC32;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.DataPageHeaderV2;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;
import org.apache.parquet.format.Type;
import org.apache.parquet.format.Util;
import org.jspecify.annotations.Nullable;

/// Reads the pages of one column chunk in order, with one page in memory at a time.
final class Pages implements AutoCloseable {
    private static final int MAX_BYTES = 512 << 20;
    private static final int MAX_VALUES = 1 << 26;
    private static final int HEADER_BUFFER_BYTES = 1024;
    private static final int DECODED_BYTES_A_VALUE = 16;
    private static final int[] NO_LEVELS = {};

    /// A data page, most of which is decoded a batch at a time.
    ///
    /// @param repetitions empty if their greatest is 0
    /// @param definitions absent if the page has every value
    /// @param values those that are not NULL, or the dictionary if there are `codes`
    /// @param plain in place of `values`
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    record Page(
            int count,
            int[] repetitions,
            @Nullable HybridRuns definitions,
            Vector values,
            @Nullable HybridRuns codes,
            @Nullable ByteCursor plain) {
        static final Page NONE = new Page(0, NO_LEVELS, null, LongVector.of(), null, null);
    }

    private final RangedInput file;
    private final ColumnMetaData chunk;
    private final Leaf leaf;
    private final MemoryBudget memory;
    private @Nullable Vector dictionary;
    private long position;
    // After a seek, no longer the values that are left, but at least as many.
    private long unread;
    private long end = Long.MAX_VALUE;
    private long dictionaryBytes;
    private long pageBytes;
    private long unpackedBytes;

    Pages(RangedInput file, ColumnMetaData chunk, Leaf leaf, MemoryBudget memory) {
        this.file = file;
        this.chunk = chunk;
        this.leaf = leaf;
        this.memory = memory;
        Malformed.unless(chunk.type == leaf.physical(), "the chunk is not of the schema's type");
        position = start(chunk);
        unread = chunk.num_values;
    }

    /// Where the first page of a chunk lies.
    static long start(ColumnMetaData chunk) {
        return chunk.dictionary_page_offset > 0
                        && chunk.dictionary_page_offset < chunk.data_page_offset
                ? chunk.dictionary_page_offset
                : chunk.data_page_offset;
    }

    static int checkedSize(long bytes) {
        Malformed.unless(
                bytes >= 0 && bytes <= MAX_BYTES, "a page is larger than the limit of 512 MiB");
        return (int) bytes;
    }

    boolean hasNext() {
        return unread > 0 && position < end;
    }

    /// Makes a page the next one, unless it has been read.
    boolean seek(PageIndex index, int page, Scratch scratch) throws IOException {
        if (index.offset(page) < position) {
            return false;
        }
        if (position < index.offset(0)) {
            int mark = scratch.mark();
            Malformed.unless(read(scratch) == null, "the index leaves out the first page");
            scratch.release(mark);
        }
        position = index.offset(page);
        end = index.offset(index.size());
        return true;
    }

    /// @param scratch lends what is needed only during the call
    Page next(Scratch scratch) throws IOException {
        int mark = scratch.mark();
        Page page = null;
        while (page == null) {
            page = read(scratch);
        }
        scratch.release(mark);
        return page;
    }

    /// Reads the next page, and gives it if it holds data.
    private @Nullable Page read(Scratch scratch) throws IOException {
        InputStream stream = new BufferedInputStream(file.from(position), HEADER_BUFFER_BYTES);
        CountedStream counted = new CountedStream(stream);
        PageHeader header = Util.readPageHeader(counted);
        position += counted.count() + checkedSize(header.compressed_page_size);
        Malformed.unless(position <= file.size(), "a page reaches past the end of the file");
        switch (header.type) {
            case DICTIONARY_PAGE -> {
                Malformed.unless(dictionary == null, "the chunk has two dictionaries");
                int count = header.dictionary_page_header.num_values;
                dictionary =
                        leaf.convert(
                                PageValues.plain(
                                        leaf,
                                        Codecs.decompress(
                                                chunk.codec,
                                                body(header, count, stream, scratch),
                                                header.uncompressed_page_size),
                                        count,
                                        Scratch.HEAP));
                dictionaryBytes = pageBytes;
                pageBytes = 0;
            }
            case DATA_PAGE -> {
                return firstVersion(header, stream, scratch);
            }
            case DATA_PAGE_V2 -> {
                return secondVersion(header, stream);
            }
            case INDEX_PAGE -> {}
        }
        return null;
    }

    private ByteCursor body(PageHeader header, int count, InputStream stream, Scratch scratch)
            throws IOException {
        Malformed.unless(
                count >= 0 && count <= MAX_VALUES, "a page has more than the limit of 2^26 values");
        unpackedBytes = checkedSize(header.uncompressed_page_size);
        reserve(header.type == PageType.DICTIONARY_PAGE, count);
        int size = header.compressed_page_size;
        // Bytes that are not unpacked are the page's own, and outlive the call.
        boolean kept =
                chunk.codec == CompressionCodec.UNCOMPRESSED || header.uncompressed_page_size == 0;
        byte[] bytes = kept ? new byte[size] : scratch.bytes(size);
        Malformed.unless(stream.readNBytes(bytes, 0, size) == size, "a page is cut short");
        Malformed.unless(
                !header.isSetCrc() || header.crc == checksum(bytes, size),
                "a page does not match its checksum");
        return new ByteCursor(bytes, 0, size);
    }

    /// Counts the page at hand against the query's memory.
    ///
    /// @param whole whether it is decoded at once, and not a batch at a time
    private void reserve(boolean whole, int count) {
        long needed =
                whole
                        ? 2 * unpackedBytes + (long) DECODED_BYTES_A_VALUE * count
                        : unpackedBytes
                                + (leaf.repetition() > 0 ? (long) Integer.BYTES * count : 0);
        if (needed > pageBytes) {
            memory.reserve(needed - pageBytes, "a Parquet page");
            pageBytes = needed;
        }
    }

    static int checksum(byte[] bytes, int size) {
        CRC32 crc = new CRC32();
        crc.update(bytes, 0, size);
        return (int) crc.getValue();
    }

    /// Levels and values are compressed together, and each kind of level follows its length.
    private Page firstVersion(PageHeader header, InputStream stream, Scratch scratch)
            throws IOException {
        DataPageHeader data = requireNonNull(header.data_page_header);
        Malformed.unless(
                (leaf.repetition() == 0 || data.repetition_level_encoding == Encoding.RLE)
                        && (leaf.definition() == 0
                                || data.definition_level_encoding == Encoding.RLE),
                "levels in the BIT_PACKED encoding are not supported");
        ByteCursor in =
                Codecs.decompress(
                        chunk.codec,
                        body(header, data.num_values, stream, scratch),
                        header.uncompressed_page_size);
        ByteCursor repetitions = in.split(leaf.repetition() == 0 ? 0 : in.word(4));
        ByteCursor definitions = in.split(leaf.definition() == 0 ? 0 : in.word(4));
        return page(data.num_values, repetitions, definitions, data.encoding, in);
    }

    /// Only the values are compressed, and the header has the lengths of the levels.
    private Page secondVersion(PageHeader header, InputStream stream) throws IOException {
        DataPageHeaderV2 data = requireNonNull(header.data_page_header_v2);
        ByteCursor in = body(header, data.num_values, stream, Scratch.HEAP);
        ByteCursor repetitions = in.split(data.repetition_levels_byte_length);
        ByteCursor definitions = in.split(data.definition_levels_byte_length);
        int size =
                checkedSize(
                        (long) header.uncompressed_page_size
                                - repetitions.remaining()
                                - definitions.remaining());
        return page(
                data.num_values,
                repetitions,
                definitions,
                data.encoding,
                !data.isSetIs_compressed() || data.is_compressed
                        ? Codecs.decompress(chunk.codec, in, size)
                        : in);
    }

    private Page page(
            int count, ByteCursor repeated, ByteCursor defined, Encoding encoding, ByteCursor in) {
        unread -= count;
        Malformed.unless(unread >= 0, "the pages hold more values than the footer states");
        int[] repetitions = levels(repeated, count, leaf.repetition());
        HybridRuns definitions =
                HybridRuns.repeats(defined, count, leaf.definition())
                        ? null
                        : new HybridRuns(
                                defined.fork(),
                                HybridRuns.width(leaf.definition()),
                                leaf.definition());
        if (encoding == Encoding.PLAIN && leaf.physical() != Type.BOOLEAN) {
            return new Page(count, repetitions, definitions, Page.NONE.values, null, in);
        }
        boolean coded =
                encoding == Encoding.RLE_DICTIONARY || encoding == Encoding.PLAIN_DICTIONARY;
        if (coded && dictionary != null && dictionary.size() > 0 && in.remaining() > 1) {
            return new Page(
                    count,
                    repetitions,
                    definitions,
                    dictionary,
                    new HybridRuns(in, (int) in.word(1), dictionary.size() - 1),
                    null);
        }
        reserve(true, count);
        int present = count;
        for (int level :
                definitions == null ? NO_LEVELS : levels(defined, count, leaf.definition())) {
            present -= level == leaf.definition() ? 0 : 1;
        }
        Malformed.unless(
                present == 0 || !coded, "a page of codes lacks them, or its chunk's dictionary");
        Vector values =
                present == 0
                        ? Page.NONE.values
                        : leaf.convert(PageValues.read(encoding, leaf, in, present));
        return new Page(count, repetitions, definitions, values, null, null);
    }

    private static int[] levels(ByteCursor in, int count, int greatest) {
        return greatest == 0
                ? NO_LEVELS
                : HybridRuns.read(in, HybridRuns.width(greatest), count, greatest);
    }

    @Override
    public void close() {
        memory.release(dictionaryBytes + pageBytes);
    }
}
