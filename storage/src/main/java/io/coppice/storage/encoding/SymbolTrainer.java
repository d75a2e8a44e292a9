package io.coppice.storage.encoding;

import io.coppice.core.text.Words;
import io.coppice.core.vector.Scratch;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;

/// Learns a [SymbolTable] from a sample. Each round encodes the sample with the table so far, and
/// keeps those symbols and pairs of neighbouring symbols that cover the most bytes.
final class SymbolTrainer {
    static final int SAMPLE_BYTES = 32 << 10;
    private static final int PIECE_BYTES = 256;
    private static final int ROUNDS = 6;

    // The codes, and after them the bytes that stand for themselves.
    private static final int TOKENS = 512;

    private record Symbol(long bytes, int length) {}

    private final byte[] text;
    private final SymbolMatcher matcher;
    private final int[] pairCounts;
    private final int[] pairs;
    private final int[] starts;
    private final int[] ends;
    private int pieces;

    private SymbolTrainer(byte[] text, SymbolMatcher matcher, Scratch scratch) {
        this.text = text;
        this.matcher = matcher;
        pairCounts = scratch.ints(TOKENS * TOKENS);
        Arrays.fill(pairCounts, 0);
        pairs = scratch.ints(2 * (SAMPLE_BYTES + PIECE_BYTES));
        starts = scratch.ints(SAMPLE_BYTES);
        ends = scratch.ints(SAMPLE_BYTES);
    }

    /// @param text with eight bytes after the last string
    /// @param sampleBytes up to [#SAMPLE_BYTES]
    static SymbolTable train(
            byte[] text,
            int[] offsets,
            int count,
            int sampleBytes,
            SymbolMatcher matcher,
            Scratch scratch) {
        int mark = scratch.mark();
        SymbolTrainer trainer = new SymbolTrainer(text, matcher, scratch);
        trainer.sample(offsets, count, sampleBytes);
        SymbolTable table = new SymbolTable(0, new long[256], new byte[256]);
        for (int round = 1; round <= ROUNDS; round++) {
            table = best(trainer.gains(table, round));
        }
        scratch.release(mark);
        return table;
    }

    /// Picks pieces of strings, so that each byte is about as likely as any other.
    private void sample(int[] offsets, int count, int bytes) {
        SplittableRandom random = new SplittableRandom(1);
        for (int left = Math.min(bytes, offsets[count]); left > 0; pieces++) {
            int at = random.nextInt(offsets[count]);
            int row = Arrays.binarySearch(offsets, 0, count + 1, at);
            row = row < 0 ? -row - 2 : row;
            while (offsets[row + 1] == offsets[row]) {
                row++;
            }
            starts[pieces] = at - (at - offsets[row]) % PIECE_BYTES;
            ends[pieces] = Math.min(offsets[row + 1], starts[pieces] + PIECE_BYTES);
            left -= ends[pieces] - starts[pieces];
        }
    }

    /// How many bytes each candidate would cover. Early rounds see only some of the sample, and the
    /// last makes no new symbol.
    private Map<Symbol, Integer> gains(SymbolTable table, int round) {
        matcher.load(table);
        int[] counts = new int[TOKENS];
        int distinctPairs = count(Math.ceilDiv(pieces * round, ROUNDS), counts);
        Map<Symbol, Integer> gains = new HashMap<>();
        for (int token = 0; token < TOKENS; token++) {
            if (counts[token] > 0) {
                Symbol symbol = symbol(table, token);
                // A byte without a code costs two.
                gains.merge(
                        symbol,
                        counts[token] * (symbol.length == 1 ? 4 : symbol.length),
                        Integer::sum);
            }
        }
        for (int i = 0; i < distinctPairs; i++) {
            int times = pairCounts[pairs[i]];
            pairCounts[pairs[i]] = 0;
            if (times > round && round < ROUNDS) {
                Symbol first = symbol(table, pairs[i] / TOKENS);
                Symbol second = symbol(table, pairs[i] % TOKENS);
                int length = Math.min(Long.BYTES, first.length + second.length);
                if (length > first.length) {
                    long bytes =
                            (first.bytes | second.bytes << (8 * first.length))
                                    & -1L >>> (Long.SIZE - 8 * length);
                    gains.merge(new Symbol(bytes, length), times * length, Integer::sum);
                }
            }
        }
        return gains;
    }

    /// Counts tokens and their pairs, and returns how many distinct pairs there are.
    private int count(int usedPieces, int[] counts) {
        int distinct = 0;
        for (int piece = 0; piece < usedPieces; piece++) {
            int previous = -1;
            for (int at = starts[piece], end = ends[piece]; at < end; ) {
                long word = Words.getLong(text, at);
                int match = matcher.match(word, end - at);
                int literal = 256 + ((int) word & 0xFF);
                int token = (match & 0xFF) == SymbolTable.ESCAPE ? literal : match & 0xFF;
                counts[token]++;
                if (previous >= 0 && pairCounts[previous * TOKENS + token]++ == 0) {
                    pairs[distinct++] = previous * TOKENS + token;
                }
                // A symbol might also grow by the next byte alone.
                if (match >>> 8 > 1
                        && previous >= 0
                        && pairCounts[previous * TOKENS + literal]++ == 0) {
                    pairs[distinct++] = previous * TOKENS + literal;
                }
                previous = token;
                at += match >>> 8;
            }
        }
        return distinct;
    }

    private static Symbol symbol(SymbolTable table, int token) {
        return token >= 256
                ? new Symbol(token - 256, 1)
                : new Symbol(table.symbols[token], table.lengths[token]);
    }

    private static SymbolTable best(Map<Symbol, Integer> gains) {
        List<Map.Entry<Symbol, Integer>> ranked = new ArrayList<>(gains.entrySet());
        ranked.sort((one, other) -> Integer.compare(other.getValue(), one.getValue()));
        long[] symbols = new long[256];
        byte[] lengths = new byte[256];
        boolean[] taken = new boolean[SymbolMatcher.SLOTS];
        int size = 0;
        for (int i = 0; i < ranked.size() && size < SymbolTable.ESCAPE; i++) {
            Symbol symbol = ranked.get(i).getKey();
            int slot = SymbolMatcher.slot(symbol.bytes);
            if (symbol.length <= 2 || !taken[slot]) {
                taken[slot] |= symbol.length > 2;
                symbols[size] = symbol.bytes;
                lengths[size++] = (byte) symbol.length;
            }
        }
        return new SymbolTable(size, symbols, lengths);
    }
}
