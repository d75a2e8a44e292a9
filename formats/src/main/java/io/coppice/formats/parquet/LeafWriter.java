package io.coppice.formats.parquet;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.coppice.core.sort.RowOrder;
import io.coppice.core.text.TextBuffer;
import io.coppice.core.text.Words;
import io.coppice.core.type.DataType;
import io.coppice.core.value.ValueWriter;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.DoubleVector;
import io.coppice.core.vector.Vector;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CoderResult;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.DictionaryPageHeader;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.Statistics;
import org.apache.parquet.format.Type;
import org.apache.parquet.format.Util;

/// Writes the chunks of one leaf: a dictionary where that pays, data pages with checksums, and
/// statistics.
final class LeafWriter {
    private static final int PAGE_BYTES = 1 << 20;
    private static final int PAGE_ENTRIES = 1 << 16;
    private static final int LONGEST_STATISTIC = 1024;
    private final DataType type;
    private final SchemaElement element;
    private final List<String> path;
    private final CompressionCodec codec;
    private final TextBuffer page = new TextBuffer();

    LeafWriter(DataType type, SchemaElement element, List<String> path, CompressionCodec codec) {
        this.type = type;
        this.element = element;
        this.path = path;
        this.codec = codec;
    }

    /// Appends a chunk to `out`.
    ///
    /// @param base where `out` starts in the file
    ColumnChunk write(Entries entries, Vector leaf, ByteArrayOutputStream out, long base)
            throws IOException {
        Vector values =
                LogicalTypes.isSpelledOut(type)
                        ? spelledOut(entries.values(leaf))
                        : entries.values(leaf);
        if (values instanceof BytesVector strings
                && element.isSetLogicalType()
                && !isUtf8(strings)) {
            // The schema is written last, so the column can still become binary. Readers refuse
            // text that is not UTF-8.
            element.unsetLogicalType();
            element.unsetConverted_type();
        }
        PlainValues plain = PlainValues.of(values, type, element.type);
        int[] codes = new int[plain.size];
        PlainValues dictionary =
                element.type == Type.BOOLEAN ? null : plain.dictionary(codes, PAGE_BYTES);
        Encoding encoding = dictionary == null ? Encoding.PLAIN : Encoding.RLE_DICTIONARY;
        ColumnMetaData chunk =
                new ColumnMetaData(
                        element.type,
                        Stream.of(Encoding.PLAIN, Encoding.RLE, encoding).distinct().toList(),
                        path,
                        codec,
                        entries.count,
                        0,
                        0,
                        0);
        long start = base + out.size();
        if (dictionary != null) {
            chunk.setDictionary_page_offset(start);
            writePage(
                    new PageHeader()
                            .setType(PageType.DICTIONARY_PAGE)
                            .setDictionary_page_header(
                                    new DictionaryPageHeader(dictionary.size, Encoding.PLAIN)),
                    dictionary.bytes,
                    chunk,
                    out);
        }
        chunk.setData_page_offset(base + out.size());
        for (int from = 0, first = 0; from < entries.count; ) {
            int to = from;
            int last = first;
            while (to < entries.count
                    && (entries.repetitions[to] > 0
                            || (to - from < PAGE_ENTRIES
                                    && plain.offsets[last] - plain.offsets[first] < PAGE_BYTES))) {
                last += entries.definitions[to++] == entries.greatestDefinition ? 1 : 0;
            }
            page.clear();
            writeLevels(entries.repetitions, from, to, entries.greatestRepetition);
            writeLevels(entries.definitions, from, to, entries.greatestDefinition);
            if (dictionary == null) {
                writePlain(plain, first, last);
            } else {
                int width = Math.max(1, HybridRuns.width(dictionary.size - 1));
                HybridRuns.write(codes, first, last, width, page.append((byte) width));
            }
            writePage(
                    new PageHeader()
                            .setType(PageType.DATA_PAGE)
                            .setData_page_header(
                                    new DataPageHeader(
                                            to - from, encoding, Encoding.RLE, Encoding.RLE)),
                    page,
                    chunk,
                    out);
            from = to;
            first = last;
        }
        return new ColumnChunk(0)
                .setMeta_data(
                        chunk.setTotal_compressed_size(base + out.size() - start)
                                .setStatistics(
                                        statistics(values, plain)
                                                .setNull_count((long) entries.count - plain.size)));
    }

