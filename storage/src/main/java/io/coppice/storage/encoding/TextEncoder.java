package io.coppice.storage.encoding;

import io.airlift.compress.v3.lz4.Lz4Compressor;
import io.coppice.core.vector.BytesVector;
import io.coppice.core.vector.Scratch;
import io.coppice.storage.file.ByteSink;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/// Writes the bytes of one stream's strings, which lie apart from their lengths. Many threads may
/// use it. Every so often it tries all encodings on a block, and the next blocks take the winner.
///
/// ```
/// PLAIN | LZ4  stored size (count), then either the stored bytes, or, in a block with a tail,
///              their offset there (count); the lengths as a run
/// FSST         the same, where the bytes are a SymbolTable and then the codes; and each string's
///              number of codes as a run
/// ```
final class TextEncoder {
    // Loading the compressor takes longer than any small text could save.
    private static final int SMALLEST_COMPRESSED = 1024;

    // A smaller block does not earn back its table, nor a smaller stream the training.
    private static final int SMALLEST_WITH_SYMBOLS = 16 << 10;
    private static final int BYTES_BEFORE_TRAINING = 64 << 10;
    private static final int LARGEST_WITH_SYMBOLS = 256 << 20;
    private static final long BYTES_BETWEEN_TRIALS = 32 << 20;

    // FSST decodes faster than LZ4, and single rows too, so it may be this much larger.
    private static final double FSST_ALLOWANCE = 1.15;
    private static final double WORTH_ANOTHER_TRIAL = 1.2;
    private static final int MOST_TABLE_BYTES = 9 * 256;

    private static final ThreadLocal<SymbolMatcher> MATCHERS =
            ThreadLocal.withInitial(SymbolMatcher::new);

    private final boolean learns;
    private final AtomicLong bytesBeforeTrial = new AtomicLong(BYTES_BEFORE_TRAINING);
    private volatile boolean tried;
    private volatile Winner winner = new Winner(Encoding.LZ4, null, 1);

    /// @param ratio of the stored bytes to the text's, when it won
    private record Winner(Encoding encoding, @Nullable SymbolTable table, double ratio) {}

    @SuppressWarnings("ArrayRecordComponent") // It is never compared.
    private record Stored(
            Encoding encoding, byte[] bytes, int size, long @Nullable [] codeCounts) {}

    /// @param learns whether it may use FSST and [PrefixedText]
    TextEncoder(boolean learns) {
        this.learns = learns;
    }

    Encoding write(
            BytesVector strings,
            BlockEncoder.RunWriter runs,
            ByteSink head,
            @Nullable ByteSink tail,
            Scratch scratch) {
        if (!learns || !PrefixedText.suits(strings)) {
            return writeWhole(strings, runs, head, tail, scratch);
        }
        long[] shared = scratch.longs(strings.size());
        BytesVector rests = PrefixedText.split(strings, shared, scratch);
        Encoding.PREFIXED.write(head);
        runs.write(shared, strings.size(), head, scratch);
        writeWhole(rests, runs, head, tail, scratch);
        return Encoding.PREFIXED;
    }

    private Encoding writeWhole(
            BytesVector strings,
            BlockEncoder.RunWriter runs,
            ByteSink head,
            @Nullable ByteSink tail,
            Scratch scratch) {
        int mark = scratch.mark();
        int count = strings.size();
        Stored stored = compress(strings, scratch);
        stored.encoding.write(head);
        head.writeCount(stored.size);
        if (tail == null) {
            head.writeRaw(stored.bytes, 0, stored.size);
        } else {
            int start = tail.size();
            head.writeCount(start);
            tail.writeRaw(stored.bytes, 0, stored.size);
            tail.seal(start);
        }
        runs.write(IntegerEncoder.lengths(strings.offsets(), count, scratch), count, head, scratch);
        if (stored.codeCounts != null) {
            runs.write(stored.codeCounts, count, head, scratch);
        }
        scratch.release(mark);
        return stored.encoding;
    }