    private Vector spelledOut(Vector values) {
        ValueWriter writer = ValueWriter.of(type, ZoneOffset.UTC);
        TextBuffer text = new TextBuffer();
        int[] offsets = new int[values.size() + 1];
        for (int i = 0; i < values.size(); i++) {
            writer.write(values, i, text);
            offsets[i + 1] = text.size();
        }
        return new BytesVector(text.bytes(), offsets, values.size());
    }

    /// All strings are UTF-8 if they are so end to end, and none starts inside a character.
    private static boolean isUtf8(BytesVector strings) {
        byte[] bytes = strings.bytes();
        for (int i = 0; i < strings.size(); i++) {
            if (strings.length(i) > 0 && (bytes[strings.offsets()[i]] & 0xC0) == 0x80) {
                return false;
            }
        }
        CharsetDecoder decoder = UTF_8.newDecoder();
        ByteBuffer in = ByteBuffer.wrap(bytes, 0, strings.offsets()[strings.size()]);
        CharBuffer dropped = CharBuffer.allocate(4096);
        CoderResult result;
        do {
            result = decoder.decode(in, dropped.clear(), true);
        } while (result.isOverflow());
        return !result.isError();
    }

    private void writeLevels(int[] levels, int from, int to, int greatest) {
        if (greatest > 0) {
            int start = page.size();
            page.append(new byte[4]);
            HybridRuns.write(levels, from, to, HybridRuns.width(greatest), page);
            Words.putInt(page.bytes(), start, page.size() - start - 4);
        }
    }

    private void writePlain(PlainValues plain, int from, int to) {
        if (element.type != Type.BOOLEAN) {
            page.append(plain.bytes.bytes(), plain.offsets[from], plain.offsets[to]);
            return;
        }
        for (int at = from; at < to; at += 8) {
            int bits = 0;
            for (int i = at; i < Math.min(to, at + 8); i++) {
                bits |= (plain.bytes.bytes()[i] == 0 ? 0 : 1) << (i - at);
            }
            page.append((byte) bits);
        }
    }

    private void writePage(
            PageHeader header, TextBuffer body, ColumnMetaData chunk, ByteArrayOutputStream out)
            throws IOException {
        byte[] packed = Codecs.compress(codec, body);
        int start = out.size();
        Util.writePageHeader(
                header.setUncompressed_page_size(body.size())
                        .setCompressed_page_size(packed.length)
                        .setCrc(Pages.checksum(packed, packed.length)),
                out);
        chunk.setTotal_uncompressed_size(
                chunk.total_uncompressed_size + out.size() - start + body.size());
        out.writeBytes(packed);
    }

    /// The ends are left out if they are long, or if there is a NaN, which readers order in
    /// different ways.
    private Statistics statistics(Vector values, PlainValues plain) {
        Statistics statistics = new Statistics();
        int min = 0;
        int max = 0;
        for (int i = 1; i < values.size(); i++) {
            min = RowOrder.compare(type, values, i, values, min) < 0 ? i : min;
            max = RowOrder.compare(type, values, i, values, max) > 0 ? i : max;
        }
        if (values.size() == 0
                || (values instanceof DoubleVector floats && Double.isNaN(floats.values()[max]))) {
            return statistics;
        }
        byte[] least = statistic(plain, min);
        byte[] greatest = statistic(plain, max);
        if (values instanceof DoubleVector floats) {
            statistics.setNan_count(0);
            // The format wants a least zero to be negative, and a greatest one positive.
            least[least.length - 1] |= (byte) (floats.values()[min] == 0 ? 0x80 : 0);
            greatest[greatest.length - 1] &= (byte) (floats.values()[max] == 0 ? 0 : 0xFF);
        }
        return Math.max(least.length, greatest.length) > LONGEST_STATISTIC
                ? statistics
                : statistics.setMin_value(least).setMax_value(greatest);
    }

    private byte[] statistic(PlainValues plain, int value) {
        return Arrays.copyOfRange(
                plain.bytes.bytes(),
                plain.offsets[value] + (element.type == Type.BYTE_ARRAY ? 4 : 0),
                plain.offsets[value + 1]);
    }
}