    private Stored compress(BytesVector strings, Scratch scratch) {
        int size = strings.offsets()[strings.size()];
        Stored plain = new Stored(Encoding.PLAIN, strings.bytes(), size, null);
        if (size < SMALLEST_COMPRESSED) {
            return plain;
        }
        if (!learns || size < SMALLEST_WITH_SYMBOLS || size > LARGEST_WITH_SYMBOLS) {
            return orPlain(lz4(plain, scratch), plain);
        }
        long before = bytesBeforeTrial.getAndAdd(-size);
        if (before > 0 && before <= size) {
            return trial(strings, plain, scratch);
        }
        Winner last = winner;
        Stored stored =
                last.table != null
                        ? fsst(padded(strings, scratch), last.table, scratch)
                        : last.encoding == Encoding.LZ4 ? lz4(plain, scratch) : plain;
        // When the text has changed, the next trial comes sooner.
        if (stored.size > WORTH_ANOTHER_TRIAL * last.ratio * size) {
            bytesBeforeTrial.updateAndGet(left -> Math.min(left, BYTES_BETWEEN_TRIALS / 16));
        }
        return orPlain(stored, plain);
    }

    private Stored trial(BytesVector strings, Stored plain, Scratch scratch) {
        // The stream may be short, so the first trial is a quick one, and the second comes soon.
        boolean first = !tried;
        tried = true;
        BytesVector padded = padded(strings, scratch);
        SymbolTable table =
                SymbolTrainer.train(
                        padded.bytes(),
                        padded.offsets(),
                        padded.size(),
                        SymbolTrainer.SAMPLE_BYTES / (first ? 2 : 1),
                        MATCHERS.get(),
                        scratch);
        Stored fsst = fsst(padded, table, scratch);
        Stored lz4 = lz4(plain, scratch);
        // A string's number of codes takes about half a byte.
        Stored best =
                orPlain(
                        fsst.size + strings.size() / 2 <= FSST_ALLOWANCE * lz4.size ? fsst : lz4,
                        plain);
        winner =
                new Winner(
                        best.encoding,
                        best.encoding == Encoding.FSST ? table : null,
                        (double) best.size / plain.size);
        bytesBeforeTrial.set(
                first || best.encoding == Encoding.PLAIN
                        ? BYTES_BETWEEN_TRIALS / 8
                        : BYTES_BETWEEN_TRIALS);
        return best;
    }

    private static Stored orPlain(Stored stored, Stored plain) {
        return stored.size < plain.size - plain.size / 8 ? stored : plain;
    }

    private static Stored lz4(Stored plain, Scratch scratch) {
        Lz4Compressor compressor = Lz4Compressor.create();
        int room = compressor.maxCompressedLength(plain.size);
        byte[] compressed = scratch.bytes(room);
        return new Stored(
                Encoding.LZ4,
                compressed,
                compressor.compress(plain.bytes, 0, plain.size, compressed, 0, room),
                null);
    }

    /// The same strings, with room after them to read a word.
    private static BytesVector padded(BytesVector strings, Scratch scratch) {
        int size = strings.offsets()[strings.size()];
        if (strings.bytes().length - size >= Long.BYTES) {
            return strings;
        }
        byte[] text = scratch.bytes(size + Long.BYTES);
        System.arraycopy(strings.bytes(), 0, text, 0, size);
        return new BytesVector(text, strings.offsets(), strings.size());
    }

    private static Stored fsst(BytesVector padded, SymbolTable table, Scratch scratch) {
        int count = padded.size();
        ByteSink header = new ByteSink();
        table.write(header);
        byte[] codes = scratch.bytes(MOST_TABLE_BYTES + 2 * padded.offsets()[count]);
        System.arraycopy(header.array(), 0, codes, 0, header.size());
        long[] codeCounts = scratch.longs(count);
        SymbolMatcher matcher = MATCHERS.get();
        matcher.load(table);
        return new Stored(
                Encoding.FSST,
                codes,
                matcher.encode(
                        padded.bytes(), padded.offsets(), count, codes, header.size(), codeCounts),
                codeCounts);
    }
}
